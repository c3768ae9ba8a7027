"""What a worker does with one slide: it grades it, or encodes it for training. Only workers load the networks."""

import functools
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

from yaaggs_omero.errors import NotGradableError, YaaggsError
from yaaggs_omero.model.card import ModelCard
from yaaggs_omero.model.seen import fingerprint_of
from yaaggs_omero.references import Reference, Scan
from yaaggs_omero.results import Result, not_graded
from yaaggs_omero.slide import Slide

if TYPE_CHECKING:
    from yaaggs_omero.training.encoding import Arrays, Encoding

Product = TypeVar("Product", covariant=True)  # what a job makes of a slide


@dataclass(frozen=True)
class Report:
    """What goes into the results folder for one slide."""

    result: Result
    pictures: Mapping[str, bytes] = field(default_factory=dict)  # by file name
    pixels: str | None = None  # a fingerprint, by which a model knows a slide that it learnt from


def report_of(scan: Scan, outcome: Report | NotGradableError, card: ModelCard) -> Report:
    """Return the report on a slide, which for one that could not be graded says why."""
    return outcome if isinstance(outcome, Report) else Report(not_graded(scan, outcome, card.id, card.demonstration))


class Job(Protocol[Product]):
    """The work that is done on each slide. It must pickle, since it is sent to the workers."""

    def prepare(self) -> None:
        """Do what every slide needs. A failure here is no slide's fault."""

    def rehearse(self) -> None:
        """Do the whole work on slides that are known to be sound. A failure here is no slide's fault either."""

    def __call__(self, scan: Scan) -> Product:
        """Raises `NotGradableError` for a verdict on the slide, and `UnavailableError` for none."""


@dataclass(frozen=True)
class _NetworkJob(ABC, Generic[Product]):
    """A job that runs a network over each slide."""

    visit: Callable[[Reference], AbstractContextManager[Slide]]

    @abstractmethod
    def _work(self) -> Callable[[Slide, Scan], Product]:
        """Return what is done with an open slide. Only the first call in a worker loads the network."""

    def prepare(self) -> None:
        self._work()

    def rehearse(self) -> None:
        from yaaggs_omero.readers.files import open_file, require_working_readers
        from yaaggs_omero.tissue.synthetic import write_biopsy

        require_working_readers()
        with tempfile.TemporaryDirectory() as folder:
            drawing = write_biopsy(Path(folder, "drawing.tiff"), grade_group=3, seed=0, length_mm=1)
            with closing(open_file(drawing)) as slide:
                self._work()(slide, Scan(drawing, drawing.name))

    def __call__(self, scan: Scan) -> Product:
        work = self._work()
        with self.visit(scan.reference) as slide:
            return work(slide, scan)


@dataclass(frozen=True)
class GradingJob(_NetworkJob[Report]):
    model_folder: Path
    model_id: str
    device: str
    precision: str

    def _work(self) -> Callable[[Slide, Scan], Report]:
        return _reporter(self.model_folder, self.model_id, self.device, self.precision)


@dataclass(frozen=True)
class EncodingJob(_NetworkJob["Arrays"]):
    encoding: "Encoding"
    device: str

    def _work(self) -> Callable[[Slide, Scan], "Arrays"]:
        return _encoder(self.encoding, self.device)


@functools.cache
def _encoder(encoding: "Encoding", device: str) -> Callable[[Slide, Scan], "Arrays"]:
    arrays_of = encoding.loaded(device)
    return lambda slide, _: arrays_of(slide)


@functools.cache
def _reporter(model_folder: Path, model_id: str, device: str, precision: str) -> Callable[[Slide, Scan], Report]:
    """Load the model, once in each worker, and return a function that grades a slide with it."""
    from yaaggs_omero.export.pictures import pictures_of
    from yaaggs_omero.grading import grade
    from yaaggs_omero.model.folder import load_model

    model = load_model(model_folder, device=device, precision=precision)
    if model.card.id != model_id:
        raise YaaggsError(
            f"{model_folder} holds model {model.card.id}, but this run began with {model_id}. Start again."
        )

    def report_on(slide: Slide, scan: Scan) -> Report:
        graded = grade(slide, scan, model)
        pictures = pictures_of(graded.result, graded.thumbnail, slide)
        return Report(graded.result, pictures, fingerprint_of(graded.thumbnail))

    return report_on
