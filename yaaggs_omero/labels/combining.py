"""From many findings to one row for each slide."""

import logging
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import cast, get_args

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.labels.cases import cases_of
from yaaggs_omero.labels.findings import VERDICT, AfterPrediction, Finding, Origin
from yaaggs_omero.labels.manifest import Cells, Row
from yaaggs_omero.labels.readings import Problem, together
from yaaggs_omero.labels.settings import LabelSettings
from yaaggs_omero.labels.slide import Split

_SPLITS: dict[str, Split] = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_SPLITS |= dict.fromkeys(("tune", "tuning", "val", "valid", "validation", "dev"), "tune")
_JOINT = " | "

log = logging.getLogger(__name__)


def combine(findings: Iterable[Finding], settings: LabelSettings, previous: Sequence[Cells] = ()) -> list[Row]:
    """Sorted by slide. Splits are only those that the sources give."""
    by_slide = defaultdict(list)
    for finding in findings:
        by_slide[unicodedata.normalize("NFC", str(finding.scan.reference))].append(finding)
    slides = [by_slide[slide] for slide in sorted(by_slide)]
    ranks = [VERDICT, *(name.casefold() for name in settings.prefer)]
    _warn_of_idle_ranks(ranks[1:], slides)
    rows = [_row(found, ranks, case) for found, case in zip(slides, cases_of(slides, settings), strict=True)]
    _remember_timing(rows, previous)
    return rows


def _row(findings: Sequence[Finding], ranks: Sequence[str], case_id: str) -> Row:
    labels = [finding for finding in findings if finding.reading.problem != Problem.UNLABELLED]
    if len(labels) > 1:
        best = min(_rank(finding.origin, ranks) for finding in labels)
        labels = [finding for finding in labels if _rank(finding.origin, ranks) == best]
        if best == 0:
            labels = _last_words(labels, ranks[1:])
    counted = labels or findings[:1]
    reached = next((finding for finding in findings if finding.reachable), findings[0])
    return Row(
        slide=str(reached.scan.reference),
        scan=reached.scan,
        reachable=reached.reachable,
        reading=together(finding.reading for finding in counted),
        written=_joined(finding.written for finding in counted),
        origin=_one_origin([finding.origin for finding in counted]),
        case_id=case_id,
        site=min((finding.site for finding in findings if finding.site), default=""),
        split=_given_split(findings),
    )


def _last_words(verdicts: Sequence[Finding], ranks: Sequence[str]) -> list[Finding]:
    """Each reviewer's latest verdict, wherever it was given; of the preferred reviewer alone, if there is one."""
    latest = {one.origin.author.casefold(): one for one in sorted(verdicts, key=lambda one: one.origin.time)}
    return next(([latest[name]] for name in ranks if name in latest), [latest[name] for name in sorted(latest)])


def _names(origin: Origin) -> set[str]:
    """What a ranking may call this origin."""
    return {name.casefold() for name in (*origin.source.split(_JOINT), origin.author, origin.file_name)}


def _rank(origin: Origin, ranks: Sequence[str]) -> int:
    names = _names(origin)
    return next((rank for rank, name in enumerate(ranks) if name in names), len(ranks))


def _warn_of_idle_ranks(ranks: Sequence[str], slides: Sequence[Sequence[Finding]]) -> None:
    for name in ranks:
        if not any(name in _names(finding.origin) for findings in slides for finding in findings):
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


def _given_split(findings: Sequence[Finding]) -> Split | None:
    given = set()
    for finding in findings:
        if split := _SPLITS.get(finding.split.casefold()):
            given.add(split)
        elif finding.split and finding.origin.source == "table":  # elsewhere, a key such as Set can mean anything
            raise YaaggsError(
                f"{finding.origin.place}: the split {finding.split[:40]!r} is not train, tune or test. "
                "Correct it, or rename that column."
            )
    if len(given) > 1:
        places = _joined(finding.origin.place for finding in findings if finding.split)
        raise YaaggsError(f"One slide is given the splits {' and '.join(sorted(given))}, in {places}. Keep one.")
    return next(iter(given), None)


def _remember_timing(rows: Sequence[Row], previous: Sequence[Cells]) -> None:
    """The first harvest that saw a label knows best: predictions come later, and are replaced by newer ones."""
    known = {(stored["slide"], stored["written"]): stored["after_prediction"] for stored in previous}
    for row in rows:
        after = known.get((row.slide, row.written), row.origin.after_prediction)
        if after != row.origin.after_prediction and after in get_args(AfterPrediction):
            row.origin = replace(row.origin, after_prediction=cast(AfterPrediction, after))
