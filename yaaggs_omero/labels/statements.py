"""Statements: what one table row, set of key-values, tag or verdict says about a slide. Every source yields these."""

import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from yaaggs_omero.labels.parser import is_blank
from yaaggs_omero.labels.readings import NEITHER, UNLABELLED, Problem, Reading, of_regions, together
from yaaggs_omero.labels.reports.clauses import Clause
from yaaggs_omero.labels.reports.phrases import SITES
from yaaggs_omero.labels.settings import Field
from yaaggs_omero.labels.slide import LabelLevel
from yaaggs_omero.labels.verdicts import Verdict
from yaaggs_omero.labels.vocabulary import GRADE_FIELDS, LABEL_FIELDS, Vocabulary
from yaaggs_omero.references import Scan

AfterPrediction = Literal["no", "maybe", "yes"]
VERDICT = "verdict"  # the source that outranks all others
NO_SCAN = Scan(Path(), "")  # stands for the slide, in a statement about a report or a part that has none

_is_blank = functools.lru_cache(1000)(is_blank)


@functools.lru_cache(1000)
def _is_in_the_prostate(site: str) -> bool:
    """Return whether a site, such as "left apex", says where the needle went and not which hospital took it."""
    words = set(re.findall(r"[^\W\d_]+", site.casefold())) - {"of", "the", "and", "biopsy", "core", "pi", "rads"}
    return words <= SITES and (len(words) > 1 or bool(words - {"central", "la", "region", "area", "l", "r"}))


@dataclass(frozen=True, slots=True)
class Origin:
    source: str  # table, omero, qupath or verdict
    place: str  # where a person would look for the words, such as "labels.csv, line 12"
    author: str = ""
    after_prediction: AfterPrediction = "no"
    file_name: str = ""  # of the table or project
    time: float = 0  # of a verdict
    is_outdated: bool = False  # the file has changed since this verdict, so it may now be another slide


@dataclass(frozen=True, slots=True)
class Statement:
    """What one place says about a slide, which can have many statements. Empty text means that it does not say."""

    scan: Scan
    reachable: bool
    origin: Origin
    reading: Reading = UNLABELLED
    written: str = ""
    patient: str = ""
    case: str = ""
    part: str = ""
    dataset: str = ""
    site: str = ""
    split: str = ""
    accession: str = ""  # as `case`, except in a manifest, whose `case_id` is the patient
    level: LabelLevel = "slide"
    clauses: tuple[Clause, ...] = ()  # those of a report that it was read from
    said: Reading | None = None  # what a report says, where `reading` gives a reason to leave that unused


class Columns:
    """The keys of a table's header, or of one set of key-values, and what each holds."""

    def __init__(self, keys: Sequence[str], vocabulary: Vocabulary) -> None:
        self.keys = keys
        self.places = vocabulary.places(keys)
        self._vocabulary = vocabulary
        self._labels = {field: places for field, places in self.places.items() if field in LABEL_FIELDS}
        self._label_places = sorted(place for places in self._labels.values() for place in places)

    @property
    def has_label(self) -> bool:
        return bool(self._labels)

    def text(self, field: Field, cells: Sequence[str]) -> str:
        """Return a field's text in one row, from the best-named column that has a usable value, or else empty text."""
        for place in self.places.get(field, ()):
            text = cells[place].strip()
            if field == Field.SITE and _is_in_the_prostate(text):
                continue
            if text and (any(map(str.isdigit, text)) or not _is_blank(text)):
                return text
        return ""

    def label(self, cells: Sequence[str]) -> tuple[Reading, str]:
        """Return the label in one row, and its words."""
        values = {field: [cells[place] for place in places] for field, places in self._labels.items()}
        return self._vocabulary.read_values(values), self._words(self._label_places, cells)

    def grade_words(self, cells: Sequence[str]) -> str:
        return self._words(sorted(place for field in GRADE_FIELDS for place in self.places.get(field, ())), cells)

    def _words(self, places: Iterable[int], cells: Sequence[str]) -> str:
        return "; ".join(f"{self.keys[at].strip()}: {cells[at].strip()}" for at in places if cells[at].strip())

    def statement(self, scan: Scan, reachable: bool, origin: Origin, cells: Sequence[str]) -> Statement:
        case = self.text(Field.CASE, cells)
        return Statement(
            scan,
            reachable,
            origin,
            *self.label(cells),
            accession=case,
            patient=self.text(Field.PATIENT, cells),
            case=case,
            part=self.text(Field.PART, cells),
            site=self.text(Field.SITE, cells),
            split=self.text(Field.SPLIT, cells),
        )


def from_key_values(
    scan: Scan, reachable: bool, origin: Origin, pairs: Sequence[tuple[str, str]], vocabulary: Vocabulary
) -> Statement:
    """Return the statement in a slide's key-value pairs. Keys may repeat, and those of our predictions are ignored."""
    return Columns([key for key, _ in pairs], vocabulary).statement(
        scan, reachable, origin, [text for _, text in pairs]
    )


def from_verdict(scan: Scan, reachable: bool, place: str, verdict: Verdict, is_outdated: bool = False) -> Statement:
    group = verdict.grade_group
    reading = NEITHER if group is None else Reading(frozenset({group}), verdict.gleason_score)
    origin = Origin(VERDICT, place, verdict.reviewer, "yes", time=verdict.time.timestamp(), is_outdated=is_outdated)
    return Statement(scan, reachable, origin, reading, verdict.finding)


def without_verdict(statement: Statement) -> Statement:
    """Return the statement with no label if that is a verdict. Its slide is still named, and so cannot go missing."""
    if statement.origin.source != VERDICT:
        return statement
    return replace(statement, reading=replace(UNLABELLED, why="its only label is a verdict"), written="", level="slide")


def from_tags(scan: Scan, reachable: bool, origin: Origin, tags: Iterable[str], vocabulary: Vocabulary) -> Statement:
    said = {tag: vocabulary.read_name(tag) for tag in sorted(tags)}
    written = [tag for tag, reading in said.items() if reading.problem != Problem.UNLABELLED]
    return Statement(scan, reachable, origin, together(said.values()), "; ".join(written))


def from_regions(
    scan: Scan, reachable: bool, origin: Origin, classes: Iterable[str], vocabulary: Vocabulary
) -> Statement:
    said = {name: vocabulary.read_name(name) for name in sorted(classes)}
    written = [name for name, reading in said.items() if reading.is_cancer]
    return Statement(scan, reachable, origin, of_regions(said.values()), "; ".join(written))
