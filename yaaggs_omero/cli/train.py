"""`audit`, `train` and `adapt`: from labelled slides to a model folder."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from yaaggs_omero.cli.options import device_option, given, mpp_option, scheduler_option, seed_option
from yaaggs_omero.cli.sources import source_options

if TYPE_CHECKING:
    from yaaggs_omero.app.learning import Archive
    from yaaggs_omero.training.start import Options

_SHARE = click.FloatRange(0.5, 1, max_open=True)
_FROM_THE_EARLIER_MODEL = ("backbone", "pretrained", "method", "stain_normalisation")
_FOLDER = click.Path(file_okay=False, path_type=Path)

_out_option = click.option("--out", type=_FOLDER, required=True, help="The new model folder.")
_overwrite_option = click.option("--overwrite", is_flag=True, help="Replace a model that is already in --out.")
_backbone_option = click.option(
    "--backbone",
    default="densenet121",
    show_default=True,
    help="A timm model by its name, hf-hub:OWNER/NAME, or a folder that holds a model of timm or of transformers.",
)
_pretrained_option = click.option(
    "--pretrained/--no-pretrained", default=True, help="Start from the backbone's published weights."
)
_sensitivity_option = click.option(
    "--sensitivity",
    type=_SHARE,
    default=0.95,
    show_default=True,
    help="At least this share of cancers is not called benign.",
)
_false_alarms_option = click.option(
    "--false-alarms",
    type=click.FloatRange(0, 0.5, min_open=True),
    default=0.05,
    show_default=True,
    help="At most this share of benign slides is called cancer.",
)


@click.command()
@source_options
@click.option("--out", type=_FOLDER, required=True, help="The folder for report.html and slides.csv.")
@_backbone_option
@_pretrained_option
@seed_option
@mpp_option
@device_option
@scheduler_option
def audit(out: Path, **settings: Any) -> None:
    """Say whether an archive is fit to train on.

    It lists bad files, copies, what gives the label away, and the labels to read again. It also fills the cache, so
    that train with the same backbone takes only minutes.

    \b
    Example:
      yaaggs-omero audit --labels manifest.csv --out audit
    """
    archive, options = _archive_and_options(settings)
    from yaaggs_omero.app import learning

    click.echo("\n".join(learning.audit(archive, out, options)))


@click.command()
@source_options
@_out_option
@_overwrite_option
@_backbone_option
@_pretrained_option
@click.option(
    "--init",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Continue from this model, with its backbone, method and patches.",
)
@click.option(
    "--method",
    type=click.Choice(["auto", "frozen", "yaaggs", "multiclass-mil", "clam"]),
    default="auto",
    show_default=True,
    help="frozen fits only the layers after the backbone. yaaggs is the paper's method, and the last two are "
    "its baselines. auto writes the frozen model first. From 2,000 slides, or with --no-pretrained, "
    "it then tries yaaggs.",
)
@click.option(
    "--recipe",
    type=click.Choice(["default", "paper"]),
    default="default",
    show_default=True,
    help="The default adapts to the cohort's size. paper is the published schedule, which needs a GPU.",
)
@click.option("--stage1-epochs", type=click.IntRange(min=1), help="At most this many.  [default: the recipe's]")
@click.option("--stage2-epochs", type=click.IntRange(min=1), help="At most this many.  [default: the recipe's]")
@click.option(
    "--stain-normalisation/--no-stain-normalisation",
    default=None,
    help="Scale each slide's stain to one target.  [default: on, but off in the paper's recipe]",
)
@click.option(
    "--train-fraction",
    type=click.FloatRange(0, 1, min_open=True),
    default=1.0,
    help="Learn from only this share of the training cases.",
)
@_sensitivity_option
@_false_alarms_option
@click.option("--coverage", type=_SHARE, default=0.9, show_default=True, help="Of the plausible grade groups.")
@seed_option
@mpp_option
@device_option
@scheduler_option
def train(out: Path, overwrite: bool, **settings: Any) -> None:
    """Train a model from the labels of slides, parts or cases.

    If it is interrupted, the same command carries on where it stopped.

    \b
    Examples:
      yaaggs-omero train --labels manifest.csv --out model
      yaaggs-omero train --omero Project:12 --qupath review --config yaaggs-omero.toml --out model
      torchrun --nproc-per-node 4 --no-python yaaggs-omero train --labels manifest.csv --out model
    """
    if settings["init"] and (typed := given(**{name: settings[name] for name in _FROM_THE_EARLIER_MODEL})):
        raise click.UsageError(f"--{min(typed).replace('_', '-')} comes from the model in --init. Leave it out.")
    archive, options = _archive_and_options(settings)
    from yaaggs_omero.app import learning

    for line in learning.train(archive, out, options, overwrite):
        click.echo(line)


@click.command()
@source_options
@click.option(
    "--model",
    "init",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    required=True,
    help="The model to adapt.",
)
@_out_option
@_overwrite_option
@_sensitivity_option
@_false_alarms_option
@seed_option
@mpp_option
@device_option
@scheduler_option
def adapt(out: Path, overwrite: bool, **settings: Any) -> None:
    """Fit another lab's model to this lab.

    It keeps the backbone, and fits the last layers and the thresholds again. Some tens of cases are enough, and their
    labels may say only benign or cancer.

    \b
    Example:
      yaaggs-omero adapt --model their-model --labels our-cases.csv --out our-model
    """
    archive, options = _archive_and_options(settings)
    from yaaggs_omero.app import learning

    click.echo("\n".join(learning.adapt(archive, out, options, overwrite)))


def _archive_and_options(settings: dict[str, Any]) -> "tuple[Archive, Options]":
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # on shared cores, threads that spin take several times as long
    from yaaggs_omero.app.learning import Archive
    from yaaggs_omero.model.card import Method
    from yaaggs_omero.training.calibration import Aims
    from yaaggs_omero.training.start import Options

    archive = Archive(
        *map(settings.pop, ("sources", "mpp", "default_mpp", "scheduler")), **given(seed=settings["seed"])
    )
    aims = Aims(**{name: settings.pop(name) for name in vars(Aims()) if name in settings})
    method = settings.pop("method", "auto")
    return archive, Options(method=None if method == "auto" else Method(method), aims=aims, **settings)
