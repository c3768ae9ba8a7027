"""Dask in place of the local workers. Each Dask worker runs its job in a child process, just as a local one does."""

import multiprocessing
import os
import threading
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, Generic

import dask.config
from distributed import Client, Future, KilledWorker, get_worker, wait
from distributed.comm.addressing import get_address_host

from yaaggs_omero.daemon.job import Job, Product
from yaaggs_omero.daemon.workers import Failure, LocalWorkers
from yaaggs_omero.errors import OurFaultError, UnavailableError, YaaggsError
from yaaggs_omero.machine import usable_cores
from yaaggs_omero.references import Scan

CONNECTING_S = 30
COUNTING_EVERY_S = 10  # workers come and go
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


class DaskWorkers(Generic[Product]):
    """One slide at a time for each thread of the cluster. It connects when there is first something to do."""

    def __init__(self, job: Job[Product], scheduler: str, deadline_s: float) -> None:
        self._job = job
        self._job_id = uuid.uuid4().hex  # by which a worker knows the job again, since its copies are never equal
        self._scheduler = scheduler
        self._deadline_s = deadline_s
        self._client: Client | None = None

    def outcomes(self, scans: Iterable[Scan]) -> Iterator[tuple[Scan, Product | Failure]]:
        waiting = iter(scans)
        busy: dict[Future[Any], Scan] = {}
        try:
            while True:
                places = self._places().total() if busy else 1
                while len(busy) < places and (scan := next(waiting, None)):
                    by_host = self._places()
                    places = by_host.total()
                    # With a key of our own, Dask's logs and dashboard never show the slide's name.
                    task = (_run_here, self._job_id, self._job, scan, self._deadline_s, dict(by_host))
                    busy[self._connected().submit(*task, key=f"slide-{uuid.uuid4()}")] = scan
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

    def _places(self) -> Counter[str]:
        """Return how many slides each host takes at once."""
        places = Counter[str]()
        try:
            for address, threads in self._connected().nthreads().items():
                places[get_address_host(address)] += threads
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


def _outcome_of(future: "Future[Any]") -> Any:
    """Return a finished slide's outcome. When a Dask worker dies, Dask has first tried the slide on a few others."""
    try:
        outcome = future.result()
    except KilledWorker:
        return OurFaultError.because("every Dask worker that took it ended", "Check their memory and time limits.")
    except (CancelledError, OSError):
        return OurFaultError("The Dask scheduler was lost.")
    except Exception as error:
        raise YaaggsError(
            f"A Dask worker cannot run this program ({type(error).__name__}). Install the same version on all."
        ) from error
    if isinstance(outcome, str):
        raise YaaggsError(f"On a Dask worker: {outcome}")
    return outcome


# The rest runs in a Dask worker.

_thread = threading.local()


def _run_here(
    job_id: str, job: Job[Product], scan: Scan, deadline_s: float, places: Mapping[str, int]
) -> Product | Failure | str:
    """Do the job, or return a general failure as text. Nothing is raised, or Dask would log the slide's name."""
    multiprocessing.current_process().daemon = False  # Dask's nanny sets this, which forbids children
    cores = _share_of_cores(places)
    if getattr(_thread, "task", None) != (job_id, cores):
        if hasattr(_thread, "workers"):
            _thread.workers.close()
        _thread.task, _thread.workers = (job_id, cores), LocalWorkers(job, 1, deadline_s, cores, _set_by_nanny())
    try:
        [(_, outcome)] = _thread.workers.outcomes([scan])
    except YaaggsError as error:
        return str(error)
    return outcome


def _share_of_cores(places: Mapping[str, int]) -> int:
    """Return one slide's share of the host's cores, or of those that this worker is confined to if that is less."""
    worker = get_worker()
    on_host = places.get(get_address_host(worker.address), worker.state.nthreads)
    return max(1, min((os.cpu_count() or 1) // on_host, usable_cores() // worker.state.nthreads))


def _set_by_nanny() -> list[str]:
    """Return the variables in which a nanny has limited this worker to one thread, as it does unless they were set."""
    defaults = dask.config.get("distributed.nanny.pre-spawn-environ", {}) if get_worker().nanny else {}
    return [name for name in _THREAD_VARIABLES if str(defaults.get(name)) == os.environ.get(name) == "1"]
