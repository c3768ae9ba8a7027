"""The labels in a QuPath project, read without Java and without changing a file."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.labels import verdicts
from yaaggs_omero.labels.readings import Problem, ambiguous
from yaaggs_omero.labels.statements import Origin, Statement, from_key_values, from_regions, from_tags, from_verdict
from yaaggs_omero.labels.vocabulary import Vocabulary, is_prediction
from yaaggs_omero.qupath.project import Entry, Project, read_project
from yaaggs_omero.qupath.publish import side_file_of, verdicts_folder_of
from yaaggs_omero.qupath.settings import QuPathSettings
from yaaggs_omero.readers.folders import state_of
from yaaggs_omero.readers.zarr_folders import is_zarr
from yaaggs_omero.references import OmeroImage, Scan, parse_reference

_ONLY_A_PART = ambiguous("its entry shows only a part of the file, and the label may not hold for the rest")


def harvest_qupath(settings: QuPathSettings, vocabulary: Vocabulary) -> Iterator[Statement]:
    """Yield what a project's metadata, tags, annotations and verdicts say about its slides.

    An entry in OMERO is marked as unreachable, since only the server can tell whether it can be reached.
    """
    project = read_project(settings)
    for entry in project.entries:
        for statement in _statements(entry, project.file, vocabulary):
            is_label = statement.reading.problem != Problem.UNLABELLED
            yield replace(statement, reading=_ONLY_A_PART) if is_label and _shows_a_part(entry) else statement
    yield from _verdicts(project)


def metadata_statements(settings: QuPathSettings, vocabulary: Vocabulary) -> Iterator[Statement]:
    """Yield what the entries' metadata say. That needs only the project file, and tells each slide's case."""
    project = read_project(settings)
    for entry in project.entries:
        if pairs := [(key, value) for key, value in entry.metadata.items() if not is_prediction(key)]:
            yield from_key_values(*_scan(entry, project.file), Origin("qupath", ""), pairs, vocabulary)


def _verdicts(project: Project) -> Iterator[Statement]:
    entries = {entry.entry_id: entry for entry in project.entries}
    in_order = verdicts.verdicts_in(verdicts_folder_of(project.file))
    # The one that came last counts, even if the clock that dated an earlier one was fast.
    for verdict in {(one.slide, one.reviewer.casefold()): one for one in in_order}.values():
        scan, reachable = _judged(verdict.slide, entries.get(verdict.entry_id or 0), project.file)
        is_outdated = reachable and verdict.scan_version not in (None, "", state_of(Path(str(scan.reference))).version)
        yield from_verdict(scan, reachable, f"{project.file.parent.name}, verdict", verdict, is_outdated)


def _judged(slide: str, entry: Entry | None, project_file: Path) -> tuple[Scan, bool]:
    """Return the scan that a verdict is about, and whether it can be reached.

    A verdict names its slide as the daemon's machine does. On another machine, its entry says where that slide is.
    """
    reference = parse_reference(slide)
    if isinstance(reference, OmeroImage):
        shown = entry and getattr(entry.reference, "image_id", None) == reference.image_id
        return _scan(entry, project_file) if entry and shown else (Scan(reference, slide), False)
    own, is_here = _file_scan(reference)
    if not is_here and entry and getattr(entry.reference, "name", None) == reference.name:
        return _scan(entry, project_file)
    return own, is_here


def _statements(entry: Entry, project_file: Path, vocabulary: Vocabulary) -> Iterator[Statement]:
    classes = _annotation_classes(project_file.parent / "data" / str(entry.entry_id) / "summary.json")
    # QuPath records neither who wrote a label nor when.
    predicted = side_file_of(project_file, entry).exists() or any(map(is_prediction, (*entry.metadata, *classes)))
    name = project_file.parent.name if project_file.stem == "project" else project_file.name

    def origin(part: str) -> Origin:
        return Origin("qupath", f"{name}, entry {entry.entry_id}, {part}", "", "maybe" if predicted else "no", name)

    scan, reachable = _scan(entry, project_file)
    yield from_key_values(scan, reachable, origin("metadata"), list(entry.metadata.items()), vocabulary)
    yield from_tags(scan, reachable, origin("tags"), entry.tags, vocabulary)
    yield from_regions(scan, reachable, origin("annotations"), classes, vocabulary)


def _scan(entry: Entry, project_file: Path) -> tuple[Scan, bool]:
    """Return an entry's scan, and whether it is a file that this machine has."""
    if isinstance(entry.reference, OmeroImage):
        return Scan(entry.reference, entry.name), False
    if entry.reference is None:  # a path that means nothing on this machine, or a mosaic
        return Scan(Path("/", entry.uri or f"{project_file}#{entry.entry_id}"), entry.name), False
    return _file_scan(entry.reference)


def _file_scan(path: Path) -> tuple[Scan, bool]:
    file = Path(os.path.realpath(path.parent), path.name)
    is_there = os.path.isfile(file) or (os.path.isdir(file) and is_zarr(file))  # noqa: PTH112, PTH113 - they never raise
    return Scan(file, file.name), is_there


def _shows_a_part(entry: Entry) -> bool:
    return "cropped" in entry.wrappers or bool(re.search(r"--series[ =][1-9]", " ".join(entry.args)))


def _annotation_classes(summary: Path) -> list[str]:
    try:
        return list(json.loads(summary.read_bytes()).get("hierarchy", {}).get("annotationClassificationCounts", {}))
    except FileNotFoundError:  # the image was never saved
        return []
    except (ValueError, AttributeError, TypeError) as error:
        raise YaaggsError(f"{summary} is damaged. Open that image in QuPath and save it again.") from error
