"""Working on slides in other processes, so that a slide that crashes or hangs its reader harms nothing else."""

import multiprocessing
import signal
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Generic, Protocol

from pebble import ProcessExpired, ProcessPool

from yaaggs_omero.daemon.job import Job, Product
from yaaggs_omero.daemon.worker_start import settle_in
from yaaggs_omero.errors import NotGradableError, OurFaultError, Reason, UnavailableError, YaaggsError
from yaaggs_omero.machine import usable_cores
from yaaggs_omero.references import Scan

PREPARING_DEADLINE_S = 600
SHORTEST_REHEARSAL_DEADLINE_S = 60
# A bad file can make a decoder die of these. Any other end, such as being killed for memory, is not the file's doing.
_SIGNALS_OF_BAD_INPUT = (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGTRAP)

Failure = NotGradableError | UnavailableError


class Workers(Protocol[Product]):
    def outcomes(self, scans: Iterable[Scan]) -> Iterator[tuple[Scan, Product | Failure]]:
        """Yield each scan's outcome as it comes, taking the next scan only when a worker is free for it.

        Raises `YaaggsError` for a failure that is no slide's fault, such as a model that will not load.
        """

    def close(self) -> None: ...


class LocalWorkers(Generic[Product]):
    """Processes on this machine. Each starts when it is first needed, and stays until `close`.

    They share `cores`, which by default are all. They do not inherit the environment variables in `disregarded`.
    """

    def __init__(
        self,
        job: Job[Product],
        count: int,
        deadline_s: float,
        cores: int | None = None,
        disregarded: Collection[str] = (),
    ) -> None:
        threads = max(1, (cores or usable_cores()) // count)
        self._workers = [_Worker(job, deadline_s, threads, disregarded) for _ in range(count)]

    def outcomes(self, scans: Iterable[Scan]) -> Iterator[tuple[Scan, Product | Failure]]:
        idle, waiting = self._workers[::-1], iter(scans)
        busy: dict[Future[Product], tuple[_Worker[Product], Scan]] = {}
        try:
            while True:
                while idle and (scan := next(waiting, None)):
                    worker = idle.pop()
                    busy[worker.begin(scan)] = worker, scan
                if not busy:
                    return
                for future in wait(busy, return_when=FIRST_COMPLETED).done:
                    worker, scan = busy.pop(future)
                    if worker.had_ended_before(future):
                        busy[worker.begin(scan)] = worker, scan
                        continue
                    idle.append(worker)
                    yield scan, worker.outcome_of(future)
        finally:
            for worker, _ in busy.values():
                worker.stop()

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()


class _Worker(Generic[Product]):
    """A pool of one process, so that it can be replaced without disturbing the others."""

    def __init__(self, job: Job[Product], deadline_s: float, threads: int, disregarded: Collection[str]) -> None:
        self._job = job
        self._deadline_s = deadline_s
        self._settings = [threads, tuple(disregarded)]
        self._pool: ProcessPool | None = None
        self._has_worked = False

    def begin(self, scan: Scan) -> Future[Product]:
        return self._started().schedule(_run, [self._job, scan], timeout=self._deadline_s)

    def had_ended_before(self, future: Future[Product]) -> bool:
        """Return whether the process had ended while it was idle, so that a new one should take the slide."""
        had_ended = self._has_worked and isinstance(future.exception(), BrokenProcessPool)
        if had_ended:
            self.stop()
        return had_ended

    def outcome_of(self, future: Future[Product]) -> Product | Failure:
        self._require_prepared()
        self._has_worked = True
        try:
            return future.result()
        except OurFaultError as fault:
            self.stop()  # after an unexpected error, a GPU or a decoder may fail every later slide too
            return fault
        except (NotGradableError, UnavailableError) as error:
            return error
        except YaaggsError as error:  # such as a request that the server rejects
            return OurFaultError(str(error))
        except BrokenProcessPool:
            self.stop()
            return OurFaultError.because("the worker ended before it began on the slide")
        except TimeoutError:
            self.stop()
            return self._fault_in_rehearsal() or NotGradableError(
                Reason.TIMED_OUT,
                f"Grading took more than {self._deadline_s:g} s. If the scan is very large or the machine is busy, "
                "raise deadline_s.",
            )
        except ProcessExpired as error:
            self.stop()
            if -error.exitcode not in _SIGNALS_OF_BAD_INPUT:
                return OurFaultError.because(_cause(error), "Memory may have run out: see the system's log.")
            return self._fault_in_rehearsal() or NotGradableError(
                Reason.CRASHED, f"Grading crashed ({_cause(error)}), though it works on other files. Check the file."
            )

    def _started(self) -> ProcessPool:
        if self._pool is None or not self._pool.active:
            self.stop()
            # A fork would inherit the threads of Ice, and a spawned process inherits nothing.
            context = multiprocessing.get_context("spawn")
            self._pool = ProcessPool(1, initializer=settle_in, initargs=self._settings, context=context)
            self._prepared = self._pool.schedule(self._job.prepare, timeout=PREPARING_DEADLINE_S)
        return self._pool

    def _fault_in_rehearsal(self) -> OurFaultError | None:
        """Try a sound slide in a new process. Only if that works is a crash or a hang put down to the real slide."""
        deadline_s = min(max(self._deadline_s, SHORTEST_REHEARSAL_DEADLINE_S), PREPARING_DEADLINE_S)
        error = self._started().schedule(self._job.rehearse, timeout=deadline_s).exception()
        if error is None:
            return None
        self.stop()
        if isinstance(error, OurFaultError):
            return error
        cause = _cause(error) if isinstance(error, ProcessExpired) else type(error).__name__
        return OurFaultError.because(f"a drawn biopsy cannot be graded either: {cause}")

    def stop(self) -> None:
        if self._pool is not None:
            self._pool.stop()
            self._pool.join()
            self._pool, self._has_worked = None, False

    def _require_prepared(self) -> None:
        error = self._prepared.exception()
        if error is not None:
            self.stop()
            cause = str(error) if isinstance(error, YaaggsError) else f"The model cannot be loaded: {_cause(error)}."
            raise YaaggsError(cause) from error


def _cause(error: BaseException) -> str:
    if isinstance(error, ProcessExpired):
        ending = signal.strsignal(-error.exitcode) if error.exitcode < 0 else f"status {error.exitcode}"
        return f"the worker ended: {ending}"
    return repr(error)


# The rest runs in the worker.


def _run(job: Job[Product], scan: Scan) -> Product:
    try:
        return job(scan)
    except YaaggsError:
        raise
    except Exception as error:
        raise OurFaultError.of(error) from None
