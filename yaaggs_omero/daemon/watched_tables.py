"""The lab's tables as a source of facts. A row that has left its table stays in the record."""

import logging
import math
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from yaaggs_omero.cache import digest
from yaaggs_omero.cases import facts
from yaaggs_omero.cases.filing import standing_rows
from yaaggs_omero.daemon.protocols import Viewers
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.labels.facts import SlideRow
from yaaggs_omero.labels.lab_tables import LabTable, Rows, read_table
from yaaggs_omero.labels.scope import ScopeRules
from yaaggs_omero.labels.settings import LabelSettings
from yaaggs_omero.labels.slide_names import parts_of_name
from yaaggs_omero.labels.vocabulary import Vocabulary, rules_stamp
from yaaggs_omero.readers.folders import SLIDE_SUFFIXES
from yaaggs_omero.record import forgotten
from yaaggs_omero.record.record import Record
from yaaggs_omero.references import parse_reference
from yaaggs_omero.storage import settled_stamp_of, stamp_of

_QUICKLY_READ_BYTES = 2 * 10**6  # a single command reads an unchanged table for a report's words only up to this size

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Lines:
    """The lines of a table that make one `Row`. Reports are slow to read, so they are read only if they are news."""

    row: facts.Row
    slides: Sequence[SlideRow] = ()
    reports: Sequence[Rows] = ()


@dataclass(frozen=True)
class _Contents:
    stamp: str
    lines: dict[tuple[str, str], _Lines]  # by case and subject


