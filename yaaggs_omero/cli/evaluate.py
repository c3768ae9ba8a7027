"""`evaluate`: how well a model agrees with labelled slides."""

from pathlib import Path

import click

from yaaggs_omero.cli.options import device_option, model_option, mpp_option
from yaaggs_omero.cli.sources import Sources, source_options

_LONG_JOB_SLIDES = 30


@click.command()
@source_options
@model_option
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="For the figures.")
@click.option("--include-reviewed", is_flag=True, help="Also use labels made after seeing a prediction.")
@mpp_option
@device_option
def evaluate(
    sources: Sources, model_folder: Path, out: Path, include_reviewed: bool, mpp: float | None, device: str
) -> None:
    """Grade the test split, or all slides if there is none, and compare with their labels.

    \b
    Example:
      yaaggs-omero evaluate --labels labels.csv --model model --out evaluation
    """
    from yaaggs_omero.cli.harvesting import harvester_for, labelled_rows
    from yaaggs_omero.cli.wiring import SlideOpener
    from yaaggs_omero.evaluation import run
    from yaaggs_omero.model.folder import load_model

    with harvester_for(sources) as harvester:
        slides = [row.labelled() for row in labelled_rows(harvester.rows(invent_splits=False))]
        chosen = run.slides_to_evaluate(slides, include_reviewed)
        model = load_model(model_folder, device, long_job=len(chosen) >= _LONG_JOB_SLIDES)
        metrics = run.evaluate(chosen, SlideOpener(mpp, harvester.server), model, out)
    for name, figure in metrics.items():
        if isinstance(figure, dict) and figure.get("low") is not None:
            click.echo(f"{name:16} {figure['value']:.3f}  ({figure['low']:.3f} to {figure['high']:.3f})")
    if not_graded := metrics["not_graded"].total():
        raise click.ClickException(f"{not_graded} of {len(chosen)} slides were not graded. See predictions.csv.")
