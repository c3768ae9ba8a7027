"""`evaluate`: how well a model agrees with labelled slides."""

from pathlib import Path

import click

from yaaggs_omero.cli.options import device_option, model_option, mpp_option

_LONG_JOB_SLIDES = 30


@click.command()
@click.option("--labels", type=click.Path(exists=True, dir_okay=False, path_type=Path), required=True)
@click.option("--slides", type=click.Path(exists=True, file_okay=False, path_type=Path))
@model_option
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="For the figures.")
@mpp_option
@device_option
def evaluate(labels: Path, slides: Path | None, model_folder: Path, out: Path, mpp: float | None, device: str) -> None:
    """Grade the test split, or all slides if there is none, and compare with their labels.

    \b
    Example:
      yaaggs-omero evaluate --labels labels.csv --model model --out evaluation
    """
    from yaaggs_omero.cli.wiring import SlideOpener
    from yaaggs_omero.evaluation import run
    from yaaggs_omero.labels.manifest import read_manifest
    from yaaggs_omero.model.folder import load_model

    chosen = run.slides_to_evaluate(read_manifest(labels, slides))
    model = load_model(model_folder, device, long_job=len(chosen) >= _LONG_JOB_SLIDES)
    metrics = run.evaluate(chosen, SlideOpener(mpp), model, out)
    for name, figure in metrics.items():
        if isinstance(figure, dict) and figure.get("low") is not None:
            click.echo(f"{name:16} {figure['value']:.3f}  ({figure['low']:.3f} to {figure['high']:.3f})")
    if not_graded := metrics["not_graded"].total():
        raise click.ClickException(f"{not_graded} of {len(chosen)} slides were not graded. See predictions.csv.")
