"""Join tables to slides: a statement for each slide that a table or a report speaks of, and for each that none does."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, cast, get_args

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.labels import manifest
from yaaggs_omero.labels.facts import WHOLE_CASE, Finding, Findings, fitting_layout
from yaaggs_omero.labels.lab_tables import Rows, sorted_rows, tables_in_file
from yaaggs_omero.labels.matching import Names, SlideFinder
from yaaggs_omero.labels.readings import OUT_OF_SCOPE, UNLABELLED, Problem, Reading, ambiguous, conflict
from yaaggs_omero.labels.reports.diagnosis import Diagnoses, Diagnosis
from yaaggs_omero.labels.reports.report import LONGEST_REPORT
from yaaggs_omero.labels.settings import Field
from yaaggs_omero.labels.slide import LabelLevel
from yaaggs_omero.labels.slide_names import mentions_other_stain, parts_of_scan, plain_part
from yaaggs_omero.labels.statements import NO_SCAN, Origin, Statement
from yaaggs_omero.labels.tables import Table, lacks_columns
from yaaggs_omero.labels.vocabulary import Vocabulary
from yaaggs_omero.references import Reference, Scan, case_key

log = logging.getLogger(__name__)


class Placed(NamedTuple):
    """A scan in its case."""

    scan: Scan
    part: str
    patient: str


def harvest_tables(
    files: Sequence[Path],
    vocabulary: Vocabulary,
    known: Sequence[Statement],
    recorded: Sequence[Scan],
    host: str | None,
) -> Iterator[tuple[Path, list[Statement]]]:
    """Yield each file with its statements. `known` are those of other sources, and `recorded` are further scans.

    Tables of slides are read first, since one of them may say which slides belong to the reports in another.
    """
    slides, others = vocabulary.settings.slides, Names([*(one.scan for one in known), *recorded])
    tables = {file: tables_in_file(file, vocabulary) for file in files}
    _require_findings(tables, vocabulary, has_others=bool(known))
    finders = {
        folder: SlideFinder(folder, slides is not None, others, host)
        for folder in {slides or one.parent for one in files}
    }
    said, reports = list(known), []
    for file, table in ((file, table) for file, own in tables.items() for table in own):
        finder = finders[slides or file.parent]
        of_slides, of_cases = sorted_rows(table, vocabulary)
        found = list(_of_slides(table, of_slides, finder, file.name))
        found += [
            _unmatched(Origin("table", f"{table.name}, line {line}"), "its row names no slide or case")
            for line in table.nameless
        ]
        yield file, found
        said += found
        reports += [(file, finder, of_cases)] if of_cases else []
    for file, finder, of_cases in reports:
        found = _of_reports(of_cases, finder, said, file.name)
        yield file, found
        said += found
    searched = {finder: file for file, finder, _ in reports} or (
        {finders[slides]: files[0]} if slides and files else {}
    )
    for finder, file in searched.items():
        why = "no report of its case was found" if reports else "no table names it"
        yield file, list(_of_unnamed([*finder.every_scan(), *recorded], said, why, vocabulary))


def _require_findings(tables: dict[Path, list[Table]], vocabulary: Vocabulary, has_others: bool) -> None:
    """Refuse faulty tables, and files that give neither a finding nor the case of a slide that has one elsewhere."""
    every = [table for own in tables.values() for table in own]
    lacking = set(vocabulary.columns).difference(*(table.columns.places for table in every))
    has_findings = has_others or any(table.has_findings for table in every)
    for file, own in tables.items():
        places_slides = any(table.columns.places.keys() & {Field.CASE, Field.PART, Field.PATIENT} for table in own)
        if lacking or not (any(table.has_findings for table in own) or (has_findings and places_slides)):
            raise lacks_columns(file.name, [table.columns for table in own], vocabulary)
        for table in own:
            table.require_sound()


def _of_slides(
    table: Table, slides: Sequence[tuple[Rows, bool]], finder: SlideFinder, file_name: str
) -> Iterator[Statement]:
    if manifest.is_ours(table.columns.keys):
        yield from _in_manifest(table, finder, file_name)
        return
    drafts = _Drafts([rows for rows, is_said in slides if is_said])
    for rows, is_said in slides:
        origin = _origin(rows, file_name)
        said = statement_of(rows, *finder.find(rows.text(Field.SLIDE), origin.place), origin, is_said)
        yield drafts.heeded(said, rows) if is_said else said


def statement_of(rows: Rows, scan: Scan, reachable: bool, origin: Origin, is_said: bool = True) -> Statement:
    """Return the statement in a slide's rows. Without `is_said`, it only puts the slide into its case."""
    said = rows.of_slide() if is_said else Diagnosis(UNLABELLED)
    case, patient, part, site, split = map(rows.text, (Field.CASE, Field.PATIENT, Field.PART, Field.SITE, Field.SPLIT))
    label = scan, reachable, origin, said.reading, said.words
    return Statement(*label, patient, case, part, site=site, split=split, accession=case, clauses=said.wordings)


