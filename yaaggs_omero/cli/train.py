"""`train`: from labelled slides to a model folder."""

from pathlib import Path

import click

from yaaggs_omero.cli.options import device_option, given, mpp_option, seed_option
from yaaggs_omero.cli.sources import Sources, source_options


@click.command()
@source_options
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="The new model folder.")
@click.option("--overwrite", is_flag=True, help="Replace a model that is already in --out.")
@click.option("--backbone", default="densenet121", show_default=True, help="Any timm model, by name.")
@click.option("--pretrained/--no-pretrained", default=True, help="Start from the backbone's published weights.")
@click.option("--stage1-epochs", type=click.IntRange(min=1), help="At most this many.  [default: by cohort size]")
@click.option("--stage2-epochs", type=click.IntRange(min=1), help="At most this many.  [default: by cohort size]")
@seed_option
@mpp_option
@device_option
def train(
    sources: Sources,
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
    Examples:
      yaaggs-omero train --labels manifest.csv --out model
      yaaggs-omero train --omero Project:12 --qupath review --config yaaggs-omero.toml --out model
    """
    if (out / "model.json").exists() and not overwrite:
        raise click.UsageError(f"{out} already holds a model. Choose another --out, or add --overwrite.")
    from yaaggs_omero.cli.harvesting import harvester_for, labelled_rows
    from yaaggs_omero.cli.wiring import SlideOpener
    from yaaggs_omero.training import run

    options = run.Options(backbone, pretrained, stage1_epochs, stage2_epochs, seed, device)
    with harvester_for(sources, **given(seed=seed)) as harvester:
        slides = [row.labelled() for row in labelled_rows(harvester.rows()) if row.reachable]
        card = run.train(slides, SlideOpener(mpp, harvester.server), out, options)
    qwk = card.tuning_metrics["quadratic_kappa"]
    click.echo(f"Model {card.id} is in {out}." + ("" if qwk is None else f" Tuning QWK: {qwk:.3f}."))
