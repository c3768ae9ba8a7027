"""Timing a command, with the memory of all its processes."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

PROGRAM = Path(sys.executable).with_name("yaaggs-omero")


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_gb: float  # resident, summed over its processes, so that shared libraries count in each
    output: str


def measured(command: Sequence[object]) -> Run:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen([str(part) for part in command], stdout=output, stderr=errors)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.25)
        seconds = time.perf_counter() - started
        output.seek(0), errors.seek(0)
        if process.returncode:
            raise subprocess.SubprocessError(errors.read()[-3000:])
        return Run(seconds, peak / 1e9, output.read())