def _in_manifest(table: Table, finder: SlideFinder, file_name: str) -> Iterator[Statement]:
    for line, cells in table.rows:
        stored = manifest.stored_cells(table.columns.keys, cells, table.name)
        scan, reachable = finder.find(stored["slide"], f"{table.name}, line {line}")
        scan, origin = replace(scan, name=stored["name"] or scan.name), manifest.stored_origin(stored, file_name)
        statement = table.columns.statement(scan, reachable, origin, [stored[key] for key in table.columns.keys])
        level = cast(LabelLevel, stored["label_level"]) if stored["label_level"] in get_args(LabelLevel) else "slide"
        if statement.case != stored["accession"]:  # then `case_id` is the patient
            statement = replace(statement, patient=statement.case, case="")
        yield replace(
            statement, written=stored["written"] or statement.written, accession=stored["accession"], level=level
        )


def _of_reports(
    reports: Sequence[Rows], finder: SlideFinder, said: Sequence[Statement], file_name: str
) -> list[Statement]:
    table, vocabulary = reports[0].table, reports[0].vocabulary
    scans = finder.every_scan()
    cases = cases_of_scans(scans, said, vocabulary)
    if not cases and vocabulary.settings.case_pattern is None:
        raise YaaggsError(
            f"{table.name} has no slide column, so its rows are cases. Say how a slide's name gives its case and part "
            "with --case-pattern, give a second table with the columns Slide and Case, or name the slide column with "
            "--column slide=NAME."
        )
    statements = list(statements_of_reports(reports, cases, lambda _, rows: _origin(rows, file_name)))
    if all(one.scan == NO_SCAN for one in statements):
        log.warning("No slide has a case that is in %s. Check --slides and --case-pattern.", table.name)
    # Another source says whether its own slides can be reached.
    files = {scan for scan in scans if scan not in finder.others.scans}
    return [one if one.scan in files else replace(one, reachable=False) for one in statements]


def cases_of_scans(scans: Iterable[Scan], said: Iterable[Statement], vocabulary: Vocabulary) -> dict[str, list[Placed]]:
    """Return the scans of each case, by its key. A column or a key outranks a scan's name, its folder and its tags."""
    given: dict[Reference, list[Statement]] = defaultdict(list)
    for one in said:
        if one.level == "slide" and one.scan != NO_SCAN and (one.accession or one.part or one.patient):
            given[one.scan.reference].append(one)
    cases: dict[str, dict[Reference, Placed]] = defaultdict(dict)
    for scan in dict.fromkeys([*scans, *(own[0].scan for own in given.values())]):
        name, own = parts_of_scan(scan, vocabulary.settings.case_pattern), given.get(scan.reference, ())
        parts = {plain_part(one.part) for one in own if one.part} or {name.part}
        patient = next((one.patient for one in own if one.patient), name.patient)
        part = min(parts) if len(parts) == 1 else ""
        for case in {case_key(one.accession) for one in own if one.accession} or {case_key(name.case)} - {""}:
            if (
                part or scan.reference not in cases[case]
            ):  # if a slide has several names, prefer one that gives its part
                cases[case][scan.reference] = Placed(scan, part, patient)
    return {case: list(placed.values()) for case, placed in cases.items()}


def statements_of_reports(
    reports: Sequence[Rows], cases: dict[str, list[Placed]], origin_of: Callable[[Scan, Rows], Origin]
) -> Iterator[Statement]:
    """Yield a statement for each scan of a reported case, and one about `NO_SCAN` for each report or part with none."""
    drafts, sharing = _Drafts(reports), defaultdict(list)
    for rows in reports:
        if rows.length > LONGEST_REPORT:
            raise YaaggsError(
                f"{rows.table.name}, line {rows.rows[0][0]}: the report of {rows.case[:40]} has {rows.length:,} "
                f"characters, and the limit is {LONGEST_REPORT:,}. Shorten it, or remove that row."
            )
        sharing[case_key(rows.case)].append(rows)
    for key, own in sharing.items():
        for rows in own:
            placed = [
                one
                for one in cases.get(key, ())
                if len(own) == 1 or one.patient.casefold() in ("", rows.patient.casefold())
            ]
            unsure = {one.scan for one in placed if len(own) > 1 and not one.patient}
            for said in _of_report(rows, placed, origin_of):
                if said.scan in unsure:
                    said = replace(said, reading=conflict("two patients have its case's number"), patient="")
                yield drafts.heeded(said, rows)