@dataclass
class WatchedTables:
    """The tables in `labels`, and the metadata of the QuPath projects. Each is read again when it has changed."""

    labels: LabelSettings
    scope: ScopeRules
    viewers: Viewers
    are_kept: bool = False  # a daemon keeps them in memory, to give a report's words once its scan arrives
    unread: dict[Path, str] = field(default_factory=dict)  # why each unreadable table is so. It may name a patient
    _contents: dict[Path, _Contents] = field(default_factory=dict)
    _failed: dict[Path, str] = field(default_factory=dict)  # the stamps of those that will not do until they change

    def read(self, record: Record, also: Path | None = None) -> None:
        """Read the files that have changed since they were recorded, and `also` this one."""
        rules = digest(rules_stamp(self.labels), self.labels.case_pattern, self.scope)
        for file in (*self.labels.tables, *self.viewers.project_files):
            stamp, held = f"{stamp_of(file)} {rules}", self._contents.get(file)
            if held and held.stamp != stamp:
                del self._contents[file]
            is_recorded = not (self.are_kept or file == also) and stamp == record.ledger.get(f"table {file}")
            if is_recorded or file in self._contents:
                self.unread.pop(file, None)
            elif stamp != self._failed.get(file) and not (self.are_kept and _is_being_written(file)):
                try:
                    self._contents[file] = self._contents_of(file, stamp)
                    self.unread.pop(file, None)
                except (YaaggsError, OSError) as error:
                    if file not in self.unread and not record.is_read_only:
                        log.warning("%s gives nothing new for now. `yaaggs-omero discordances` says why.", file)
                    self.unread[file] = str(error) if isinstance(error, YaaggsError) else f"{error.strerror}."
                    self._failed[file] = "" if isinstance(error, OSError) else stamp

    def have_news(self, record: Record) -> bool:
        return any(one.stamp != record.ledger.get(f"table {file}") for file, one in self._contents.items())

    def record_news(self, record: Record, arriving: Sequence[facts.Seen]) -> list[facts.AboutRow]:
        """Record the rows that are new or have changed, and return them. `arriving` scans are yet to be recorded."""
        news: list[facts.AboutRow] = []
        for file, contents in self._contents.items():
            if contents.stamp != record.ledger.get(f"table {file}"):
                news += self._news_in(record, file, contents, arriving)
                record.ledger.set(f"table {file}", contents.stamp)
        record.add(*news)
        return news

    def record_words(self, record: Record, keys: Collection[str]) -> None:
        """Record with their words the rows under these keys, whose scans have now come."""
        for row in (one for one in standing_rows(record.told(*keys)) if one.lacks_words and _has_a_scan(record, one)):
            file = Path(row.table)
            if file not in self._contents and file.is_file() and file.stat().st_size <= _QUICKLY_READ_BYTES:
                self.read(record, also=file)
            lines = self._contents[file].lines.get(row.identity[1:]) if file in self._contents else None
            if lines and lines.row.digest == row.digest:
                record.add(_as_fact(lines, has_a_scan=True, is_ahead=row.is_ahead))

    def _contents_of(self, file: Path, stamp: str) -> _Contents:
        vocabulary, is_a_project = Vocabulary(self.labels), file in self.viewers.project_files
        table = LabTable(self.viewers.rows_in(file, vocabulary)) if is_a_project else read_table(file, vocabulary)
        groups: dict[tuple[str, str], tuple[facts.Row, list[Any]]] = {}
        found: list[SlideRow | Rows] = [*table.slides, *table.reports]
        for one in found:
            row = facts.Row(table=str(file), case=one.case, patient=one.patient, rules=vocabulary.rules)
            if isinstance(one, SlideRow):
                name = parts_of_name(one.name, self.labels.case_pattern, re.split(r"[\\/]", one.slide)[:-1])
                is_awaited = not (is_a_project or name.is_other_stain) and self._admits(one.name)
                about = {"slide": one.slide, "case": one.case or name.case or one.patient, "is_awaited": is_awaited}
                row = row.model_copy(update=about | {"rules": ""})
            groups.setdefault(row.identity[1:], (row, []))[1].append(one)
        lines = {}
        for subject, (row, own) in groups.items():
            cells = [one.model_dump_json() if row.slide else one.digest for one in own]
            row = row.model_copy(update={"digest": digest(row.is_awaited, *cells)[:16]})
            lines[subject] = _Lines(row, slides=own) if row.slide else _Lines(row, reports=own)
        return _Contents(stamp, lines)

    def _admits(self, name: str) -> bool:
        suffixes = [""] if Path(name).suffix.lower() in SLIDE_SUFFIXES else ["", *SLIDE_SUFFIXES]
        return any(self.scope.admits_name(name + suffix) for suffix in suffixes)

    def _news_in(
        self, record: Record, file: Path, contents: _Contents, arriving: Sequence[facts.Seen]
    ) -> Iterator[facts.AboutRow]:
        rows = record.ledger.rows("SELECT * FROM rows WHERE origin = ?", str(file))
        known = {(row["case_key"], row["subject"]): row for row in rows}
        arrivals = defaultdict(list)
        for seen in arriving:
            for key in facts.name_keys(seen.slide, seen.name):
                arrivals[key].append(seen)
        kept_since: dict[str, float] = {}  # for each case, when we were first told a row that is still there
        for (case, _), row in (item for item in known.items() if item[0] in contents.lines):
            kept_since[case] = min(row["time"], kept_since.get(case, row["time"]))
        unwanted, is_a_log = [], _is_a_log(contents, known)
        for subject, lines in contents.lines.items():
            row, before = lines.row, known.get(subject)
            if before and before["digest"] == row.digest:
                needs_words = before["lacks_words"] and before["has_diagnosis"] and _has_a_scan(record, row)
                if before["is_withdrawn"] or (before["rules"] == row.rules and not needs_words):
                    continue
            if record.forgotten.has_row(row):
                unwanted.append(row)
                continue
            scans = _scans_named(record, lines, arrivals) if row.slide else 0
            if row.slide and row.case and not before and scans < 2:
                is_exact = file in self.viewers.project_files or bool(re.search(r"(?i)image:\d+$", row.slide))
                yield from _corrected_by(record, row, contents, kept_since, is_exact)
            yield _as_fact(lines, _has_a_scan(record, row), is_ahead=row.is_awaited and not (scans or is_a_log))
        if unwanted and not record.is_read_only:
            record.forgotten.add(_marks_of(record, unwanted, contents))


