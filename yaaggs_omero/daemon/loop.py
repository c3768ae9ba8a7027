"""The daemon's loop: find a slide, wait until it is ready, check our rights, grade it, store and publish the result.

Each step is recorded after it is done, and can be done twice without harm, so the daemon may stop at any moment.
"""

import logging
import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

from yaaggs_omero.cases import facts
from yaaggs_omero.cases.scans import ScanState
from yaaggs_omero.daemon.bookkeeper import Bookkeeper
from yaaggs_omero.daemon.faults import Faults
from yaaggs_omero.daemon.intake import Intake
from yaaggs_omero.daemon.job import Report, report_of
from yaaggs_omero.daemon.publisher import Publisher, is_shown_elsewhere
from yaaggs_omero.daemon.status import OUR_FAULT
from yaaggs_omero.daemon.workers import Failure, Workers
from yaaggs_omero.errors import NotGradableError, OurFaultError, Reason, UnavailableError, YaaggsError
from yaaggs_omero.model.card import ModelCard
from yaaggs_omero.record import audit, outcomes
from yaaggs_omero.references import Reference, Scan

PIXEL_SIZE_REASONS = (Reason.NO_PIXEL_SIZE, Reason.IMPLAUSIBLE_PIXEL_SIZE, Reason.TOO_LARGE)
MAYBE_PASSING = (Reason.CRASHED, Reason.TIMED_OUT, Reason.UNREADABLE)
MOST_TRIES = 3
LONGEST_WAIT_S = 2 * 24 * 3600  # how long a slide's pixels may be unavailable, while its source answers
LONGEST_PAUSE_AFTER_OUR_FAULT_POLLS = 256  # each try costs a new worker
LONGEST_GAP_S = 2 * 3600  # caps the wait counted between two tries, as the clock may jump or the daemon be stopped
POLLS_FOR_ONCE = 3
WORK = "Grading"  # the subject under which faults of the results folder, the ledger and the workers are noted
LISTINGS = "Writing the worklist"

log = logging.getLogger(__name__)


@dataclass
class Tally:
    """What this run has done. `waiting` counts the scans that were not ready at the last poll."""

    graded: int = 0
    not_graded: int = 0
    waiting: int = 0


@dataclass
class Chore:
    """A job that is due at the start, and then `every_s` after each try, even a failed one: a person must mend that."""

    name: str
    work: Callable[[], None]
    every_s: float
    _tried: float = -math.inf

    def do_if_due(self, faults: Faults) -> None:
        if time.monotonic() - self._tried >= self.every_s:
            self._tried = time.monotonic()
            with faults.watching(self.name, YaaggsError):
                self.work()


