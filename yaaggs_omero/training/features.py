"""The features of the slides to learn from. Each slide is encoded once, and then kept in the cache."""

import io
import logging
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import timm

from yaaggs_omero.cache import digest, entry_of_slide, read_checked, require_room, write_checked
from yaaggs_omero.errors import NotGradableError, OurFaultError, Reason, UnavailableError, YaaggsError
from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.card import Int8, Precision
from yaaggs_omero.model.detector import Detector
from yaaggs_omero.model.feature_map import FEATURES_VERSION, Encoder, FeatureMap
from yaaggs_omero.model.folder import detector_key, encoder_on
from yaaggs_omero.model.scorer import Linear
from yaaggs_omero.plurals import counted
from yaaggs_omero.progress import track
from yaaggs_omero.references import Opener, Scan
from yaaggs_omero.slide import Frame, Pixels
from yaaggs_omero.tissue.patching import Patching
from yaaggs_omero.training.encoding import Arrays, arrays_of

# Raise this with any change to the patches that a slide gives, in a reader too, so that the cache is renewed.
PATCHES_VERSION = 4

_TRIES = 3  # of a slide whose worker or server was lost
_MOST_FAILURES_IN_A_ROW = 12
_USUAL_PATCHES = 200  # of a slide, until this many slides have shown what the archive's have:
_SLIDES_FOR_AN_ESTIMATE = 20

Outcomes = Iterator[tuple[Scan, Arrays | NotGradableError | UnavailableError]]
Workers = Callable[["FeatureCache", Sequence[Scan]], Outcomes]  # encodes the scans in other processes, in any order

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class EncodedSlide:
    """A slide whose features are in the cache. They are read each time that they are needed, so memory stays flat."""

    label: LabelledSlide
    entry: Path
    patches: int
    patches_key: str  # a digest of all that its patches depend on
    fingerprint: str
    is_partial: bool  # whether grading would say that some of its tissue was not assessed
    sketch: Pixels = field(compare=False)  # a tiny grey picture of its tissue, by which a copy is recognised

    def feature_map(self, head: Linear | None = None) -> FeatureMap:
        """Return the map, with the probabilities of cancer that `head` gives. Without one, they are all 0."""
        if (stored := _read(self.entry)) is None:
            raise YaaggsError(f"The cache in {self.entry.parents[1]} changed while it was in use. Run this again.")
        features = stored["features"]
        cancer = head.cancer_probability(features) if head else np.zeros(len(features), np.float32)
        return FeatureMap(stored["cells"], features, cancer, stored["tissue_share"])


@dataclass(frozen=True)
class _Place:
    """Where a slide's features belong in the cache."""

    label: LabelledSlide
    entry: Path
    patches_key: str
    frame: Frame

    def encoded(self, arrays: Arrays) -> EncodedSlide:
        fingerprint, is_partial = str(arrays["fingerprint"]), bool(arrays["is_partial"])
        return EncodedSlide(
            self.label, self.entry, len(arrays["cells"]), self.patches_key, fingerprint, is_partial, arrays["sketch"]
        )


