"""Keep the record up to date with what happens around it, and the listings with the record.

The daemon and every command go through the same steps, and so agree: `look`, then `take_in` any scans, then `write`.
"""

import json
import logging
import os
import re
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, get_args

from yaaggs_omero import __version__
from yaaggs_omero.cache import digest
from yaaggs_omero.cases import facts
from yaaggs_omero.cases.assembly import Circumstances
from yaaggs_omero.cases.case import Case
from yaaggs_omero.cases.discordances import discordances_of
from yaaggs_omero.cases.filing import keys_of_rows_for
from yaaggs_omero.cases.scans import ScanState
from yaaggs_omero.daemon.protocols import Destination, Viewers
from yaaggs_omero.daemon.watched_tables import WatchedTables
from yaaggs_omero.export import worklist
from yaaggs_omero.labels.scope import ScopeRules
from yaaggs_omero.labels.settings import LabelSettings
from yaaggs_omero.labels.slide_names import parts_of_scan
from yaaggs_omero.labels.verdicts import arrival_of
from yaaggs_omero.record import arrivals, audit, outcomes, verdicts
from yaaggs_omero.record.listings import Listings
from yaaggs_omero.record.record import Record
from yaaggs_omero.record.results_folder import Publish
from yaaggs_omero.references import OmeroImage, Scan
from yaaggs_omero.storage import settled_stamp_of, write_whole

AUDITED_AT_ONCE = 1000  # a poll checks only this many of the newest results, whatever the archive's size
_CASES_AT_ONCE = 2000  # in one transaction, for which other processes wait
_STRICTNESS = get_args(Publish).index

log = logging.getLogger(__name__)


class Arrivals(NamedTuple):
    """The news from one source, or from `grade`."""

    sightings: Sequence[tuple[facts.Seen, facts.Described]]
    gone: Sequence[int] = ()


class _VerdictFiles:
    """Finds the verdict files that the record lacks. Reuse one, since it lists only the folders that have changed."""

    def __init__(self) -> None:
        self._listed: dict[Path, tuple[str | None, set[str]]] = {}  # each folder's stamp and names

    def unrecorded(self, record: Record, folders: Iterable[Path]) -> list[Path]:
        """Return the files that are new or could not be read before, in the order in which they reached us."""
        judged = (one for scan in record.scans("has_unreadable_verdict") for one in scan.judged.values())
        files = {Path(one.file) for one in judged if not one.verdict}
        for folder in folders:
            stamp, known = self._listed.get(folder, (None, set()))
            if (now := settled_stamp_of(folder)) is None or now != stamp:
                with suppress(OSError):  # it is not there yet, or is tried again at the next poll
                    names = {name for name in os.listdir(folder) if re.fullmatch(r"[^.].*\.json", name)}  # noqa: PTH208
                    files |= {folder / name for name in names - known if not record.scans_under(f"verdict {name}")}
                    self._listed[folder] = now, names
        return sorted(files, key=arrival_of)


