"""`train`: from labelled slides to a model folder."""

from pathlib import Path

import click

from yaaggs_omero.cli.options import device_option, mpp_option


@click.command()
@click.option("--labels", type=click.Path(exists=True, dir_okay=False, path_type=Path), required=True)
@click.option("--slides", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="The new model folder.")
@click.option("--overwrite", is_flag=True, help="Replace a model that is already in --out.")
@click.option("--backbone", default="densenet121", show_default=True, help="Any timm model, by name.")
@click.option("--pretrained/--no-pretrained", default=True, help="Start from the backbone's published weights.")
@click.option("--stage1-epochs", type=click.IntRange(min=1), help="At most this many.  [default: by cohort size]")
@click.option("--stage2-epochs", type=click.IntRange(min=1), help="At most this many.  [default: by cohort size]")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Repeats a run.")
@mpp_option
@device_option
def train(
    labels: Path,
    slides: Path | None,
    out: Path,
    overwrite: bool,
    backbone: str,
    pretrained: bool,
    stage1_epochs: int | None,
    stage2_epochs: int | None,
    seed: int,
    mpp: float | None,
    device: str,
) -> None:
    """Train both stages from slide labels.

    If it is interrupted, the same command carries on after the last whole epoch.

    \b
    Example:
      yaaggs-omero train --labels labels.csv --out model
    """
    if (out / "model.json").exists() and not overwrite:
        raise click.UsageError(f"{out} already holds a model. Choose another --out, or add --overwrite.")
    from yaaggs_omero.cli.wiring import SlideOpener
    from yaaggs_omero.labels.manifest import read_manifest
    from yaaggs_omero.training import run

    options = run.Options(backbone, pretrained, stage1_epochs, stage2_epochs, seed, device)
    card = run.train(read_manifest(labels, slides), SlideOpener(mpp), out, options)
    qwk = card.tuning_metrics["quadratic_kappa"]
    click.echo(f"Model {card.id} is in {out}." + ("" if qwk is None else f" Tuning QWK: {qwk:.3f}."))
