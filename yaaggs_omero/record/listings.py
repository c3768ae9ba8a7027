"""Keep each section's worklist, tables and QuPath project up to date, at the same cost in any archive.

To draw a case is to work out its share of these listings, which the ledger keeps. Only the cases that have changed are
drawn again. The worklist is in pages, of which the newest few are in `index.html`. The other listings hold every slide,
so large ones are written in batches.
"""

import logging
import re
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from yaaggs_omero.cache import digest
from yaaggs_omero.cases.case import Case
from yaaggs_omero.cases.slides import Received
from yaaggs_omero.export import table, worklist
from yaaggs_omero.export.files import PAGES, PARTS_TABLE, TABLE, WORKLIST
from yaaggs_omero.record.record import Record
from yaaggs_omero.record.results_folder import withdraw
from yaaggs_omero.results import Summary
from yaaggs_omero.storage import clear_drafts, stamp_of, write_if_changed

PAGE_SLIDES = 250
FRONT_PAGES = 3
BATCH_S = 60  # the least time between two writings of a large `results.csv`
_SMALL_PAGES = 8  # a section with no more pages than this has its tables written at once
_PROJECT, _DEPARTURES = "project", "departures"  # stored in `outdated_files`, like file names and page numbers
_TABLES = {TABLE: ("slide_rows", table.COLUMNS), PARTS_TABLE: ("part_rows", table.PART_COLUMNS)}

log = logging.getLogger(__name__)


class Project(Protocol):
    """Writes the QuPath project that lists a section's graded slides."""

    def image(self, folder: str, answer: Summary) -> str:
        """Return a graded slide's entry as JSON."""

    def write(self, section: Path, images: str, has_departures: bool) -> None:
        """Write the project, whose entries `images` joins by commas. `has_departures` says that a slide has left."""


