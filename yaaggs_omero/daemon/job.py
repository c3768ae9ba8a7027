"""What a worker does with one slide. Only workers import PyTorch."""

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from yaaggs_omero.results import Result
from yaaggs_omero.slides.references import Reference, Scan
from yaaggs_omero.slides.slide import Slide


@dataclass(frozen=True)
class Report:
    """What goes into the results folder for one slide."""

    result: Result
    overview: bytes | None = None


class Job(Protocol):
    """It must pickle, since it is sent to the workers."""

    def prepare(self) -> None:
        """Do what every slide needs. A failure here is no slide's fault."""

    def __call__(self, scan: Scan) -> Report:
        """Raises `NotGradableError` for a verdict on the slide, and `UnavailableError` for none."""


@dataclass(frozen=True)
class GradingJob:
    visit: Callable[[Reference], AbstractContextManager[Slide]]
    model_folder: Path
    device: str
    precision: str

    def prepare(self) -> None:
        _reporter(self.model_folder, self.device, self.precision)

    def __call__(self, scan: Scan) -> Report:
        report_on = _reporter(self.model_folder, self.device, self.precision)
        with self.visit(scan.reference) as slide:
            return report_on(slide, scan)


@functools.cache
def _reporter(model_folder: Path, device: str, precision: str) -> Callable[[Slide, Scan], Report]:
    """Loads the model, once in each worker."""
    from yaaggs_omero.export.overview import draw_overview
    from yaaggs_omero.grading import grade
    from yaaggs_omero.model.folder import load_model

    model = load_model(model_folder, device=device, precision=precision)

    def report_on(slide: Slide, scan: Scan) -> Report:
        graded = grade(slide, scan, model)
        return Report(graded.result, draw_overview(graded.result, graded.thumbnail))

    return report_on