def _is_being_written(file: Path) -> bool:
    """Return whether a file has just changed, and ends within a line. Half a row would stay in the record."""
    with suppress(OSError), file.open("rb") as content:
        content.seek(-1, os.SEEK_END)
        return content.read() != b"\n" and settled_stamp_of(file) is None
    return False


def _is_a_log(contents: _Contents, known: dict[tuple[str, str], Any]) -> bool:
    """Return whether a table has told us one case's slides at different times, and so may do that for any case."""
    times = defaultdict(set)
    for (case, subject), lines in contents.lines.items():
        if case and lines.row.is_awaited:
            times[case].add(known[case, subject]["time"] if (case, subject) in known else None)
    return any(len(some) > 1 for some in times.values())


def _as_fact(lines: _Lines, has_a_scan: bool, is_ahead: bool) -> facts.Row:
    said: dict[str, Any] = {"slides": lines.slides, "reports": [one.read() for one in lines.reports]}
    said = {name: tuple(one if has_a_scan else one.without_words() for one in some) for name, some in said.items()}
    row = lines.row.model_copy(update=said | {"is_ahead": is_ahead})
    return row.model_copy(update={"lacks_words": row.has_diagnosis and not has_a_scan})


def _has_a_scan(record: Record, row: facts.Row) -> bool:
    keys = facts.row_keys(row.slide) if row.slide else [facts.key_of_case(row.case)]
    return any(scan.counts for scan in record.scans_under(*keys))


def _scans_named(record: Record, lines: _Lines, arriving: dict[str, list[facts.Seen]]) -> int:
    """Return how many scans a row fits, among those that have arrived."""
    keys = facts.row_keys(lines.row.slide)
    places = [
        *(scan.seen for scan in record.scans_under(*keys)),
        *(seen for key in keys for seen in arriving.get(key, ())),
    ]
    fitting = (seen for seen in places if lines.slides[0].fit(parse_reference(seen.slide), seen.name))
    return len({(seen.slide, seen.fingerprint or seen.version) for seen in fitting})


def _corrected_by(
    record: Record, row: facts.Row, contents: _Contents, kept_since: dict[str, float], is_exact: bool
) -> Iterator[facts.Withdrawn]:
    """Withdraw the row that gave this slide another case, if someone has mended it.

    It may instead have rolled out of the table, while a scanner used the name again for a new case. So we take it as
    mended only if the table had the slide's new case all along, or has the rest of its old case and it is not graded.
    """
    (table, case, subject), keys = row.identity, facts.row_keys(row.slide)
    for old in standing_rows(record.told(keys[1])):
        has_left = old.identity[::2] == (table, subject) and old.identity[1:] not in contents.lines
        is_free = old.identity[1] in kept_since and not any(scan.model for scan in record.scans_under(*keys))
        if has_left and (is_exact or is_free or kept_since.get(case, math.inf) <= old.time):
            yield facts.Withdrawn(table=table, case=old.case, patient=old.patient, slide=old.slide, is_corrected=True)


def _marks_of(record: Record, unwanted: Sequence[facts.Row], contents: _Contents) -> Iterator[str]:
    """Yield the marks of the slides and cases that forgotten rows name, except a number of two patients."""
    keys = {facts.key_of_case(row.case) for row in unwanted} - {""}
    rows = [*record.told(*keys), *(lines.row for (key, _), lines in contents.lines.items() if key in keys)]
    others = (row for row in rows if isinstance(row, facts.Row) and row.patient and not record.forgotten.has_row(row))
    shared = {facts.key_of_case(row.case) for row in others}
    for row in unwanted:
        yield forgotten.listed_mark(row.slide)
        yield "" if facts.key_of_case(row.case) in shared else forgotten.patients_case_mark(row.case)