@dataclass(frozen=True)
class FeatureCache:
    """The features that a detector gives with its present weights. It is compiled only if a slide is not cached."""

    detector: Detector
    patching: Patching
    opener: Opener
    workers: Workers | None = None  # without them, this process encodes
    precision: Precision = Precision.FP32
    int8: Int8 | None = None  # for that precision

    @cached_property
    def detector_key(self) -> str:
        return detector_key(self.detector.description, self.detector.weights(), self.patching)

    @cached_property
    def _name(self) -> str:
        int8 = self.int8 and (self.int8.id, self.int8.needs)
        return digest(FEATURES_VERSION, timm.__version__, self.detector_key, self.precision, int8)

    @cached_property
    def _encoder(self) -> Encoder:
        if self.int8:
            from yaaggs_omero.model.openvino_runtime import int8_encoder

            return int8_encoder(self.int8)
        device = str(self.detector.mean.device)
        return encoder_on(device, self.precision, lambda: self.detector, self.patching.input_px, self.detector_key)

    def encoded(self, labels: Sequence[LabelledSlide], title: str) -> dict[LabelledSlide, EncodedSlide]:
        """Return the features of slides that are known to be sound."""
        slides = {}
        for label, outcome in self.encode_all(labels, title).items():
            if isinstance(outcome, NotGradableError):
                raise YaaggsError(f"{label.scan.reference} can no longer be read: {outcome}")
            slides[label] = outcome
        return slides

    def encode_all(
        self, labels: Sequence[LabelledSlide], title: str
    ) -> dict[LabelledSlide, EncodedSlide | NotGradableError]:
        """Return each slide's features, or why grading would refuse it. Each is stored as soon as it is encoded."""
        outcomes: dict[LabelledSlide, EncodedSlide | NotGradableError] = {}
        wanted: dict[Scan, list[_Place]] = {}
        for label in track(labels, "Looking in the cache", len(labels)):
            try:
                place = self._place_of(label)
            except NotGradableError as error:
                outcomes[label] = error.with_traceback(None)
                continue
            if stored := _read(place.entry):
                outcomes[label] = place.encoded(stored)
            else:
                wanted.setdefault(label.scan, []).append(place)
        if not wanted:
            return outcomes
        self._require_room([places[0].frame for places in wanted.values()])
        cached = sum(isinstance(one, EncodedSlide) for one in outcomes.values())
        log.info("%s: %d to do, and %d in the cache.", title, len(wanted), cached)
        written = 0
        with closing(self._outcomes(list(wanted))) as coming:
            for done, (scan, outcome) in enumerate(track(coming, title, len(wanted)), start=1):
                if isinstance(outcome, NotGradableError):
                    outcomes |= {place.label: outcome.with_traceback(None) for place in wanted[scan]}
                    continue
                written += _write(wanted[scan][0].entry, outcome)
                outcomes |= {place.label: place.encoded(outcome) for place in wanted[scan]}
                if done >= _SLIDES_FOR_AN_ESTIMATE:
                    require_room(written / done * (len(wanted) - done), "the features of the remaining slides")
        return outcomes

    def _place_of(self, label: LabelledSlide) -> _Place:
        reference = label.scan.reference
        with closing(self.opener(reference)) as slide:
            key = digest(PATCHES_VERSION, str(reference), label.scan.version, slide.frame, self.patching)
            entry = entry_of_slide("features", str(reference), digest(self._name, key))
            return _Place(label, entry, key, slide.frame)

    def _require_room(self, frames: Sequence[Frame]) -> None:
        """Allow for the features of usual slides, and for the compiled backbone."""
        patch_um = self.patching.patch_px * self.patching.mpp
        areas = (one.width_px * one.mpp_x * one.height_px * one.mpp_y for one in frames)
        patches = sum(min(_USUAL_PATCHES, 1 + area / patch_um**2) for area in areas)
        needed = 4 * self.detector.feature_count * patches + self.detector.weights_bytes
        require_room(needed, f"the features of {counted(len(frames), 'slide')}")

    def _outcomes(self, scans: Sequence[Scan]) -> Generator[tuple[Scan, Arrays | NotGradableError], None, None]:
        """Yield one outcome for each scan. A slide whose worker or server was lost is tried again after the others."""
        tries, failures_in_a_row = Counter[Scan](), 0
        while scans:
            lost = []
            for scan, outcome in self.workers(self, scans) if self.workers else self._encoded_here(scans):
                if not isinstance(outcome, UnavailableError):
                    failures_in_a_row = 0
                    yield scan, outcome
                    continue
                tries[scan], failures_in_a_row = tries[scan] + 1, failures_in_a_row + 1
                is_outage = tries[scan] == _TRIES and not isinstance(outcome, OurFaultError)
                if is_outage or failures_in_a_row == _MOST_FAILURES_IN_A_ROW:
                    raise UnavailableError(
                        f"{scan.reference} could not be encoded. {outcome} The same command carries on from here."
                    )
                if tries[scan] == _TRIES:  # one such slide must not hold up the archive
                    yield scan, NotGradableError(Reason.CRASHED, f"It failed {_TRIES} times. {outcome}")
                else:
                    log.warning("%s will be tried again. %s", scan.reference, outcome)
                    lost.append(scan)
            scans = lost

    def _encoded_here(self, scans: Sequence[Scan]) -> Outcomes:
        for scan in scans:
            try:
                with closing(self.opener(scan.reference)) as slide:
                    outcome: Arrays | NotGradableError = arrays_of(slide, self.patching, self._encoder)
            except NotGradableError as error:
                outcome = error
            yield scan, outcome


def _read(entry: Path) -> Arrays | None:
    content = read_checked(entry)
    return dict(np.load(io.BytesIO(content))) if content else None


def _write(entry: Path, arrays: Arrays) -> int:
    """Store a slide's features, and return how many bytes they take."""
    if not np.isfinite(arrays["features"]).all():
        raise YaaggsError("The backbone gives features that are not finite. Choose another --backbone or --seed.")
    np.savez(content := io.BytesIO(), **arrays)
    write_checked(entry, content.getvalue())
    return content.getbuffer().nbytes
