"""A job without PyTorch. A slide's content says what is to happen to it."""

import ctypes
import faulthandler
import os
import time
from dataclasses import dataclass
from pathlib import Path

from tests.examples import graded_result
from yaaggs_omero.daemon.job import Report
from yaaggs_omero.errors import NotGradableError, Reason, UnavailableError, YaaggsError


@dataclass(frozen=True)
class ScriptedJob:
    model: str = "sound"

    def prepare(self):
        if self.model == "damaged":
            raise YaaggsError("The weights are damaged.")
        if self.model == "crashing":
            os._exit(3)

    def __call__(self, scan):
        """A graded result holds the worker's process id as its case id."""
        self.prepare()
        slide = Path(scan.reference)
        match slide.read_text():
            case "segfault":
                faulthandler.disable()
                ctypes.string_at(1)
            case "hang":
                slide.with_suffix(".pid").write_text(str(os.getpid()))
                time.sleep(600)
            case "bug":
                os.write(2, f"decoder: cannot read {slide}\n".encode())
                raise ValueError(f"cannot read {slide}")
            case "away":
                raise UnavailableError("The share does not answer.")
            case "growing":
                slide.write_text("grown")
                raise NotGradableError(Reason.UNREADABLE, "The file is cut short.")
            case "no_tissue" | "no_pixel_size" as reason:
                raise NotGradableError(Reason(reason), "It cannot be graded.")
        return Report(graded_result(slide, case_id=str(os.getpid())))
