"""Collecting labels from OMERO, QuPath projects and tables into the rows of a manifest."""

import logging
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from yaaggs_omero.app.config import Config, load_config, overridden
from yaaggs_omero.app.opening import server_for
from yaaggs_omero.app.records import forgotten_by_this_user, reading
from yaaggs_omero.app.sources import Sources
from yaaggs_omero.cases.case import Case
from yaaggs_omero.cases.scans import ScanState
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.export.label_check import label_check_html
from yaaggs_omero.labels import summary
from yaaggs_omero.labels.combining import combine, unmatched_rows
from yaaggs_omero.labels.manifest import (
    Cells,
    Row,
    check_page_file,
    read_previous,
    wordings_file,
    write_manifest,
    write_wordings,
)
from yaaggs_omero.labels.scope import ScopeRules
from yaaggs_omero.labels.settings import Field, LabelSettings
from yaaggs_omero.labels.splits import assign_splits
from yaaggs_omero.labels.statements import NO_SCAN, Statement, without_verdict
from yaaggs_omero.labels.summary import Harvest
from yaaggs_omero.labels.table_statements import harvest_tables
from yaaggs_omero.labels.timing import LabelTiming
from yaaggs_omero.labels.vocabulary import Vocabulary
from yaaggs_omero.plurals import counted
from yaaggs_omero.qupath.harvest import harvest_qupath
from yaaggs_omero.qupath.results_project import ready_projects
from yaaggs_omero.qupath.settings import QuPathSettings
from yaaggs_omero.record.forgotten import Forgotten
from yaaggs_omero.record.results_folder import ResultsFolder
from yaaggs_omero.references import OmeroImage, Reference, Scan
from yaaggs_omero.storage import write_if_changed

if TYPE_CHECKING:
    from yaaggs_omero.omero.session import Server

