"""The story of a slide: found, ready, admitted, graded, stored, published.

Each step is recorded after it is done, and can be done twice without harm, so the daemon may stop at any moment.
The log calls a slide by its number in the ledger or in OMERO, since names may identify patients.
"""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NoReturn

from yaaggs_omero.daemon.chores import Chore
from yaaggs_omero.daemon.job import Report
from yaaggs_omero.daemon.ledger import Entry, Ledger
from yaaggs_omero.daemon.protocols import Destination, Source
from yaaggs_omero.daemon.workers import Outcome, Workers, kind_and_place
from yaaggs_omero.errors import NotGradableError, Reason, UnavailableError, YaaggsError
from yaaggs_omero.export.folder import RESULT, TABLE, ResultsFolder
from yaaggs_omero.model.card import ModelCard
from yaaggs_omero.results import not_graded, read_result
from yaaggs_omero.slides.references import OmeroImage, Reference, Scan

PIXEL_SIZE_REASONS = (Reason.NO_PIXEL_SIZE, Reason.IMPLAUSIBLE_PIXEL_SIZE, Reason.TOO_LARGE)
POLLS_FOR_ONCE = 3
TABLE_EVERY_S = 60

_Found = list[tuple[Source, list[Scan]]]

log = logging.getLogger(__name__)


@dataclass
class Tally:
    """What this run has done. `waiting` counts the scans that were not ready at the last poll."""

    graded: int = 0
    not_graded: int = 0
    published: int = 0
    waiting: int = 0
    faults: int = 0

    @property
    def all_done(self) -> bool:
        return not (self.not_graded or self.faults)