@dataclass
class Daemon:
    intake: Intake
    admit: Callable[[Reference], None]  # raises `NotGradableError` for a slide that we have no right to
    workers: Workers[Report]
    books: Bookkeeper
    publisher: Publisher
    faults: Faults
    card: ModelCard
    model_folder: Path | None = None
    given_mpp: float | None = None
    chores: Sequence[Chore] = ()  # done after grading
    lookouts: Sequence[Chore] = ()  # done before publishing, since a diagnosis that they find may release an answer

    tally: Tally = field(default_factory=Tally, init=False)
    last_step: float = field(default_factory=time.monotonic, init=False)
    _queue: deque[int] = field(default_factory=deque, init=False)
    _at_workers: set[Scan] = field(default_factory=set, init=False)
    # These outcomes are kept while the disk is full.
    _unrecorded: deque[tuple[Scan, Report | Failure]] = field(default_factory=deque, init=False)
    _has_room: bool = field(default=False, init=False)
    _looked: float = field(default=-math.inf, init=False)
    _build: str | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        self.record = self.books.record

    @property
    def all_done(self) -> bool:
        return not (self.tally.not_graded or self.faults.count)

    def run_forever(self, poll_s: float) -> NoReturn:
        self.books.tables.are_kept = True
        try:
            while True:
                self.poll(look_again_s=poll_s)
                time.sleep(poll_s)
        finally:
            if self._build and not self.record.folder.behind_file.exists():
                self._show(at_once=True)

    def run_once(self, settle_s: float) -> Tally:
        """Grade and publish what is there now. Wait a few times for scans that are still being copied."""
        self.poll()
        for _ in range(POLLS_FOR_ONCE - 1):
            if self.tally.waiting and settle_s:
                log.info("Waiting %g s for %d new or changing slides to settle.", settle_s, self.tally.waiting)
                time.sleep(settle_s)
                self.poll()
        return self.tally

    def poll(self, look_again_s: float = math.inf) -> None:
        """Work until nothing is left that can be done now. A long backlog is interrupted to look for new scans."""
        self.faults.begin_poll()
        self.last_step = time.monotonic()
        if not self.faults.may_try(WORK):
            return
        self._at_workers.clear()
        with self.faults.watching(WORK):  # without the results folder, grading any more would be in vain
            self._look_around()
            while self._queue:
                for graded in self.workers.outcomes(self._to_grade(look_again_s)):
                    self._unrecorded.append(graded)
                    self._record_outcomes()
            self._tidy_up(is_daemon=look_again_s < math.inf)
        lasting = self.faults.lasting()
        self._has_room &= WORK not in lasting
        with suppress(UnavailableError):
            self.record.ledger.set("fault", lasting.get(WORK) or lasting.get(LISTINGS))

    def plan(self) -> Iterator[str]:
        """Yield a line for each thing that a poll would do. With a record that is only read, this changes nothing."""
        self._find()
        for scan in [one for one in self.record.scans() if one.is_queued]:
            if self.faults.may_try(scan.source or ""):
                with self.faults.watching(scan.source or ""):
                    if not self._was_graded_before(scan):
                        when = "" if self._is_ready(scan) else ", once its copy or import is over"
                        yield f"Would grade {scan.seen.slide}{when}"
        for destination in self.publisher.destinations:
            with self.faults.watching(destination.name):
                for scan in filter(None, map(self.record.scan, self.publisher.owed_to(destination))):
                    yield f"Would publish {scan.seen.slide} to {destination.name}"

    def _look_around(self) -> None:
        self._find()
        with self.faults.watching("Erasing what was forgotten"):
            self.books.erase_forgotten(self.publisher.destinations)
        self._record_outcomes()
        for lookout in self.lookouts if self.books.hides else ():
            lookout.do_if_due(self.faults)
        self._pass_on()  # a case is incomplete from the moment that it receives a slide
        query = "SELECT number FROM slides WHERE place_in_queue NOT NULL ORDER BY place_in_queue, found DESC, number"
        self._queue = deque(self.record.ledger.column(query))
        self._looked = time.monotonic()
        self.tally.waiting = 0

    def _find(self) -> None:
        self.intake.look()
        if self._build != self.record.build:
            self._start()
            self._build = self.record.build

    def _start(self) -> None:
        """Stop waiting for sources that have gone, and try failed slides again if settings or rights are new."""
        record, names = self.record, [source.name for source in self.intake.sources]
        unwatched = record.scans(f"source NOT IN ({', '.join('?' * len(names))})", *names)
        record.add(
            *(one.seen.model_copy(update={"source": None, "time": 0}) for one in unwatched if one.source not in names)
        )
        if self.model_folder and not record.is_read_only:
            record.folder.remember_model(self.card.id, self.model_folder)
        for scan in list(record.scans("state = 'not_graded' AND source NOT NULL")):
            reason = scan.result and scan.result.reason
            if reason in PIXEL_SIZE_REASONS and scan.results[-1].given_mpp != self.given_mpp:
                record.add(facts.Requested(scan=scan.number))
            elif reason == Reason.NO_PERMISSION and self.faults.may_try(scan.source or ""):
                with self.faults.watching(scan.source or ""):
                    if not self._refusal(scan):
                        record.add(facts.Requested(scan=scan.number))

    def _to_grade(self, look_again_s: float) -> Iterator[Scan]:
        """Yield the queued scans, checking each just before a worker takes it. Look for more every `look_again_s`."""
        while self._queue:
            self.record.catch_up()  # `grade` may have graded it meanwhile
            scan = self.record.scan(self._queue.popleft())
            if scan and self._may_begin(scan):
                self._at_workers.add(scan.scan)
                yield scan.scan
                if time.monotonic() - self._looked >= look_again_s:
                    self.faults.begin_poll()
                    self._tidy_up(is_daemon=True)
                    self._look_around()

    def _may_begin(self, scan: ScanState) -> bool:
        """Return whether a slide should go to a worker now. One that we refuse, or that has a grade, is dealt with."""
        self.last_step = time.monotonic()
        if not scan.is_queued or scan.scan in self._at_workers or self.record.forgotten.has_recorded(scan):
            return False
        is_due = not self._failure_of(scan) or self.faults.may_try(scan.alias)  # `retry` clears the failure
        if not (scan.source and self.faults.may_try(scan.source) and is_due):
            return False
        try:
            if not self._is_ready(scan):
                self.tally.waiting += 1
                return False
            known = self._was_graded_before(scan)
            refusal = None if known else self._refusal(scan)
        except UnavailableError as error:
            self.faults.add(scan.source, str(error))
            return False
        if known:
            log.info("%s was graded before, and is not graded again.", scan.alias)
        elif refusal:
            self._store(scan, refusal)
        elif not self._has_room:
            self.record.folder.require_room(scan.scan)
            self._has_room = True
        if known or refusal:
            self._pass_on()
        return not (known or refusal)

    def _was_graded_before(self, scan: ScanState) -> bool:
        """Return whether a result is there after all, as when a crash left it written but not recorded."""
        audit.look_at(self.record, scan)
        now = self.record.scan(scan.number) or scan
        return now.state != "waiting" or is_shown_elsewhere(self.record, now, self.publisher.destinations)

    def _record_outcomes(self) -> None:
        """Record the workers' outcomes. Each is kept until that succeeds, so a full disk costs no second grading."""
        while self._unrecorded:
            graded, outcome = self._unrecorded[0]
            self.record.catch_up()
            if scan := self.record.scan_at(graded.reference):
                self._conclude(scan, graded, outcome)
            self._unrecorded.popleft()
            self._at_workers.discard(graded)
            self._pass_on()

    def _conclude(self, scan: ScanState, graded: Scan, outcome: Report | Failure) -> None:
        """Act on a worker's outcome: store it, try the slide again, or discard it because the scan has changed."""
        self.last_step = time.monotonic()
        may_pass = isinstance(outcome, NotGradableError) and outcome.reason in MAYBE_PASSING
        if scan.scan != graded or scan.state != "waiting" or self._has_changed(scan):
            self.tally.waiting += 1
            log.info("%s changed while it was being graded, so that counts for nothing.", scan.alias)
        elif isinstance(outcome, OurFaultError):
            self.record.add(*[facts.Stalled(scan=scan.number)] * (not scan.is_stalled))
            self._count_failure(scan, outcome)
            self.faults.add(scan.alias, f"{scan.alias} must wait. {outcome}", LONGEST_PAUSE_AFTER_OUR_FAULT_POLLS)
        elif isinstance(outcome, UnavailableError):
            if self._count_failure(scan, outcome) > LONGEST_WAIT_S:
                self._store(
                    scan, NotGradableError(Reason.UNAVAILABLE, f"It has not been readable for two days. {outcome}")
                )
            else:
                self.faults.add(scan.alias, f"{scan.alias} must wait. {outcome}")
        elif (
            isinstance(outcome, NotGradableError)
            and may_pass
            and self._failure_of(scan).get("tries", 0) + 1 < MOST_TRIES
        ):
            self._count_failure(scan, outcome)
            self._queue.append(scan.number)
            log.info("%s failed (%s), and will be tried again.", scan.alias, outcome.reason)
        else:
            self._store(scan, outcome)

    def _failure_of(self, scan: ScanState) -> dict[str, Any]:
        return dict(*self.record.ledger.rows("SELECT * FROM failures WHERE number = ?", scan.number))

    def _count_failure(self, scan: ScanState, error: YaaggsError) -> float:
        """Note a failed try, and return how long the slide has been failing. Our own fault uses up none of its time."""
        before, now, reason = (
            self._failure_of(scan),
            time.time(),
            OUR_FAULT if isinstance(error, OurFaultError) else None,
        )
        is_lasting = before and OUR_FAULT not in (reason, before["reason"])
        waited_s = before.get("waited_s", 0) + (min(max(0, now - before["time"]), LONGEST_GAP_S) if is_lasting else 0)
        tries = before.get("tries", 0) + isinstance(error, NotGradableError)
        failure = {"reason": reason, "message": str(error), "time": now, "tries": tries, "waited_s": waited_s}
        self.record.ledger.put("failures", number=scan.number, **failure)
        return waited_s

    def _store(self, scan: ScanState, outcome: Report | NotGradableError) -> None:
        report, is_asked = report_of(scan.scan, outcome, self.card), bool(scan.request and scan.request.by_a_person)
        about = {"given_mpp": self.given_mpp, "pixels": report.pixels, "is_hidden": self.books.hides}
        outcomes.store(self.record, scan.number, result := report.result, report.pictures, is_asked, **about)
        self.faults.clear(scan.alias)
        if result.status == "graded":
            self.tally.graded += 1
            log.info("%s graded: %s", scan.alias, "(hidden)" if self.books.hides else result.headline)
        else:
            self.tally.not_graded += 1
            log.warning("%s not graded (%s): %s", scan.alias, result.reason, result.message)

    def _pass_on(self) -> None:
        self._show(with_projects=False)
        self.publisher.catch_up()

    def _show(self, with_projects: bool = True, at_once: bool = False) -> None:
        """Write the worklist and the tables. Grading goes on if they cannot be written."""
        with self.faults.watching(LISTINGS):
            self.books.write(with_projects, at_once)

    def _tidy_up(self, is_daemon: bool) -> None:
        """Write the listings, note the state of sources and destinations, and do the chores that are due.

        A single run that found nothing to do writes nothing at all, not even the time of its last contact.
        """
        self._show(at_once=not is_daemon)
        ledger, lasting = self.record.ledger, self.faults.lasting()
        known = {row["name"]: row for row in ledger.rows("SELECT * FROM partners")}
        owed = {one.name: len(self.publisher.owed.get(one.name, ())) for one in self.publisher.destinations}
        names = {*owed, *(source.name for source in self.intake.sources)}
        is_news = self.record.has_changed or self.faults.count or names != known.keys()
        if is_daemon or is_news or any(row["fault"] for row in known.values()):
            with self.record.writing():
                self.record.ledger.rows("DELETE FROM partners")
                for name in names:
                    contact = self.faults.answered.get(name) or (known[name]["last_contact"] if name in known else None)
                    state = {"last_contact": contact, "fault": lasting.get(name), "unpublished": owed.get(name)}
                    self.record.ledger.put("partners", name=name, **state)
        for chore in self.chores:
            chore.do_if_due(self.faults)

    def _is_ready(self, scan: ScanState) -> bool:
        return any(source.is_ready(scan.scan) for source in self.intake.sources if source.name == scan.source)

    def _has_changed(self, scan: ScanState) -> bool:
        try:
            return not self._is_ready(scan)
        except UnavailableError:
            return False  # an outage must not cost a second grading

    def _refusal(self, scan: ScanState) -> NotGradableError | None:
        try:
            self.admit(scan.scan.reference)
        except NotGradableError as refusal:
            return refusal
        return None
