"""Combine the statements of all sources into one manifest row for each slide."""

import logging
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import cast, get_args

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.labels.manifest import Cells, Row
from yaaggs_omero.labels.readings import (
    BENIGN,
    OUT_OF_SCOPE,
    UNLABELLED,
    Problem,
    Reading,
    ambiguous,
    conflict,
    together,
)
from yaaggs_omero.labels.settings import LabelSettings
from yaaggs_omero.labels.slide import LabelLevel, Split
from yaaggs_omero.labels.slide_names import parts_of_scan, plain_part
from yaaggs_omero.labels.statements import NO_SCAN, VERDICT, AfterPrediction, Origin, Statement
from yaaggs_omero.readers.folders import fingerprint_of
from yaaggs_omero.references import Scan, case_key

_SPLITS: dict[str, Split] = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_SPLITS |= dict.fromkeys(("tune", "tuning", "val", "valid", "validation", "dev"), "tune")
_JOINT = " | "
_SMALLEST_SCAN_BYTES = 100  # empty files are all alike

log = logging.getLogger(__name__)


def combine(
    statements: Iterable[Statement],
    settings: LabelSettings,
    previous: Sequence[Cells] = (),
    admits: Callable[[Scan], bool] = lambda _: True,
) -> list[Row]:
    """Return a row for each slide, sorted by slide. A row has a split only if a source gives it one.

    `previous` is the last manifest, and `admits` says which scans are in scope.
    """
    by_slide = defaultdict(list)
    for statement in (one for one in statements if one.scan != NO_SCAN):
        by_slide[unicodedata.normalize("NFC", str(statement.scan.reference))].append(statement)
    slides = [by_slide[slide] for slide in sorted(by_slide)]
    ranks = [VERDICT, *(name.casefold() for name in settings.prefer)]
    _warn_of_idle_ranks(ranks[1:], slides)
    rows = [_row(found, ranks, case) for found, case in zip(slides, cases_of(slides, settings), strict=True)]
    for row, found in zip(rows, slides, strict=True):
        name = parts_of_scan(row.scan, settings.case_pattern)
        by_level = sorted(found, key=lambda one: (one.level == "slide", one.accession))
        row.accession = next((one.accession for one in by_level if one.accession), name.case)
        row.part = next((plain_part(one.part) for one in by_level if one.part), name.part)
        if name.is_other_stain or not admits(row.scan):
            row.leave_out(OUT_OF_SCOPE)
    _leave_out_copies(rows, previous)
    _leave_out_broken_bags(rows, slides)
    _leave_out_denied_cancers(rows, slides, ranks)
    _remember_timing(rows, previous)
    return rows


def _row(statements: Sequence[Statement], ranks: Sequence[str], case_id: str) -> Row:
    labels = [statement for statement in statements if statement.reading.problem != Problem.UNLABELLED]
    if any(statement.level == "slide" for statement in labels):  # its own label outranks its part's cancer
        labels = [one for one in labels if one.level == "slide" or one.reading.groups == BENIGN.groups]
    elif any(statement.level == "part" for statement in labels):
        labels = [one for one in labels if one.level == "part" or one.reading.groups == BENIGN.groups]
    if len(labels) > 1:
        best = min(_rank(statement.origin, ranks) for statement in labels)
        labels = [statement for statement in labels if _rank(statement.origin, ranks) == best]
        if best == 0:
            labels = _last_words(labels, ranks[1:])
    counted = labels or [max(statements, key=lambda one: (one.level != "slide", one.reading != UNLABELLED))]
    is_verdict = counted[0].origin.source == VERDICT
    unknown = [one.reading for one in statements if one.reading.problem == Problem.UNLABELLED and one.reading.unknown]
    reached = next((statement for statement in statements if statement.reachable), statements[0])
    return Row(
        slide=str(reached.scan.reference),
        scan=reached.scan,
        reachable=reached.reachable,
        reading=together([*(statement.reading for statement in counted), *([] if is_verdict else unknown)]),
        written=_joined(statement.written for statement in counted),
        origin=_one_origin([statement.origin for statement in counted]),
        case_id=case_id,
        site=min((statement.site for statement in statements if statement.site), default=""),
        split=_given_split(statements),
        level=min((statement.level for statement in counted), key=get_args(LabelLevel).index),
        said=counted[0].said,
        clauses=tuple(clause for statement in counted for clause in statement.clauses),
    )