def _of_report(rows: Rows, placed: Sequence[Placed], origin_of: Callable[[Scan, Rows], Origin]) -> Iterator[Statement]:
    slide_parts = {one.part for one in placed}
    layout: Diagnoses = fitting_layout(rows.of_case() or [{}], slide_parts)
    parts = {part: one.finding for part, one in layout.items()}
    findings = Findings(parts, parts.pop(WHOLE_CASE, None), any(slide_parts))
    case, patient, site, split = rows.case, *map(rows.text, (Field.PATIENT, Field.SITE, Field.SPLIT))

    def statement(
        scan: Scan, part: str, level: LabelLevel, finding: Finding, reading: Reading | None = None
    ) -> Statement:
        read_from = [one for own, one in layout.items() if level == "case" or own == part]
        clauses = tuple(clause for one in read_from for clause in one.wordings)
        return Statement(
            scan,
            True,
            origin_of(scan, rows),
            reading or finding.reading,
            finding.words,
            patient,
            case,
            part,
            site=site,
            split=split,
            accession=case,
            level=level if layout else "slide",
            clauses=clauses,
            said=finding.reading,
        )

    # A slide whose name gives no part may hold any part's cancer, so cancers then label the case, not the part.
    has_strays = any(not one.part and not mentions_other_stain(one.scan.name) for one in placed)
    for scan, part, _ in placed:
        level, finding = findings.for_slide(part)
        if has_strays and finding.reading.is_cancer:
            level, finding = "case", findings.whole
        yield statement(scan, part, level, finding, OUT_OF_SCOPE if mentions_other_stain(scan.name) else None)
    if not placed:
        yield statement(NO_SCAN, "", "case", findings.whole, _no_slide("no slide of its case was found"))
    for part in sorted(parts.keys() - slide_parts) if any(slide_parts) else ():
        reading = _no_slide("no slide of this part was found") if parts[part].is_prostate else _OTHER_ORGAN
        yield statement(NO_SCAN, part, "part", parts[part], reading)


_OTHER_ORGAN = Reading(problem=Problem.OUT_OF_SCOPE, why="this part is not from the prostate, and has no slide")


def _of_unnamed(
    scans: Iterable[Scan], said: Iterable[Statement], why: str, vocabulary: Vocabulary
) -> Iterator[Statement]:
    named = {one.scan.reference for one in said}
    for scan in scans:
        file = scan.reference
        if file not in named and not (
            isinstance(file, Path) and Path(os.path.realpath(file.parent), file.name) in named
        ):
            has_no_case = "report" in why and not parts_of_scan(scan, vocabulary.settings.case_pattern).case
            reading = replace(UNLABELLED, why="its case is not known" if has_no_case else why)
            yield Statement(scan, isinstance(file, Path), Origin("table", ""), reading)


def _origin(rows: Rows, file_name: str) -> Origin:
    return Origin("table", f"{rows.table.name}, line {rows.rows[0][0]}", rows.text(Field.AUTHOR), file_name=file_name)


def _no_slide(why: str) -> Reading:
    return Reading(problem=Problem.NO_SLIDE, why=why)


def _unmatched(origin: Origin, why: str) -> Statement:
    return Statement(NO_SCAN, False, origin, _no_slide(why))


class _Drafts:
    """Takes the labels from rows that are not final.

    If no row of a table has a status that we know to be final, the column may be about something else. Then only the
    rows that call themselves drafts lose their labels, unless reports have several statuses that we do not know.
    """

    def __init__(self, every: Sequence[Rows]) -> None:
        self._is_used = bool(every) and bool(every[0].table.columns.places.keys() & {Field.STATUS, Field.SIGNED_OUT})
        self._is_strict = self._is_used and any(rows.sign_out()["is_final"] for rows in every)
        if self._is_used and not self._is_strict:
            message = (
                "%s: no row is final by its status or date. If some are, add the lab's word to labels.final_statuses."
            )
            log.warning(message, every[0].table.name)
            unknown = {rows.sign_out()["status"].casefold() for rows in every} - {""}
            self._is_strict = len(unknown) > 1 and Field.REPORT in every[0].table.columns.places

    def heeded(self, said: Statement, rows: Rows) -> Statement:
        if not (self._is_used and said.reading.groups) or (sign_out := rows.sign_out())["is_final"]:
            return said
        if sign_out["status"] or not rows.text(Field.STATUS):
            why = "its status is not in labels.final_statuses" if sign_out["status"] else "it is not signed out"
            return replace(said, reading=ambiguous(why)) if self._is_strict else said
        return replace(said, reading=ambiguous("the report is not final"))
