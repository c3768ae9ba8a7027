"""Dask in place of the local workers. Each Dask worker grades in a child process, just as a local one does."""

import multiprocessing
import threading
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from distributed import Client, Future, KilledWorker, wait

from yaaggs_omero.daemon.job import Job
from yaaggs_omero.daemon.workers import LocalWorkers, Outcome
from yaaggs_omero.errors import NotGradableError, Reason, UnavailableError, YaaggsError
from yaaggs_omero.slides.references import Scan

CONNECTING_S = 30
COUNTING_EVERY_S = 10  # workers come and go


class DaskWorkers:
    """One slide at a time for each thread of the cluster. It connects when there is first something to grade."""

    def __init__(self, job: Job, scheduler: str, deadline_s: float) -> None:
        self._job = job
        self._scheduler = scheduler
        self._deadline_s = deadline_s
        self._client: Client | None = None

    def grade(self, scans: Iterable[Scan]) -> Iterator[tuple[Scan, Outcome]]:
        waiting, busy = iter(scans), dict[Future[Any], Scan]()
        try:
            while True:
                places = self._places() if busy else 1
                while len(busy) < places and (scan := next(waiting, None)):
                    places = self._places()
                    # With a key of our own, Dask's logs and dashboard never show the slide's name.
                    task = (_grade_here, self._job, scan, self._deadline_s)
                    busy[self._connected().submit(*task, key=f"grade-{uuid.uuid4()}")] = scan
                if not busy:
                    return
                with suppress(TimeoutError, CancelledError):
                    wait(list(busy), COUNTING_EVERY_S, "FIRST_COMPLETED")
                for future in [future for future in busy if future.done()]:
                    yield busy.pop(future), _outcome_of(future)
        except UnavailableError:
            self.close()  # which also takes back the slides that were handed out
            raise

    def close(self) -> None:
        if self._client is not None:
            with suppress(OSError):
                self._client.close(timeout=5)
            self._client = None

    def _places(self) -> int:
        try:
            places = sum(self._connected().nthreads().values())
        except OSError as error:
            raise UnavailableError(f"The Dask scheduler at {self._scheduler} cannot be reached.") from error
        if not places:
            raise UnavailableError(f"The Dask scheduler at {self._scheduler} has no workers.")
        return places

    def _connected(self) -> Client:
        if self._client is None or self._client.status != "running":
            self.close()
            self._client = Client(self._scheduler, timeout=CONNECTING_S)
        return self._client


def _outcome_of(future: Future[Any]) -> Outcome:
    """When a Dask worker dies, Dask itself gives its slide to another, a few times."""
    try:
        outcome = future.result()
    except KilledWorker:
        return NotGradableError(Reason.CRASHED, "Every Dask worker that took this slide ended. Check their memory.")
    except (CancelledError, OSError):
        return UnavailableError("The Dask scheduler was lost.")
    except Exception as error:
        raise YaaggsError(
            f"A Dask worker cannot run this program ({type(error).__name__}). Install the same version on all."
        ) from error
    if isinstance(outcome, str):
        raise YaaggsError(f"On a Dask worker: {outcome}")
    return outcome


# The rest runs in a Dask worker.

_thread = threading.local()


def _grade_here(job: Job, scan: Scan, deadline_s: float) -> Outcome | str:
    """Text is a failure that is no slide's fault. Nothing is raised, or Dask would log the slide's name."""
    multiprocessing.current_process().daemon = False  # Dask's nanny sets this, which forbids children
    if getattr(_thread, "task", None) != (job, deadline_s):
        if hasattr(_thread, "workers"):
            _thread.workers.close()
        _thread.task, _thread.workers = (job, deadline_s), LocalWorkers(job, 1, deadline_s)
    try:
        [(_, outcome)] = _thread.workers.grade([scan])
    except YaaggsError as error:
        return str(error)
    return outcome