@dataclass
class Bookkeeper:
    record: Record
    labels: LabelSettings
    scope: ScopeRules
    viewers: Viewers
    listings: Listings
    asked_to_publish: Publish | None = None  # by a configuration, in so many words
    settings: dict[str, Any] | None = None  # for the folder to remember, if this process is the one that decides them
    publish: Publish = field(default="never", init=False)
    _verdict_files: _VerdictFiles = field(default_factory=_VerdictFiles, init=False)
    _unplaced: list[Path] = field(default_factory=list, init=False)  # verdicts on scans that we do not know
    _looked_at: str | None = field(default=None, init=False)  # the ledger's build, after a look that did not fail

    def __post_init__(self) -> None:
        self.tables = WatchedTables(self.labels, self.scope, self.viewers)
        about_cases = self.labels.model_dump_json(include={"case_pattern", "case_from_dataset", "keys"})
        self.rules_of_names = digest(__version__, about_cases, self.scope)

    @property
    def hides(self) -> bool:
        """Whether a new answer is stored hidden. `write` reveals it as soon as the setting `publish` allows."""
        return self.publish != "always"

    @property
    def rules(self) -> Circumstances:
        """All that a case depends on now, beside its facts."""
        is_behind = self.record.folder.behind_file.exists()
        return Circumstances(time.time(), self.labels.case_quiet_s, self.record.tables_match(), is_behind)

    def look(self, at_everything: bool = False, with_tables: bool = True) -> None:
        """Record changed results, verdicts and tables. Raise `UnavailableError` while the results folder is away."""
        record = self.record
        record.catch_up()
        is_a_start, self._looked_at = self._looked_at != record.build, None
        self._follow_settings()
        if is_a_start or at_everything:
            self._verdict_files, self._unplaced = _VerdictFiles(), []
            self.describe_again(audit.adopt_unknown_folders(record))
        is_new_here = record.ledger.get("folder") != str(record.folder.root.resolve())
        audit.audit(record, -1 if at_everything or is_new_here or record.is_read_only else AUDITED_AT_ONCE)
        record.ledger.set("folder", str(record.folder.root.resolve()))
        if (self.settings or record.is_read_only) and record.ledger.get("rules") != self.rules_of_names:
            self.describe_again(list(record.scans("reference NOT LIKE 'omero://%'")))
            record.ledger.set("rules", self.rules_of_names)
        self._take_in_verdicts(self._verdict_files.unrecorded(record, self.viewers.verdict_folders()))
        self.tables.read(record)
        self._looked_at = record.build
        if with_tables:
            self.take_in([])

    def arrivals(self, scans: Sequence[Scan], source: str | None = None, is_whole: bool = False) -> Arrivals:
        """Return what is news in a source's list of scans, without recording it. A whole list also shows what went."""
        sightings = arrivals.sightings_of(self.record, scans, source)
        by_slide = {str(scan.reference): scan for scan in scans}
        descriptions = self._describe([by_slide[seen.slide] for seen in sightings])
        pairs = zip(sightings, descriptions, strict=True)
        # A file that we pass over matters only to its case.
        news = [
            (seen, said)
            for seen, said in pairs
            if not seen.passed_over or said.accession or self.record.scan_at(seen.slide)
        ]
        query = "SELECT number, reference FROM slides WHERE source = ?"
        known = self.record.ledger.rows(query, source) if is_whole else []
        return Arrivals(news, [number for number, slide in known if slide not in by_slide])

    def take_in(self, news: Sequence[Arrivals]) -> list[ScanState]:
        """Record the tables' new rows and these arrivals, and return the scans that are new or have changed.

        All of it is one transaction, so that the worklist never shows a case without a slide that we know it to have.
        """
        record, sightings = self.record, [pair for some in news for pair in some.sightings]
        received: list[ScanState] = []
        if sightings or any(some.gone for some in news) or self.tables.have_news(record):
            with record.writing():
                rows = self.tables.record_news(record, [seen for seen, _ in sightings])
                gone = filter(None, (record.scan(number) for some in news for number in some.gone))
                record.add(*(facts.Gone(scan=scan.number) for scan in gone if not scan.gone))
                received += filter(None, (arrivals.receive(record, *pair) for pair in sightings))
                self.file_again(record.scans_named_by(rows))
                self._record_words(received)
                unplaced, self._unplaced = self._unplaced, []
                self._take_in_verdicts(unplaced)
        if news and not record.is_read_only:
            record.folder.behind_file.unlink(missing_ok=True)
        return received

    def describe_again(self, scans: Sequence[ScanState]) -> None:
        """Update these scans' cases and scope, since people correct case numbers and tags after a scan arrives."""
        described = zip(scans, self._describe([one.scan for one in scans]), strict=True)
        news = [
            new
            for one, said in described
            for new in arrivals.description_of(one, said.model_copy(update={"scan": one.number}))
        ]
        if news:
            with self.record.writing():
                self.record.add(*news)
                self.file_again(filter(None, (self.record.scan(fact.scan) for fact in news)))

    def file_again(self, scans: Iterable[ScanState]) -> None:
        scans = list(scans)
        arrivals.file_again(self.record, scans)
        self._record_words(scans)

    def write(self, with_projects: bool = True, at_once: bool = False) -> None:
        """Reveal the hidden answers that may now be shown, and update the stored results and the listings."""
        record, listings, failure = self.record, self.listings, None
        record.catch_up()
        given = Circumstances(time.time(), self.labels.case_quiet_s)
        style = digest(__version__, worklist.style(), listings.web_url, self.publish, float(given.quiet_s))
        if record.ledger.get("style") != style or given.now < float(record.ledger.get("drawn") or 0) - 60:
            with record.writing():  # the settings have changed, or the clock has been set back
                listings.start_again()
                record.ledger.set("style", style)
                record.ledger.set("drawn", None)
        query = f"SELECT case_key FROM cases WHERE changes_at <= ? ORDER BY changes_at LIMIT {_CASES_AT_ONCE}"
        is_done = False
        while not is_done and (record.ledger.rows(query, given.now) or listings.outdated_files(with_projects, at_once)):
            with record.writing():
                for key in (keys := record.ledger.column(query, given.now)):
                    self._conclude(key, given)
                record.ledger.set("drawn", str(given.now))
                if is_done := len(keys) < _CASES_AT_ONCE:
                    failure = listings.write(listings.outdated_files(with_projects, at_once))
        if failure:
            with record.folder.reaching():
                raise failure

    def erase_forgotten(self, destinations: Sequence[Destination]) -> None:
        """Remove all that we hold of what has been forgotten, which a restored backup can bring back.

        The journal goes last, so work that was interrupted is finished by repeating it.
        """
        record, forgotten = self.record, self.record.forgotten
        if record.is_read_only or not forgotten.size or record.ledger.get("erased") == str(forgotten.size):
            return
        with record.folder.reaching():
            forgotten.add()
        scans = [one for one in record.scans() if forgotten.has_recorded(one)]
        is_whole = True
        for scan in list(scans):
            slide = scan.scan.reference
            if (
                isinstance(slide, OmeroImage)
                and scan.published
                and not any(one.place_of(slide) for one in destinations)
            ):
                scans.remove(scan)  # it must wait for a process that has the login
                is_whole = False
            for place, destination in product(record.places_of(scan) if scan.model else (), destinations):
                if destination.place_of(place.reference):
                    destination.retract(place.reference)
        with record.writing():
            record.add(*(facts.Retracted(scan=scan.number) for scan in scans))
            for folder in (folder for scan in scans for folder in record.folders_of(scan)):
                record.folder.remove(folder)
            self.listings.start_again()
        self.write(at_once=True)
        record.erase({scan.number for scan in scans})
        record.ledger.set("erased", str(forgotten.size) if is_whole else None)

    def _follow_settings(self) -> None:
        """Find out when answers may be shown. Only a configuration that says so changes what the folder remembers."""
        record, asked = self.record, self.asked_to_publish
        said: list[Any] = [one for one in (record.folder.publish_setting(), record.ledger.get("publish")) if one]
        stored: Publish = max(said or ["never"], key=_STRICTNESS)
        publish = asked if asked and self.settings else max(stored, asked or stored, key=_STRICTNESS)
        if publish == "never" and not asked and record.ledger.get("publish") != publish and not record.is_read_only:
            log.warning("The results folder keeps its answers hidden. To show them, set publish in the configuration.")
        self.publish = self.listings.publish = publish
        if self.settings and not record.is_read_only:
            settings = self.settings | {"rules": self.settings["rules"] | {"publish": publish}}
            content, file = json.dumps(settings, indent=1).encode(), record.folder.settings_file
            with record.folder.reaching():
                is_changed = not file.is_file() or file.read_bytes() != content
            if is_changed:
                with record.writing():  # if this fails, so will the next arrival, and the listings must be withdrawn
                    write_whole({file: content})
        record.ledger.set("publish", publish if self.settings else stored)

    def _take_in_verdicts(self, files: Iterable[Path]) -> None:
        record = self.record
        for file in files:
            verdict = verdicts.read(file)
            if verdicts.take_in(record, file, verdict, None if verdict else self.viewers.slide_of(file), is_copy=False):
                for scan in record.scans_under(f"verdict {file.name}"):  # before an amended report ends a discordance
                    self._record_settlements(record.cases(self.rules, [scan.case_key]))
            elif verdict:
                self._unplaced.append(file)
            elif file.exists() and not record.is_read_only:
                log.warning("The verdict %s cannot be read, and we cannot tell which slide it is about.", file)

    def _describe(self, scans: Sequence[Scan]) -> list[facts.Described]:
        """Return what each scan's name, folder or DICOM tags say, and for an image what OMERO says."""
        in_omero, descriptions = self.viewers.describe_images(scans), []
        for scan in scans:
            name, said = parts_of_scan(scan, self.labels.case_pattern), in_omero.get(scan.reference, facts.Described())
            is_admitted = self.scope.admits_name(scan.name)
            if scan.passed_over:  # it may have a draft's name, such as `.S1_A1.svs.part`
                plain, skipping = scan.name.lstrip(".~"), ScopeRules(skip_names=self.scope.skip_names)
                name = name if name.case else parts_of_scan(replace(scan, name=plain), self.labels.case_pattern)
                is_admitted |= self.scope.admits_name(plain.rpartition(".")[0]) and skipping.admits_name(scan.name)
            descriptions.append(
                facts.Described(
                    accession=said.accession or name.case,
                    patient=said.patient or name.patient,
                    part=said.part or name.part,
                    block=name.block,
                    first_name=name.first_name if name.rescan else "",
                    in_scope=said.in_scope and is_admitted and not name.is_other_stain,
                )
            )
        return descriptions

    def _record_words(self, scans: Sequence[ScanState]) -> None:
        present = filter(None, (self.record.scan(one.number) for one in scans))
        for keys in {(one.case_key, *keys_of_rows_for(one)) for one in present if one.counts}:
            self.tables.record_words(self.record, keys)

    def _conclude(self, key: str, given: Circumstances) -> None:
        """Act on what the cases with this key now are, and draw them."""
        record, cases = self.record, list(self.record.cases(given, [key]))
        self._record_settlements(cases)
        released = {facts.key_of_patient(case.patient or "") for case in cases if case.is_signed_out}
        for scan in record.scans_in(key):
            is_signed_out = facts.key_of_patient(scan.filed.patient) in released or (len(cases) == 1 and released)
            if scan.is_hidden and (self.publish == "always" or (self.publish == "after_sign_out" and is_signed_out)):
                record.add(facts.Shown(scan=scan.number))
            outcomes.refile(record, scan.number)
            outcomes.restate(record, scan.number)
        self.listings.draw(key, list(record.cases(replace(given, as_published=True), [key])))
        record.ledger.rows("DELETE FROM cases WHERE case_key = ?", key)
        if record.scans_in(key):
            record.ledger.put(
                "cases",
                case_key=key,
                changes_at=min(filter(None, (case.changes_at for case in cases)), default=None),
                stuck=" ".join(reason for case in cases for reason in case.stuck),
                awaits_report=sum(not (case.is_signed_out or any(s.diagnoses for s in case.slides)) for case in cases),
            )

    def _record_settlements(self, cases: Iterable[Case]) -> None:
        """Add each discordance that verdicts have settled to the history, where it outlasts an amended report."""
        for case in (case for case in list(cases) if any(slide.verdicts for slide in case.slides)):
            for one in (one for one in discordances_of(case) if one.settled and one.between != "verdict_and_model"):
                slide, verdict = next((slide, slide.verdict) for slide in one.slides if slide.verdict)
                if all(getattr(fact, "words", "") != one.sentence for fact in self.record.facts_of(slide.number)):
                    self.record.add(
                        facts.Noted(scan=slide.number, event="settled", by=verdict.reviewer, words=one.sentence)
                    )
