"""What a worker does with one slide. Only workers import PyTorch."""

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from yaaggs_omero.results import Result
from yaaggs_omero.slides.references import Reference, Scan
from yaaggs_omero.slides.slide import Slide

if TYPE_CHECKING:
    from yaaggs_omero.model.folder import Model


@dataclass(frozen=True)
class Report:
    """What goes into the results folder for one slide."""

    result: Result
    overview: bytes | None = None


class Job(Protocol):
    """It must pickle, since it is sent to the workers."""

    def prepare(self) -> object:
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
        self._model()

    def __call__(self, scan: Scan) -> Report:
        from yaaggs_omero.export.overview import draw_overview
        from yaaggs_omero.grading import grade

        with self.visit(scan.reference) as slide:
            graded = grade(slide, scan, self._model())
        return Report(graded.result, draw_overview(graded.result, graded.thumbnail))

    def _model(self) -> "Model":
        return _load_once(self.model_folder, self.device, self.precision)


@functools.cache
def _load_once(folder: Path, device: str, precision: str) -> "Model":
    from yaaggs_omero.model.folder import load_model

    return load_model(folder, device=device, precision=precision)
