"""Timing a command, with the processor time and the memory of all its processes."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

PROGRAM = Path(sys.executable).with_name("yaaggs-omero")

# Each Python process runs this as it starts. It lists Python's own threads, and so tells them from a library's.
_LISTING_THREADS = """
import os, threading

def start(thread, start=threading.Thread.start):
    start(thread)
    with open(os.path.join(os.path.dirname(__file__), "threads"), "a") as file:
        print(thread.native_id, file=file)

threading.Thread.start = start
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    processor_s: float
    native_s: float  # the part of it in threads that Python did not start. For files, those are OpenVINO's
    peak_gb: float  # summed over its processes, with each shared page counted once
    output: str


def measured(command: Sequence[object], variables: Mapping[str, str] | None = None) -> Run:
    with tempfile.TemporaryDirectory() as name:
        folder, environment = Path(name), {**os.environ, **(variables or {})}
        (folder / "sitecustomize.py").write_text(_LISTING_THREADS)
        (folder / "threads").touch()
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [name, environment.get("PYTHONPATH")]))
        started, peak, next_look, of_thread = time.perf_counter(), 0, 0.0, {}
        with (folder / "output").open("w") as output, (folder / "errors").open("w") as errors:
            process = psutil.Popen(list(map(str, command)), stdout=output, stderr=errors, env=environment, cwd=folder)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                for one in family:
                    of_thread |= {id: user + system for id, user, system in one.threads() if id != one.pid}
                if time.perf_counter() > next_look:  # a look at large processes takes time from them
                    peak, next_look = max(peak, sum(map(_own_bytes, family))), time.perf_counter() + 0.5
            time.sleep(0.2)
        seconds, (_, status, usage) = time.perf_counter() - started, ended
        if status:
            raise subprocess.SubprocessError((folder / "errors").read_text()[-3000:])
        of_python = set(map(int, (folder / "threads").read_text().split()))
        native_s = sum(used for thread, used in of_thread.items() if thread not in of_python)
        return Run(seconds, usage.ru_utime + usage.ru_stime, native_s, peak / 1e9, (folder / "output").read_text())


def _own_bytes(process: psutil.Process) -> int:
    """Return the process's resident memory, with its share of the pages that others use too."""
    with suppress(OSError, StopIteration), Path(f"/proc/{process.pid}/smaps_rollup").open() as file:
        return 1024 * next(int(line.split()[1]) for line in file if line.startswith("Pss:"))
    return 0