@dataclass
class Listings:
    record: Record
    project: Project
    web_url: str | None
    publish: str = "never"
    _written: dict[tuple[str, str], float] = field(default_factory=dict, init=False)
    _started: float = field(default_factory=time.monotonic, init=False)

    def draw(self, key: str, cases: Sequence[Case]) -> None:
        """Store what each section shows of the cases with this key: the whole answer, but only its own slides.

        Where answers are hidden, a case is left out until it has one to show.
        """
        ledger, shown = self.record.ledger, dict[tuple[str, str], tuple[Case, list[Received]]]()
        for case in cases:
            is_listed = self.publish == "always" or any(one.has_had_a_result or one.verdicts for one in case.slides)
            for slide in case.slides:
                section = self.record.folder.section_name(slide.group_id)
                if is_listed:
                    shown.setdefault((section, (case.patient or "") * (len(cases) > 1)), (case, []))[1].append(slide)
                elif not ledger.get(f"file {section}/{WORKLIST}"):  # an empty list says why it is empty
                    self._outdate(section, [WORKLIST, *_TABLES])
        rows = ledger.rows("SELECT * FROM drawn_cases WHERE case_key = ?", key)
        drawn = {(row["section"], row["patient"]): dict(row) for row in rows}
        for before in (drawn[place] for place in drawn.keys() - shown.keys()):
            ledger.rows("DELETE FROM drawn_cases WHERE id = ?", before["id"])
            self._outdate(before["section"], [before["page"], *_TABLES, _PROJECT, _DEPARTURES])
        for (section, patient), (case, slides) in shown.items():
            before, new = drawn.get((section, patient), {}), self._drawing(case, slides, section)
            if any(before.get(column) != value for column, value in new.items()):
                page = before["page"] if before else self._open_page(section)
                place = {"id": before.get("id"), "case_key": key, "patient": patient, "section": section, "page": page}
                ledger.put("drawn_cases", **place, **new)
                self._outdate(section, [page, *_TABLES])
            if before.get("images", "") != new["images"]:
                has_shrunk = len(str(new["images"])) <= len(before.get("images", ""))
                self._outdate(section, [_PROJECT, _DEPARTURES] if has_shrunk else [_PROJECT])

    def outdated_files(self, with_projects: bool, at_once: bool) -> list[tuple[str, str]]:
        """Return the section and name of each listing that is due. Unless `at_once`, a large one is due but seldom."""
        ledger = self.record.ledger
        for name, stamp in ledger.rows("SELECT name, value FROM notes WHERE name BETWEEN 'file ' AND 'file!'"):
            section, _, file = name.removeprefix("file ").rpartition("/")
            if stamp_of(self.record.folder.root / section / file) != stamp:  # it was deleted or edited
                self._outdate(section, range(self._last_page(section) + 1) if file == PAGES else [file])
        due = []
        for section, file in ledger.rows("SELECT section, file FROM outdated_files WHERE file != ?", _DEPARTURES):
            is_prompt = at_once or self._last_page(section) < _SMALL_PAGES or file not in (*_TABLES, _PROJECT)
            has_rested = time.monotonic() - self._written.get((section, file), self._started) >= BATCH_S
            if (is_prompt or has_rested) and (with_projects or file != _PROJECT):
                due.append((section, file if file in (*_TABLES, _PROJECT) else WORKLIST))
        return list(dict.fromkeys(due))

    def write(self, files: Iterable[tuple[str, str]]) -> OSError | None:
        """Write these listings. Withdraw any that cannot be written, and return why."""
        failure = None
        for section, file in files:
            try:
                self._write_worklist(section) if file == WORKLIST else self._write_whole_list(section, file)
            except OSError as error:
                failure = error
                withdraw(self.record.folder.root / section / file)
        return failure

    def start_again(self) -> None:
        """Mark every case and listing as changed, as after an upgrade or new settings."""
        self.record.ledger.rows("UPDATE cases SET changes_at = 0")
        self.record.ledger.rows("INSERT OR IGNORE INTO outdated_files SELECT DISTINCT section, page FROM drawn_cases")
        for folder in self.record.folder.sections():
            self._outdate(self.record.folder.relative(folder).strip("."), [WORKLIST, *_TABLES, _PROJECT, _DEPARTURES])

    def _drawing(self, case: Case, slides: Sequence[Received], section: str) -> dict[str, object]:
        folders = {slide.folder: slide.folder.removeprefix(f"{section}/") for slide in slides if slide.folder}
        graded = [(folders[one.folder], one.result) for one in slides if one.folder and one.result]
        return {
            "slides": len(slides),
            "is_demonstration": any(slide.result.demonstration for slide in slides if slide.result),
            "summary": worklist.summary_json(case, slides),
            "details": worklist.details_json(case, slides, folders, self.web_url),
            "slide_rows": table.slide_rows(case, slides, folders),
            "part_rows": table.part_rows(case, slides),
            "images": ", ".join(self.project.image(*one) for one in graded if one[1].status == "graded"),
        }

    def _open_page(self, section: str) -> int:
        """Return the page for a new case. A case never changes its page, so full pages are seldom written again."""
        last, query = self._last_page(section), "SELECT total(slides) FROM drawn_cases WHERE section = ? AND page = ?"
        if self.record.ledger.column(query, section, last)[0] < PAGE_SLIDES:
            return last
        self._outdate(section, [last + 1 - FRONT_PAGES] if last + 1 >= FRONT_PAGES else [])  # it leaves index.html
        return last + 1

    def _last_page(self, section: str) -> int:
        return self.record.ledger.column("SELECT coalesce(max(page), 0) FROM drawn_cases WHERE section = ?", section)[0]

    def _write_worklist(self, section: str) -> None:
        rows, outdated = self.record.ledger.rows, self._outdated_in(section) - {*_TABLES, _PROJECT, _DEPARTURES}
        folder, older_pages = self.record.folder.root / section, max(0, self._last_page(section) + 1 - FRONT_PAGES)
        query = "SELECT id, summary, details FROM drawn_cases WHERE section = ? AND page BETWEEN ? AND ?"
        for page in (int(one) for one in outdated if one.isdecimal() and int(one) < older_pages):
            for name, content in worklist.page_files(page, rows(query, section, page, page)).items():
                write_if_changed(folder / PAGES / name, content)
        for file in (folder / PAGES).glob("*.js"):  # if cases have gone, some pages are in `index.html` again
            if (page_number := file.stem.partition("-")[0]).isdecimal() and int(page_number) >= older_pages:
                file.unlink()
        front = rows(query, section, older_pages, older_pages + FRONT_PAGES)
        demonstrations = rows("SELECT 1 FROM drawn_cases WHERE section = ? AND is_demonstration LIMIT 1", section)
        clear_drafts(folder)
        write_if_changed(folder / WORKLIST, worklist.index_html(front, older_pages, bool(demonstrations), self.publish))
        self._mark_written(section, outdated, stamped=[WORKLIST, PAGES])

    def _write_whole_list(self, section: str, file: str) -> None:
        column, folder = _TABLES[file][0] if file in _TABLES else "images", self.record.folder.root / section
        query = f"SELECT {column} FROM drawn_cases WHERE section = ? ORDER BY case_key"
        shares = self.record.ledger.column(query, section)
        if file in _TABLES:
            _set_aside_if_added_to(folder / file, _TABLES[file][1])
            write_if_changed(folder / file, table.table_csv(_TABLES[file][1], shares))
            self._mark_written(section, [file], stamped=[file])
        else:
            self.project.write(folder, ", ".join(filter(None, shares)), _DEPARTURES in self._outdated_in(section))
            self._mark_written(section, [_PROJECT, _DEPARTURES])

    def _outdate(self, section: str, files: Iterable[object]) -> None:
        for file in files:
            self.record.ledger.rows("INSERT OR IGNORE INTO outdated_files VALUES (?, ?)", section, str(file))

    def _outdated_in(self, section: str) -> set[str]:
        return set(self.record.ledger.column("SELECT file FROM outdated_files WHERE section = ?", section))

    def _mark_written(self, section: str, files: Iterable[str], stamped: Iterable[str] = ()) -> None:
        for file in files:
            self.record.ledger.rows("DELETE FROM outdated_files WHERE section = ? AND file = ?", section, file)
            self._written[section, file] = time.monotonic()
        for file in stamped:
            self.record.ledger.set(f"file {section}/{file}", stamp_of(self.record.folder.root / section / file))


def _set_aside_if_added_to(file: Path, columns: Sequence[str]) -> None:
    """Rename one of our tables if a person has added a column to it, so that their notes are not overwritten."""
    with suppress(FileNotFoundError), file.open(encoding="utf-8-sig", errors="replace") as lines:
        if {name.strip('"') for name in re.split("[,;\t]", lines.readline().rstrip("\n"))} - set(columns):
            kept = file.rename(file.with_stem(f"{file.stem}-edited-{digest(stamp_of(file))[:6]}"))
            log.warning("%s had been edited, and is kept as %s.", file, kept.name)
