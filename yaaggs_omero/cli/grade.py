"""`grade`: grade the named slides now, into a results folder."""

import re
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from yaaggs_omero.cli.options import config_option, device_option, given, model_option, mpp_option, precision_option
from yaaggs_omero.errors import NotGradableError, UnavailableError, YaaggsError

if TYPE_CHECKING:
    from yaaggs_omero.daemon.workers import Outcome
    from yaaggs_omero.export.folder import ResultsFolder
    from yaaggs_omero.model.card import ModelCard
    from yaaggs_omero.omero.session import Server
    from yaaggs_omero.slides.references import Scan

_OMERO_OBJECT = re.compile(r"(Image|Dataset|Project|Group):\d+", re.IGNORECASE)


@click.command()
@click.argument("slides", metavar="SLIDE...", nargs=-1, required=True)
@model_option
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="The results folder.")
@mpp_option
@precision_option
@device_option
@config_option
def grade(
    slides: tuple[str, ...],
    model_folder: Path,
    out: Path,
    mpp: float | None,
    precision: str,
    device: str,
    config_file: Path | None,
) -> None:
    """Grade files, folders or OMERO objects now.

    A SLIDE is a file, a folder of them, or Image:ID, Dataset:ID, Project:ID or Group:ID. The results go into the
    results folder alone, in place of any earlier ones of the same slides.

    \b
    Examples:
      yaaggs-omero grade biopsy.svs more-scans/ --model model --out results
      yaaggs-omero grade Dataset:3 --config yaaggs-omero.toml --model model --out results
    """
    for slide in slides:
        if not _OMERO_OBJECT.fullmatch(slide) and not (slide and Path(slide).exists()):
            raise click.UsageError(f"{slide!r} is no file or folder, and no OMERO object such as Image:7.")
    from yaaggs_omero.cli.assembly import workers_for
    from yaaggs_omero.cli.config import Config, load_config, overridden
    from yaaggs_omero.cli.wiring import SlideOpener, server_for
    from yaaggs_omero.export.folder import TABLE, ResultsFolder
    from yaaggs_omero.model.card import read_card_for_grading
    from yaaggs_omero.results import notice_for

    config = load_config(config_file) if config_file else Config()
    grading = overridden(config.grading, **given(mpp=mpp, device=device, precision=precision))
    card = read_card_for_grading(model_folder)
    results = ResultsFolder(out)
    graded = 0
    with server_for(config.omero if any(map(_OMERO_OBJECT.fullmatch, slides)) else None) as server:
        scans = list(dict.fromkeys(scan for slide in slides for scan in _scans_in(slide, server, out)))
        out.mkdir(parents=True, exist_ok=True)
        with closing(workers_for(model_folder, grading, SlideOpener(grading.mpp, server))) as workers:
            for scan, outcome in workers.grade(scans):
                graded += _store_and_print(scan, outcome, results, card)
    results.write_table()
    click.echo(f"{graded} of {len(scans)} graded; see {out / TABLE}. {notice_for(card.demonstration)}", err=True)
    if graded < len(scans):
        raise SystemExit(1)


def _scans_in(slide: str, server: "Server | None", out: Path) -> list["Scan"]:
    from yaaggs_omero.slides.folders import find_slides
    from yaaggs_omero.slides.references import Scan

    path = Path(slide)
    if _OMERO_OBJECT.fullmatch(slide):
        if server is None:
            raise click.UsageError(f"{slide} needs --config, with a file that has an [omero] table.")
        from yaaggs_omero.omero.discovery import scans_of

        scans = scans_of(server, slide)
    elif path.is_dir():
        scans = [Scan(file, file.name) for file in find_slides(path, skip=out)]
    else:
        scans = [Scan(path.parent.resolve() / path.name, path.name)]  # as a search of its folder would name it
    if not scans:
        raise YaaggsError(f"There are no slides in {slide}.")
    return scans


def _store_and_print(scan: "Scan", outcome: "Outcome", results: "ResultsFolder", card: "ModelCard") -> bool:
    """Returns whether the slide got a grade."""
    from yaaggs_omero.results import not_graded

    if isinstance(outcome, UnavailableError):  # no verdict, so any earlier result stays
        click.echo(f"{scan.name}: Not graded for now. {outcome}")
        return False
    if isinstance(outcome, NotGradableError):
        results.write(not_graded(scan, outcome, card.id, card.demonstration), None)
        click.echo(f"{scan.name}: Not graded. {outcome}")
        return False
    result = outcome.result
    results.write(result, outcome.overview)
    review = f" Needs review: {', '.join(result.needs_review).replace('_', ' ')}." if result.needs_review else ""
    click.echo(f"{scan.name}: {result.message.rstrip('.')}.{review}")
    return True