def unmatched_rows(statements: Iterable[Statement]) -> list[Row]:
    """Return a row with no slide for each report, part or row of a table whose slides were not found."""
    rows = []
    for one in (one for one in statements if one.scan == NO_SCAN):
        words = one.written if one.said and one.said.groups else ""  # we keep no more of a case that has no slides
        row = Row("", NO_SCAN, False, one.reading, words, one.origin, one.patient or one.case, one.site)
        row.accession, row.part, row.level, row.said, row.clauses = one.case, one.part, one.level, one.said, one.clauses
        rows.append(row)
    return rows


def _leave_out_copies(rows: Sequence[Row], previous: Sequence[Cells]) -> None:
    """Keep one of the labelled files that have the same bytes, or none if their labels disagree.

    The one that is kept is one that a model may have learnt from, so that a copy of it is never a test slide.
    """
    by_size, by_content = defaultdict(list), defaultdict(list)
    for row in rows:
        if row.reachable and not row.reading.problem and isinstance(file := row.scan.reference, Path):
            with suppress(OSError):  # opening it will give the reason
                by_size[file.stat().st_size].append((row, file))
    for row, file in (
        one for size, same in by_size.items() if len(same) > 1 and size >= _SMALLEST_SCAN_BYTES for one in same
    ):
        by_content[fingerprint_of(file) or row.slide].append(row)
    trained = {stored["slide"] for stored in previous if stored["cancer"] and stored["split"] != "test"}
    for same in (same for same in by_content.values() if len(same) > 1):
        first, *copies = sorted(same, key=lambda row: (row.slide not in trained, row.split not in (None, "train")))
        is_agreed = not together(row.reading for row in same).problem
        for row in copies:
            row.duplicate_of = first.slide
            row.leave_out(Reading(problem=Problem.DUPLICATE, why=f"it has the same bytes as {first.scan.name}"))
        if not is_agreed:
            first.leave_out(conflict(f"it has the same bytes as {copies[0].scan.name}, but another label"))


def _leave_out_broken_bags(rows: Sequence[Row], slides: Sequence[Sequence[Statement]]) -> None:
    """Leave out the slides that share a cancer label of their part or case, if one of them no longer shares it.

    That slide has a label or a problem of its own and may hold all the cancer, so the others may be benign.
    """
    bags = {row.slide: row.bag for row in rows}
    taken = {
        (statement.accession, statement.part if statement.level == "part" else "")
        for row, statements in zip(rows, slides, strict=True)
        for statement in statements
        if statement.level != "slide" and statement.reading.is_cancer
        if row.level != statement.level or row.reading.problem
        if row.reading.groups != BENIGN.groups and row.reading.problem != Problem.OUT_OF_SCOPE
        if not (row.duplicate_of and row.bag and bags[row.duplicate_of] == row.bag)
    }
    for row in rows:
        if row.bag and row.reading.is_cancer and (row.accession, row.part if row.level == "part" else "") in taken:
            row.leave_out(ambiguous(f"the cancer of its {row.level} may all be on a slide with a label of its own"))


def _leave_out_denied_cancers(rows: Sequence[Row], slides: Sequence[Sequence[Statement]], ranks: Sequence[str]) -> None:
    """Leave out the slides of a part whose report finds cancer, if each has a benign label that does not outrank it."""
    parts = defaultdict(list)
    for row, statements in zip(rows, slides, strict=True):
        report = next((one for one in statements if one.level == "part" and one.reading.is_cancer), None)
        if report and row.reading.problem != Problem.OUT_OF_SCOPE:
            benign = (_rank(one.origin, ranks) for one in statements if one.reading.groups == BENIGN.groups)
            is_overruled = min(benign, default=len(ranks)) < _rank(report.origin, ranks)
            parts[report.accession, report.part].append((row, is_overruled))
    for own in parts.values():
        if all(row.reading.groups == BENIGN.groups for row, _ in own):
            for row in (row for row, is_overruled in own if not is_overruled):
                row.leave_out(conflict("the report finds cancer in its part, but each slide is labelled benign"))


def _last_words(verdicts: Sequence[Statement], ranks: Sequence[str]) -> list[Statement]:
    """Return each reviewer's latest verdict, or only that of the most preferred reviewer who gave one."""
    latest = {one.origin.author.casefold(): one for one in sorted(verdicts, key=lambda one: one.origin.time)}
    return next(([latest[name]] for name in ranks if name in latest), [latest[name] for name in sorted(latest)])


def _names(origin: Origin) -> set[str]:
    """Return the names by which the setting `prefer` may refer to this origin."""
    return {name.casefold() for name in (*origin.source.split(_JOINT), origin.author, origin.file_name)}


def _rank(origin: Origin, ranks: Sequence[str]) -> int:
    names = _names(origin) - ({VERDICT} if origin.is_outdated else set())
    return next((rank for rank, name in enumerate(ranks) if name in names), len(ranks))


