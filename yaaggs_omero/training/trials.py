"""Find out whether a faster precision gives a model's answers."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np
import torch
from scipy.special import logit

from yaaggs_omero.cache import cache_folder, digest, read_checked, write_checked
from yaaggs_omero.errors import kind_and_place
from yaaggs_omero.model.card import Calibration, Int8, Precision, Trial
from yaaggs_omero.model.decision import Decision, Evidence, decide
from yaaggs_omero.model.feature_map import FeatureMap, Values, log_odds
from yaaggs_omero.model.processors import VNNI, fast_precisions, instructions
from yaaggs_omero.model.scorer import Scorer
from yaaggs_omero.slide import Pixels
from yaaggs_omero.tissue.examination import Examination
from yaaggs_omero.training.features import EncodedSlide, FeatureCache

FEWEST_SLIDES, _MOST_SLIDES = 34, 200  # 34 is the fewest of which 97% allows one change
_SHARE_OF_SLIDES = 1 / 6
_CLEAR_CANCER = 0.05  # a probability this far above the benign threshold must never fall under it
_RANGE_SLIDES, _RANGE_PATCHES = 16, 6  # int8's ranges are fitted to this many patches of each of this many slides

log = logging.getLogger(__name__)


def try_precisions(
    scorer: Scorer,
    calibration: Calibration,
    slides: Sequence[EncodedSlide],
    exact: FeatureCache,
    unseen: Sequence[Evidence],
) -> tuple[dict[Precision, Trial], Int8 | None]:
    """Try each precision that this machine has. Return the trials, and the int8 detector if it was made.

    `unseen` is what was said of slides whose patients were held out.
    """
    count = int(np.clip(_SHARE_OF_SLIDES * len(slides), FEWEST_SLIDES, _MOST_SLIDES))
    slides = sorted(slides, key=lambda slide: slide.fingerprint)[:count]  # the same ones after a change of labels
    trials, int8, exact_maps = {}, None, [one.feature_map() for one in slides]
    for device in dict.fromkeys([exact.detector.mean.device, torch.device("cpu")]):  # it may be served on a CPU
        exact.detector.to(device)
        for precision in fast_precisions(device.type):
            if precision == Precision.INT8 and exact.detector.is_large:  # the workers could not share its weights
                continue
            try:
                files = _int8_files(slides[:_RANGE_SLIDES], exact) if precision == Precision.INT8 else None
                fast = replace(exact, workers=None, precision=precision, int8=files)  # on this machine's hardware
                again = fast.encoded([one.label for one in slides], f"Trying {precision}")
            except Exception as error:  # OpenVINO, NNCF and PyTorch each raise their own kinds
                log.warning("Trying %s failed (%s). The model works without it.", precision, kind_and_place(error))
                continue
            fast_maps = [again[one.label].feature_map() for one in slides]
            trials[precision] = trial = _trial(exact_maps, fast_maps, scorer, calibration, unseen)
            int8 = files or int8
            log.info("%s", trial_sentence(precision, trial))
    return trials, int8


def trial_sentence(precision: Precision, trial: Trial) -> str:
    return (
        f"{precision} gave the grade group of fp32 on {trial.same_grade} of {trial.slides} slides, and lost "
        f"{trial.cancers_lost or 'none'} of the cancers. Its errors would change {trial.at_risk:.1%} of new answers. "
        f"It {'may be' if trial.is_passed else 'is never'} used."
    )


def _trial(
    exact: Sequence[FeatureMap],
    fast: Sequence[FeatureMap],
    scorer: Scorer,
    calibration: Calibration,
    unseen: Sequence[Evidence],
) -> Trial:
    errors = [(one.features - other.features).mean(axis=0) for one, other in zip(exact, fast, strict=True)]
    offsets = tuple(float(f"{one:.4g}") for one in np.mean(errors, axis=0))

    def decided(maps: Sequence[FeatureMap], shift: Sequence[float]) -> list[Decision]:
        scored = (
            scorer.map_of(one.cells, one.features + np.array(shift, np.float32), one.tissue_share) for one in maps
        )
        return [decide(scorer.evidence(one), calibration) for one in scored]

    before, after = decided(exact, [0]), decided(fast, offsets)
    at_risk = share_at_risk(before, after, [decide(one, calibration) for one in unseen], calibration)
    return compared(before, after, calibration).model_copy(update={"offsets": offsets, "at_risk": at_risk})


def share_at_risk(
    exact: Sequence[Decision], fast: Sequence[Decision], unseen: Sequence[Decision], calibration: Calibration
) -> float:
    """Return how often the trial's errors would carry a new patient's slide across a threshold.

    A trial of few slides can pass by luck, and the model has learnt from them, so fewer lie near a threshold.
    """

    def scores(decisions: Sequence[Decision]) -> Values:
        return log_odds(np.array([one.cancer_probability for one in decisions]))

    thresholds = logit([one for one in (calibration.benign_threshold, calibration.cancer_threshold) if one is not None])
    new = scores(unseen)[:, None]
    new = new[~np.isclose(new, thresholds).any(axis=1)]  # any error would move a slide that set a threshold
    crosses = np.digitize(new + scores(fast) - scores(exact), thresholds) != np.digitize(new, thresholds)
    return round(float(crosses.mean()), 4) if len(new) else 0.0


def compared(exact: Sequence[Decision], fast: Sequence[Decision], calibration: Calibration) -> Trial:
    """Count the grade groups that were kept, and the cancers that were lost."""
    pairs, clear_from = list(zip(exact, fast, strict=True)), (calibration.benign_threshold or 0) + _CLEAR_CANCER
    return Trial(
        slides=len(pairs),
        same_grade=sum(one.grade_group == other.grade_group for one, other in pairs),
        cancers_lost=sum(one.cancer_probability > clear_from and not other.grade_group for one, other in pairs),
    )


def _int8_files(slides: Sequence[EncodedSlide], exact: FeatureCache) -> Int8:
    """Return the detector in int8. It is cached, so that the features that it gave stay valid."""
    from yaaggs_omero.model import graphs

    name = digest(exact.detector_key, [slide.patches_key for slide in slides], VNNI in instructions())
    entries = [cache_folder("compiled") / f"{name}-{part}" for part in ("graph", "weights")]
    graph, weights = map(read_checked, entries)
    if not (graph and weights):
        patches = [patch for slide in slides for patch in _some_patches(slide, exact)]
        whole = graphs.graph_of(exact.detector, exact.patching.input_px)
        graph, weights = graphs.files_of(graphs.quantised(whole, patches, VNNI in instructions()))
        write_checked(entries[0], graph)
        write_checked(entries[1], weights)
    return Int8(graph, weights, instructions())


def _some_patches(slide: EncodedSlide, exact: FeatureCache) -> Iterator[Pixels]:
    chosen = np.random.default_rng(0).permutation(slide.patches)[:_RANGE_PATCHES]
    with closing(exact.opener(slide.label.scan.reference)) as opened:
        yield from (
            patch.pixels for at, patch in enumerate(Examination(opened, exact.patching).patches()) if at in chosen
        )
