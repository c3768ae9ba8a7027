"""Grading in other processes, so that a slide that crashes or hangs its reader harms nothing else."""

import logging
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Protocol

from pebble import ProcessExpired, ProcessPool

from yaaggs_omero.daemon.job import Job, Report
from yaaggs_omero.errors import NotGradableError, Reason, UnavailableError, YaaggsError
from yaaggs_omero.machine import usable_cores
from yaaggs_omero.slides.references import Scan

PREPARING_DEADLINE_S = 600

Outcome = Report | NotGradableError | UnavailableError


class Workers(Protocol):
    def grade(self, scans: Iterable[Scan]) -> Iterator[tuple[Scan, Outcome]]:
        """Yield each scan's outcome as it comes, taking the next scan only when a worker is free for it.

        Raises `YaaggsError` for a failure that is no slide's fault, such as a model that will not load.
        """

    def close(self) -> None: ...


class LocalWorkers:
    """Processes on this machine. Each starts when it is first needed, and stays until `close`."""

    def __init__(self, job: Job, count: int, deadline_s: float) -> None:
        threads = max(1, usable_cores() // count)
        self._workers = [_Worker(job, deadline_s, threads) for _ in range(count)]

    def grade(self, scans: Iterable[Scan]) -> Iterator[tuple[Scan, Outcome]]:
        idle, waiting = self._workers[::-1], iter(scans)
        busy: dict[Future[Report], tuple[_Worker, Scan]] = {}
        try:
            while True:
                while idle and (scan := next(waiting, None)):
                    worker = idle.pop()
                    busy[worker.begin(scan)] = worker, scan
                if not busy:
                    return
                for future in wait(busy, return_when=FIRST_COMPLETED).done:
                    worker, scan = busy.pop(future)
                    idle.append(worker)
                    yield scan, worker.outcome_of(future)
        finally:
            for worker, _ in busy.values():
                worker.stop()

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()


class _Worker:
    """A pool of one process, so that it can be replaced without disturbing the others."""

    def __init__(self, job: Job, deadline_s: float, threads: int) -> None:
        self._job = job
        self._deadline_s = deadline_s
        self._threads = threads
        self._pool: ProcessPool | None = None

    def begin(self, scan: Scan) -> Future[Report]:
        if self._pool is None or not self._pool.active:
            self.stop()
            # A fork would inherit the threads of Ice, and a spawned process inherits nothing.
            context = multiprocessing.get_context("spawn")
            self._pool = ProcessPool(1, initializer=_settle_in, initargs=[self._threads], context=context)
            self._prepared = self._pool.schedule(self._job.prepare, timeout=PREPARING_DEADLINE_S)
        return self._pool.schedule(_run, [self._job, scan], timeout=self._deadline_s)

    def outcome_of(self, future: Future[Report]) -> Outcome:
        self._require_prepared()
        try:
            return future.result()
        except (NotGradableError, UnavailableError) as error:
            return error
        except YaaggsError as error:  # such as rights that were withdrawn in mid-slide
            return UnavailableError(str(error))
        except BrokenProcessPool:
            self.stop()
            return UnavailableError("The worker ended before it began on the slide.")
        except TimeoutError:
            self.stop()
            return NotGradableError(
                Reason.TIMED_OUT,
                f"Grading took more than {self._deadline_s:g} s. The file may be damaged; if not, raise deadline_s.",
            )
        except (ProcessExpired, _CrashError) as error:
            self.stop()  # after an unexpected error, a GPU or a decoder may fail every later slide too
            return NotGradableError(
                Reason.CRASHED,
                f"Grading crashed ({_cause(error)}). The file may be damaged, or memory may have run out.",
            )

    def stop(self) -> None:
        if self._pool is not None:
            self._pool.stop()
            self._pool.join()
            self._pool = None

    def _require_prepared(self) -> None:
        error = self._prepared.exception()
        if error is not None:
            self.stop()
            cause = str(error) if isinstance(error, YaaggsError) else f"The model cannot be loaded: {_cause(error)}."
            raise YaaggsError(cause) from error


class _CrashError(Exception):
    """An unexpected exception in a worker."""


def kind_and_place(error: Exception) -> str:
    """Enough to find a bug, without the exception's text, which may name the slide."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"


def _cause(error: BaseException) -> str:
    if isinstance(error, ProcessExpired):
        ending = signal.strsignal(-error.exitcode) if error.exitcode < 0 else f"status {error.exitcode}"
        return f"the worker ended: {ending}"
    return str(error) if isinstance(error, _CrashError) else repr(error)


# The rest runs in the worker.


def _run(job: Job, scan: Scan) -> Report:
    try:
        return job(scan)
    except YaaggsError:
        raise
    except Exception as error:
        raise _CrashError(kind_and_place(error)) from None


def _settle_in(threads: int) -> None:
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # or PyTorch's idle threads would spin beside the detector's
    _keep_only_our_log()
    threading.Thread(target=_end_with, args=[multiprocessing.parent_process()], daemon=True).start()


def _keep_only_our_log() -> None:
    """Decoders print the names of files that they dislike, some straight from C."""
    ours = logging.getLogger("yaaggs_omero")
    ours.addHandler(logging.StreamHandler(os.fdopen(os.dup(2), "w")))
    ours.setLevel(logging.INFO)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def _end_with(parent: BaseProcess) -> None:
    """A parent that is killed cannot stop its workers."""
    parent.join()
    os._exit(1)