@dataclass
class Daemon:
    sources: Sequence[Source]
    admit: Callable[[Reference], None]  # raises `NotGradableError` for a slide that we have no right to
    workers: Workers
    results: ResultsFolder
    destinations: Sequence[Destination]
    ledger: Ledger
    card: ModelCard
    given_mpp: float | None = None
    publish_demonstration: bool = False
    chores: Sequence[Chore] = ()

    tally: Tally = field(default_factory=Tally, init=False)
    _at_workers: dict[Scan, tuple[Source, Entry]] = field(default_factory=dict, init=False)
    _rights_checked: set[Reference] = field(default_factory=set, init=False)
    _set_aside: set[tuple[int, str]] = field(default_factory=set, init=False)
    _faults: set[str] = field(default_factory=set, init=False)
    _earlier_faults: set[str] = field(default_factory=set, init=False)
    _table_written: float = field(default_factory=time.monotonic, init=False)

    def run_forever(self, poll_s: float) -> NoReturn:
        while True:
            self.poll()
            time.sleep(poll_s)

    def run_once(self, settle_s: float) -> Tally:
        """Work off what is there, giving fresh copies a short while to settle."""
        self.poll()
        for _ in range(POLLS_FOR_ONCE - 1):
            if self.tally.waiting and settle_s:
                log.info("Waiting %g s for %d new or changing slides to settle.", settle_s, self.tally.waiting)
                time.sleep(settle_s)
                self.poll()
        return self.tally

    def poll(self) -> None:
        self.tally.waiting = 0
        self._earlier_faults, self._faults = self._faults, set()
        found = self._discover()
        for destination in self.destinations:
            self._publish(self._owed_to(destination, found), destination)
        with self._outlasting():  # without the results folder, grading any more would be in vain
            for scan, outcome in self.workers.grade(self._to_grade(found)):
                self._conclude(scan, outcome)
            self._write_table()
        for chore in self.chores:
            try:
                chore.do_if_due()
            except YaaggsError as error:
                log.warning("%s", error)
                self.tally.faults += 1
        if self._earlier_faults and not self._faults:
            log.info("Everything works again.")

    def plan(self) -> Iterator[str]:
        """What a poll would do, in words. It asks the sources and destinations, and changes nothing."""
        found = self._discover()
        for source, scans in found:
            with self._outlasting():
                for scan in filter(self._is_due, scans):
                    when = "" if source.is_ready(scan) else ", once its copy or import is over"
                    yield f"Would grade {scan.reference}{when}"
        for destination in self.destinations:
            with self._outlasting(YaaggsError):
                for entry in self._owed_to(destination, found):
                    if destination.accepts(entry.scan.reference):
                        yield f"Would publish {entry.scan.reference} to {destination.name}"

    def _discover(self) -> _Found:
        """Each slide once, under the first source that has it. A refused login is no outage, and ends the run."""
        found: _Found = []
        seen: set[Reference] = set()
        for source in self.sources:
            with self._outlasting():
                scans = {scan.reference: scan for scan in source.scans() if scan.reference not in seen}
                seen.update(scans)
                found.append((source, list(scans.values())))
        return found

    def _to_grade(self, found: _Found) -> Iterator[Scan]:
        """Lazy, so that each scan is looked at just before a worker takes it."""
        for source, scans in found:
            with self._outlasting():
                for scan in filter(self._is_due, scans):
                    if not source.is_ready(scan):
                        self.tally.waiting += 1
                    elif refusal := self._refusal(scan):
                        self._store(self.ledger.enter(scan), refusal)
                    else:
                        self._at_workers[scan] = source, self.ledger.enter(scan)
                        yield scan

    def _is_due(self, scan: Scan) -> bool:
        entry = self.ledger.find(scan)
        if entry is None or not entry.has_result or entry.scan.version != scan.version:
            return True
        if entry.reason in PIXEL_SIZE_REASONS:
            return entry.given_mpp != self.given_mpp
        if entry.reason == Reason.NO_PERMISSION and scan.reference not in self._rights_checked:
            return self._refusal(scan) is None
        return False

    def _refusal(self, scan: Scan) -> NotGradableError | None:
        try:
            self.admit(scan.reference)
        except NotGradableError as refusal:
            self._rights_checked.add(scan.reference)  # asked again at the next start, not at every poll
            return refusal
        return None

    def _conclude(self, scan: Scan, outcome: Outcome) -> None:
        source, entry = self._at_workers.pop(scan)
        if _has_changed(scan, source):
            self.tally.waiting += 1
            log.info("%s changed while it was being graded, so that counts for nothing.", _alias(entry))
        elif isinstance(outcome, UnavailableError):
            self._report(f"{_alias(entry)} must wait. {outcome}")
        else:
            self._store(entry, outcome)

    def _store(self, entry: Entry, verdict: Report | NotGradableError) -> None:
        if isinstance(verdict, NotGradableError):
            verdict = Report(not_graded(entry.scan, verdict, self.card.id, self.card.demonstration))
        result = verdict.result
        self.results.write(result, verdict.overview)
        self.ledger.record_result(entry, result, self.given_mpp)
        if result.status == "graded":
            self.tally.graded += 1
            log.info("%s graded: %s", _alias(entry), result.headline)
        else:
            self.tally.not_graded += 1
            log.warning("%s not graded (%s): %s", _alias(entry), result.reason, result.message)
        if result.reason == Reason.NO_PERMISSION:
            self._rights_checked.add(entry.scan.reference)
        else:
            for destination in self.destinations:
                self._set_aside.discard((entry.number, destination.name))
                self._publish([entry], destination)
        if time.monotonic() - self._table_written >= TABLE_EVERY_S:
            self._write_table()

    def _owed_to(self, destination: Destination, found: _Found) -> list[Entry]:
        """Nothing is owed for a slide that we have no right to, or that was deleted, changed or moved out of scope."""
        versions = {scan.reference: scan.version for _, scans in found for scan in scans}
        return [
            entry
            for entry in self.ledger.unpublished(destination.name)
            if entry.reason != Reason.NO_PERMISSION and versions.get(entry.scan.reference) == entry.scan.version
        ]

    def _publish(self, entries: list[Entry], destination: Destination) -> None:
        """An outage ends the list. Any other failure sets one result aside until the next start."""
        with self._outlasting(YaaggsError):
            for entry in entries:
                if (entry.number, destination.name) in self._set_aside or not destination.accepts(entry.scan.reference):
                    continue
                try:
                    self._publish_stored(entry, destination)
                except (UnavailableError, sqlite3.Error):
                    raise
                except Exception as error:  # even a bug, or one result could stop the daemon at every start
                    cause = error if isinstance(error, YaaggsError) else f"Unexpected {kind_and_place(error)}."
                    self._set_aside.add((entry.number, destination.name))
                    self.tally.faults += 1
                    log.warning("%s not published to %s. %s", _alias(entry), destination.name, cause)

    def _publish_stored(self, entry: Entry, destination: Destination) -> None:
        folder = self.results.folder_of(entry.scan)
        try:
            (folder / RESULT).stat()
        except FileNotFoundError:
            self.ledger.enter(entry.scan)
            log.info("%s has lost its result, and will be graded again.", _alias(entry))
            return
        except OSError as error:
            raise UnavailableError(f"The results folder cannot be read: {error.strerror}.") from error
        result = read_result(folder / RESULT)
        if result.demonstration and not self.publish_demonstration:
            raise YaaggsError("A demonstration model made its result. Remove that and restart to grade it again.")
        destination.publish(result, folder)
        self.ledger.record_publication([entry], destination.name)
        self.tally.published += 1
        log.info("%s published to %s.", _alias(entry), destination.name)

    def _write_table(self) -> None:
        """The table is a step in the ledger too, so that a stop just before it is made good by the next run."""
        if missing := self.ledger.unpublished(TABLE):
            self.results.write_table()
            self.ledger.record_publication(missing, TABLE)
        self._table_written = time.monotonic()

    @contextmanager
    def _outlasting(self, kind: type[YaaggsError] = UnavailableError) -> Iterator[None]:
        """Report a fault and go on. What was left undone is still due at the next poll."""
        try:
            yield
        except kind as error:
            self._report(str(error))

    def _report(self, fault: str) -> None:
        """Log a fault when it begins, not at every poll that it lasts."""
        if fault not in self._faults and fault not in self._earlier_faults:
            log.warning("%s", fault)
        self._faults.add(fault)
        self.tally.faults += 1


def _has_changed(scan: Scan, source: Source) -> bool:
    try:
        return not source.is_ready(scan)
    except UnavailableError:
        return False  # an outage must not cost a second grading


def _alias(entry: Entry) -> str:
    reference = entry.scan.reference
    return f"Image:{reference.image_id}" if isinstance(reference, OmeroImage) else f"Slide {entry.number}"