History = tuple[LabelTiming, list[Forgotten]]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Harvester:
    settings: LabelSettings
    columns: Mapping[Field, str]  # those that the user named
    omero: Sequence[str]
    qupath: Sequence[QuPathSettings]
    server: "Server | None"
    results: Path | None = None  # a results folder, whose own QuPath projects hold verdicts
    config: Config = field(default_factory=Config)  # for its scope rules and its results folder
    recorded: Sequence[Scan] = ()  # slides that tables may name, wherever they are now
    takes_verdicts: bool = True
    history: History | None = None  # of the results folder, if the caller has read that already

    def rows(self, invent_splits: bool = True) -> list[Row]:
        """Return a row for each slide. Without `invent_splits`, none gets a split unless splits are already in use."""
        return self.harvest(invent_splits).rows

    def harvest(self, invent_splits: bool = True) -> Harvest:
        """Return the rows of the slides, and those of the reports and parts that have no slide."""
        return self._harvest(self._previous(), invent_splits)

    def write(self, manifest: Path) -> tuple[Harvest, int]:
        """Bring a manifest and the files beside it up to date. Also return how many labels are new or changed."""
        previous = read_previous(manifest)
        found = self._harvest(previous or self._previous(), invent_splits=True)
        write_manifest(manifest, [*found.rows, *found.unmatched])
        write_wordings(manifest, found.wordings, found.answers)
        write_if_changed(check_page_file(manifest), label_check_html(found, wordings_file(manifest).name))
        if self.config.out and os.access((folder := ResultsFolder(self.config.out)).record, os.W_OK):
            folder.remember_manifest(manifest)
        known = {(stored["slide"], stored["written"]) for stored in previous if stored["cancer"]}
        return found, sum(not row.reading.problem and (row.slide, row.written) not in known for row in found.rows)

    def _previous(self) -> list[Cells]:
        return read_previous(self.settings.manifest) if self.settings.manifest else []

    def _harvest(self, previous: Sequence[Cells], invent_splits: bool) -> Harvest:
        timing, forgotten = self.history or _read_history(self.config)
        vocabulary = Vocabulary(self.settings, self.columns)  # made afresh, since the answers to wordings may be new
        statements = [timing.judged(one) for one in self._statements(timing, vocabulary)]
        statements = [one if self.takes_verdicts else without_verdict(one) for one in statements]
        kept_out = self._out_of_scope({statement.scan for statement in statements} - {NO_SCAN}, vocabulary)
        rows = combine(statements, self.settings, previous, lambda scan: scan.reference not in kept_out)
        rows = _without_forgotten(rows, forgotten)
        if invent_splits or previous or self.settings.test_site or any(row.split for row in rows):
            assign_splits(rows, previous, self.settings.seed, self.settings.test_site)
        self._reach_in_omero(rows)
        return Harvest(rows, _without_forgotten(unmatched_rows(statements), forgotten), vocabulary.answers)

    def _statements(self, timing: LabelTiming, vocabulary: Vocabulary) -> list[Statement]:
        statements = []
        if self.omero and self.server:
            from yaaggs_omero.omero.harvest import harvest_omero

            statements += harvest_omero(self.server, self.omero, vocabulary, with_unmatched=True, shown=timing.shown)
        for project in (*self.qupath, *(ready_projects(self.results) if self.results else ())):
            statements += harvest_qupath(project, vocabulary)
        host = self.server.settings.server if self.server else None
        known = [one for one in statements if one.scan != NO_SCAN]
        for table, found in harvest_tables(self.settings.tables, vocabulary, known, self.recorded, host):
            statements += timing.dated(found, table)
        return statements

    def _out_of_scope(self, scans: Collection[Scan], vocabulary: Vocabulary) -> set[Reference]:
        scope = self.config.scope
        if scope == ScopeRules():
            return set()
        named = [scan for scan in scans if not re.fullmatch(r"(?i)image:\d+", scan.name)]  # an id is no name
        admitted = {scan.reference for scan in named if scope.admits_name(scan.name)}
        kept_out = {scan.reference for scan in named} - admitted
        if self.server and scope != ScopeRules(names=scope.names, skip_names=scope.skip_names):
            from yaaggs_omero.omero.harvest import surroundings_of

            host = self.server.settings.server
            images = [one for one in scans if isinstance(one.reference, OmeroImage) and one.reference.server == host]
            around = surroundings_of(self.server, images, vocabulary)
            kept_out |= {one.scan.reference for one in around if not scope.admits_notes(one.tags, one.pairs)}
        return kept_out

    def _reach_in_omero(self, rows: Sequence[Row]) -> None:
        """Ask OMERO about the images that only a table or a QuPath project names, and mark those that we can see."""
        unsure = {
            image.image_id: row
            for row in rows
            if isinstance(image := row.scan.reference, OmeroImage)
            and not row.reachable
            and self.server
            and image.server == self.server.settings.server
        }
        if unsure and self.server:
            from yaaggs_omero.omero.discovery import find_scans

            found = {scan.reference: scan for scan in find_scans(self.server, list(unsure))}
            for row in unsure.values():
                row.scan, row.reachable = found.get(row.scan.reference, row.scan), row.scan.reference in found


def history_of(cases: Iterable[Case], scans: Iterable[ScanState], forgotten: Forgotten) -> History:
    """Return what a record knows of when labels were made, and the lists of what must not be harvested."""
    slides = (slide for case in cases for slide in case.slides)
    blind = {(slide.slide, one.finding.groups) for slide in slides for one in slide.diagnoses if one.is_blind}
    shown = {scan.seen.slide: scan.shown for scan in scans if scan.shown}
    return LabelTiming(shown, blind), [forgotten_by_this_user(), forgotten]


def _read_history(config: Config) -> History:
    if config.out is None or not ((folder := ResultsFolder(config.out)).sections() or folder.record.is_dir()):
        return LabelTiming(), [forgotten_by_this_user()]
    with reading(config) as books:
        return history_of(books.record.cases(books.rules), books.record.scans(), books.record.forgotten)


