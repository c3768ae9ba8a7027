"""The lab's own diagnoses, as the record keeps them for the second read."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from yaaggs_omero.cache import digest
from yaaggs_omero.labels import case_tables, manifest
from yaaggs_omero.labels.readings import Problem, Reading, ambiguous, together
from yaaggs_omero.labels.reports.report import LONGEST_REPORT, WHOLE_CASE, of_whole_case
from yaaggs_omero.labels.settings import Field
from yaaggs_omero.labels.sheets import Row, require_small_enough
from yaaggs_omero.labels.slide import LabelLevel
from yaaggs_omero.labels.slide_lists import ListedSlide
from yaaggs_omero.labels.tables import NoLabelsError, Table, read_tables
from yaaggs_omero.labels.vocabulary import Vocabulary


class Reported(BaseModel, frozen=True):
    """What the lab has said of a slide, or of its part or case. The journal stores these fields by name."""

    level: LabelLevel
    groups: tuple[int, ...] = ()  # the grade groups that it leaves possible; none if we cannot use it
    problem: Problem | None = None
    why: str = ""
    words: str = ""
    source: str = "table"  # or omero, or qupath
    about: str = ""  # a digest of the slide's case and part at that time, since it may be moved to another
    is_blind: bool = False  # we had shown no grade for the slide when we first saw this

    @classmethod
    def of(cls, level: LabelLevel, said: Iterable[tuple[Reading, str]], source: str = "table") -> Self:
        """Return what several readings, each with its words, say together."""
        readings, words = zip(*said, strict=True)
        reading, written = together(readings), "; ".join(dict.fromkeys(filter(None, words)))
        found = {"groups": sorted(reading.groups), "problem": reading.problem, "why": reading.why}
        return cls.model_validate(found | {"level": level, "words": written, "source": source})

    @property
    def reading(self) -> Reading:
        return Reading(frozenset(self.groups), problem=self.problem, why=self.why)


class Listed(BaseModel, frozen=True):
    """What a table says under one key: of each part of a case, or of each slide with one name."""

    whole: Reported | None = None
    parts: dict[str, Reported] = {}
    slides: tuple[tuple[ListedSlide, Reported], ...] = ()

    def for_part(self, part: str, slides_have_parts: bool) -> Reported | None:
        if not (self.parts and slides_have_parts):
            return self.whole
        return self.parts.get(part) or Reported.of("part", [(case_tables.NO_SUCH_PART.reading, "")])


@dataclass(frozen=True)
class Unread:
    """A table's rows about one case or slide name. Reading a report is slow, so `read` is called only for new rows."""

    key: str  # "case " or "slide ", and then the form in which such names are compared
    digest: str
    read: Callable[[], Listed]


def labels_in(file: Path, vocabulary: Vocabulary, is_wanted: Callable[[ListedSlide], bool]) -> Iterator[Unread]:
    """Yield the diagnoses in a table of reports or of slides. A manifest gives none, as it only repeats its sources."""
    for number, table in enumerate(_tables_in(file, vocabulary)):
        rows_of: dict[str, list[Row]] = defaultdict(list)
        for line, cells in table.rows:
            if is_wanted(row := _listed(table, cells)) and case_tables.says_anything(table, cells):
                key = f"case {case_tables.key_of(row.accession)}" if table.is_about_cases else f"slide {row.key}"
                rows_of[key].append((line, cells))
        read = _of_case if table.is_about_cases else _of_slides
        for key, rows in rows_of.items():
            content = digest(number, table.columns.keys, [cells for _, cells in rows])
            yield Unread(key, content, partial(read, table, rows, vocabulary))


def patients_and_cases_in(file: Path, vocabulary: Vocabulary) -> set[tuple[str, str]]:
    """Return the patient and the case of each row in a table of reports or labels."""
    rows = (_listed(table, cells) for table in _tables_in(file, vocabulary) for _, cells in table.rows)
    return {(row.patient.casefold(), row.accession) for row in rows if row.patient and row.accession}


def _tables_in(file: Path, vocabulary: Vocabulary) -> list[Table]:
    require_small_enough(file.stat().st_size, file.name)
    try:
        tables = read_tables(file.read_bytes(), file.name, vocabulary)
    except NoLabelsError:
        return []
    return [table for table in tables if not manifest.is_ours(table.columns.keys)]


def _listed(table: Table, cells: list[str]) -> ListedSlide:
    slide = "" if table.is_about_cases else table.columns.text(Field.SLIDE, cells)
    return ListedSlide(slide, table.columns.text(Field.PATIENT, cells), table.columns.text(Field.CASE, cells), "")


def _of_case(table: Table, rows: list[Row], vocabulary: Vocabulary) -> Listed:
    if any(len(cell) > LONGEST_REPORT for _, cells in rows for cell in cells):
        return Listed(whole=Reported.of("case", [(ambiguous(f"it has over {LONGEST_REPORT:,} characters"), "")]))
    found = case_tables.diagnoses_in(table, rows, vocabulary)
    whole = of_whole_case(found)
    parts = {part: Reported.of("part", [(one.reading, one.words)]) for part, one in found.items() if part != WHOLE_CASE}
    return Listed(whole=Reported.of("case", [(whole.reading, whole.words)]), parts=parts)


def _of_slides(table: Table, rows: list[Row], _: Vocabulary) -> Listed:
    said = ((_listed(table, cells), Reported.of("slide", [table.columns.label(cells)])) for _, cells in rows)
    return Listed(slides=tuple(one for one in said if one[1].problem != Problem.UNLABELLED))