def _warn_of_idle_ranks(ranks: Sequence[str], slides: Sequence[Sequence[Statement]]) -> None:
    for name in ranks:
        if not any(name in _names(statement.origin) for statements in slides for statement in statements):
            log.warning("%r is preferred, but is no source (table, omero, qupath), file name or author here.", name)


def _one_origin(origins: Sequence[Origin]) -> Origin:
    if len(origins) == 1:
        return origins[0]
    # A label that stood before the prediction is not biased by being repeated after it.
    earliest = min((origin.after_prediction for origin in origins), key=get_args(AfterPrediction).index)
    return Origin(
        _joined(origin.source for origin in origins),
        _joined(origin.place for origin in origins),
        _joined(origin.author for origin in origins),
        earliest,
    )


def _joined(texts: Iterable[str]) -> str:
    return _JOINT.join(dict.fromkeys(filter(None, texts)))


def _given_split(statements: Sequence[Statement]) -> Split | None:
    given = set()
    for statement in statements:
        if split := _SPLITS.get(statement.split.casefold()):
            given.add(split)
        elif statement.split and statement.origin.source == "table":  # elsewhere, a key such as Set can mean anything
            raise YaaggsError(
                f"{statement.origin.place}: the split {statement.split[:40]!r} is not train, tune or test. "
                "Correct it, or rename that column."
            )
    if len(given) > 1:
        places = _joined(statement.origin.place for statement in statements if statement.split)
        raise YaaggsError(f"One slide is given the splits {' and '.join(sorted(given))}, in {places}. Keep one.")
    return next(iter(given), None)


def _remember_timing(rows: Sequence[Row], previous: Sequence[Cells]) -> None:
    """Keep the previous manifest's `after_prediction` for each label that has not changed.

    The first harvest that saw a label knows best, since predictions may have been added or replaced since.
    """
    known = {(stored["slide"], stored["written"]): stored["after_prediction"] for stored in previous}
    for row in rows:
        after = known.get((row.slide, row.written), row.origin.after_prediction)
        if after != row.origin.after_prediction and after in get_args(AfterPrediction):
            row.origin = replace(row.origin, after_prediction=cast(AfterPrediction, after))


def cases_of(slides: Sequence[Sequence[Statement]], settings: LabelSettings) -> list[str]:
    """Return each slide's case id, or empty text. That is its patient if known, or else what `case_numbers` gives."""
    patients = [{statement.patient for statement in statements} - {""} for statements in slides]
    cases = [case_numbers(statements, settings) for statements in slides]
    patients_of_case: dict[str, set[str]] = defaultdict(set)
    for slide_patients, slide_cases in zip(patients, cases, strict=True):
        for case in slide_cases if slide_patients else ():
            patients_of_case[case_key(case)] |= slide_patients
    spelling = {case_key(case): case for case in sorted(set().union(*cases), reverse=True)}
    ids = [
        own or {name for case in numbers for name in patients_of_case.get(case_key(case), [spelling[case_key(case)]])}
        for own, numbers in zip(patients, cases, strict=True)
    ]
    return _one_name_each(ids)


def case_numbers(statements: Sequence[Statement], settings: LabelSettings) -> set[str]:
    """Return the accession numbers that a slide is given: by a key, or else by its name, or else by its dataset."""
    numbers = {statement.case for statement in statements} - {""}
    if not numbers:
        numbers = {parts_of_scan(scan, settings.case_pattern).case for scan in {one.scan for one in statements}} - {""}
    if not numbers and settings.case_from_dataset:
        numbers = {statement.dataset for statement in statements} - {""}
    return numbers


def _one_name_each(ids: Sequence[set[str]]) -> list[str]:
    """Return one id for each slide, given all of its ids.

    Ids that share a slide, or differ only in letter case, are one patient's, and all become the one that sorts first.
    """
    shared = [[name.casefold() for name in names] for names in ids if len(names) > 1]
    leaders = _leaders(shared) if shared else {}

    def leader(name: str) -> str:
        return leaders.get(name.casefold(), name.casefold())

    spelling = {leader(name): name for name in sorted(set().union(*ids), reverse=True)}
    return [spelling[leader(min(names))] if names else "" for names in ids]


def _leaders(groups: Sequence[Sequence[str]]) -> dict[str, str]:
    """Return, for each name, one name that stands for all those that these groups connect it with."""
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and grading seldom needs it

    joined = DisjointSet(name for names in groups for name in names)
    for first, *others in groups:
        for other in others:
            joined.merge(first, other)
    return {name: joined[name] for name in joined}