def _without_forgotten(rows: Sequence[Row], forgotten: Sequence[Forgotten]) -> list[Row]:
    kept = [row for row in rows if not any(one.has_scan(row.scan, row.accession, row.case_id) for one in forgotten)]
    if len(kept) < len(rows):
        log.info(
            "Passing over %s of forgotten cases.",
            counted(len(rows) - len(kept), "slide" if rows[0].slide else "report"),
        )
    return kept


def configured_harvester(config: Config, server: "Server | None") -> Harvester:
    """Return a harvester for the configuration's OMERO scope, QuPath projects, tables and results folder."""
    targets = config.omero_targets
    if not (targets or config.qupath or config.labels.tables or config.out):
        raise YaaggsError("The configuration names no source of labels: no OMERO scope, QuPath project or table.")
    return Harvester(config.labels, {}, targets, config.qupath, server, config.out, config)


def sources_config(sources: Sources) -> Config:
    return load_config(sources.config_file) if sources.config_file else Config()


@contextmanager
def harvester_for(sources: Sources, seed: int | None = None, config: Config | None = None) -> Iterator[Harvester]:
    """Yield a harvester for the sources that the user typed or, if there are none, for the configuration's."""
    config = config or sources_config(sources)
    if sources.omero and config.omero is None:
        raise YaaggsError(f"{sources.config_file} has no [omero] table. Add one, with the host and user.")
    settings = overridden(
        config.labels,
        slides=sources.slides,
        prefer=sources.prefer or None,
        case_pattern=sources.case_pattern,
        case_from_dataset=sources.case_from_dataset or None,
        test_site=sources.test_site,
        wordings=sources.wordings,
        seed=seed,
    )
    columns = {Field(name): key for name, key in sources.columns.items()}
    with server_for(config.omero) as server:
        if sources.tables or sources.omero or sources.qupath:
            projects = [_project(path, sources, config) for path in sources.qupath]
            yield Harvester(
                overridden(settings, tables=sources.tables), columns, sources.omero, projects, server, config=config
            )
        else:
            yield replace(configured_harvester(config, server), settings=settings, columns=columns)


def labelled_rows(rows: Sequence[Row]) -> list[Row]:
    """Return the rows that have a usable label, after logging the counts and any warnings."""
    for line in (*summary.count_lines(rows), *summary.warnings(rows)):
        log.info("%s", line)
    labelled = [row for row in rows if not row.reading.problem]
    if not labelled:
        raise YaaggsError("No slide has a label that we understand. `harvest` lists each slide with the reason.")
    return labelled


def refresh_manifest(harvester: Harvester, manifest: Path) -> None:
    """Bring the daemon's manifest up to date. Errors may hold names, so the log gets a general one instead."""
    try:
        found, new = harvester.write(manifest)
    except (YaaggsError, OSError) as error:
        raise YaaggsError(
            f"The manifest was not refreshed. `yaaggs-omero harvest --config FILE --out {manifest}` says why."
        ) from error
    rows = found.rows
    total = sum(not row.reading.problem for row in rows)
    labels, left_out = counted(total, "label"), counted(len(rows) - total, "slide")
    log.info("The manifest has %s, %d of them new, and leaves out %s.", labels, new, left_out)


def _project(path: Path, sources: Sources, config: Config) -> QuPathSettings:
    """Return the settings of a project named on the command line, with any mappings that the configuration gives it."""
    typed = QuPathSettings(project=path).with_web_hosts(config.omero.web_hosts if config.omero else {})
    known = next((project for project in config.qupath if project.project_file == typed.project_file), typed)
    return overridden(
        known,
        path_map=known.path_map | sources.path_map,
        omero_web_hosts=known.omero_web_hosts | sources.omero_web_hosts,
    )
