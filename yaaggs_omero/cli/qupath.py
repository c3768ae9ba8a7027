"""`yaaggs-omero qupath`: results into QuPath projects."""

from collections import Counter
from pathlib import Path

import click

from yaaggs_omero.cli.options import path_map_option, web_host_option
from yaaggs_omero.errors import UnavailableError, YaaggsError


@click.group()
def qupath() -> None:
    """Work with QuPath projects.

    \b
    Example:
      yaaggs-omero qupath publish results --project review
    """


@qupath.command()
@click.argument("results", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--project", required=True, type=click.Path(path_type=Path), help="The .qpproj file, or its folder.")
@path_map_option
@web_host_option
@click.option("--closed", is_flag=True, help="No QuPath has the project open: also import the results, through paquo.")
@click.option("--allow-demonstration", is_flag=True, help="Also publish the results of a demonstration model.")
def publish(
    results: Path,
    project: Path,
    path_map: dict[str, str],
    omero_web_hosts: dict[str, str],
    closed: bool,
    allow_demonstration: bool,
) -> None:
    """Put the results in the folder RESULTS into a QuPath project, open or closed.

    Each image of the project that has a result gets a file in the project's yaaggs folder. To see it in QuPath, run
    Automate > Project scripts > YAAGGS_Show_results.

    \b
    Example:
      yaaggs-omero qupath publish results --project review --path-map 'Z:\\scans=/mnt/scans'
    """
    from yaaggs_omero.export.folder import RESULT, ResultsFolder
    from yaaggs_omero.progress import track
    from yaaggs_omero.qupath.closed import import_into_closed
    from yaaggs_omero.qupath.project import read_project
    from yaaggs_omero.qupath.publish import QuPathDestination
    from yaaggs_omero.qupath.settings import QuPathSettings
    from yaaggs_omero.results import read_result

    folders = ResultsFolder(results).folders()
    if not folders:
        raise YaaggsError(f"{results} holds no results. Give the folder that was the --out of grade or serve.")
    settings = QuPathSettings(project=project, path_map=path_map, omero_web_hosts=omero_web_hosts)
    entries = read_project(settings).entries
    destination = QuPathDestination(settings)

    counts: Counter[str] = Counter()
    delivered = []
    for folder in track(folders, "Publishing", len(folders)):
        try:
            result = read_result(folder / RESULT)
            if result.demonstration and not allow_demonstration and destination.place_of(result.reference):
                counts["demonstration"] += 1
                continue
            deliveries = destination.deliver(result)
        except UnavailableError:
            raise
        except YaaggsError as error:
            counts["failed"] += 1
            click.echo(f"{folder}: {error}", err=True)
            continue
        delivered += [delivery.entry for delivery in deliveries if not delivery.refusal]
        for delivery in deliveries:
            counts["failed" if delivery.refusal else "published"] += 1
            if delivery.refusal:
                click.echo(f"{delivery.entry.name}: {delivery.refusal}", err=True)

    if not counts:
        example = f" (its first is {entries[0].uri})" if entries else ""
        raise YaaggsError(
            f"No image of the project{example} is a slide in {results}. Add the slides to it in QuPath, "
            "or say how its addresses differ with --path-map or --omero-web-host."
        )
    if closed and delivered:
        for entry, problem in track(import_into_closed(settings, delivered), "Importing", len(delivered)):
            if problem:
                counts.update(failed=1, published=-1)
                click.echo(f"{entry.name} is left as it was. {problem}", err=True)
    if counts["published"]:
        hint = "" if closed else " In QuPath, run Automate > Project scripts > YAAGGS_Show_results."
        click.echo(f"Published results for {counts['published']} of the project's {len(entries)} images.{hint}")
    if counts["demonstration"]:
        raise YaaggsError(
            f"Results of a demonstration model were left out ({counts['demonstration']}), since they say nothing about "
            "real tissue. To publish them all the same, add --allow-demonstration."
        )
    if counts["failed"]:
        raise click.exceptions.Exit(1)
