"""Which faster precisions give a model's answers, judged on its tuning slides."""

import logging
import math
from collections.abc import Sequence

import numpy as np
import torch

from yaaggs_omero.grades import BENIGN
from yaaggs_omero.model.card import Agreement, Calibration, Precision
from yaaggs_omero.model.decision import Evidence, boundaries, decide, is_near_a_boundary
from yaaggs_omero.model.folder import Networks
from yaaggs_omero.model.grader import FeatureMap
from yaaggs_omero.model.runtime import Encoder, encoder_for, fast_precisions
from yaaggs_omero.progress import track
from yaaggs_omero.training.cohort import Cohort, Example
from yaaggs_omero.training.features import FeatureStore

FEWEST_SLIDES = 20
MOST_SLIDES = 200
LEAST_AGREEMENT = 0.9  # before any second scoring
_RANGE_PATCHES = 300
_SAFETY = 1.5  # times the largest shift that was seen
_NEAR = 3.0  # in log odds: shifts further from a boundary than this say little about those near it
_LEAST_MARGIN = 0.05

log = logging.getLogger(__name__)


def try_precisions(
    networks: Networks, store: FeatureStore, cohort: Cohort, calibration: Calibration, patch_px: int
) -> tuple[dict[Precision, Agreement], tuple[bytes, bytes] | None]:
    """Each precision that this machine can try, and the int8 graph if that is among them."""
    slides = cohort.tune[:: math.ceil(len(cohort.tune) / MOST_SLIDES)]
    if len(slides) < FEWEST_SLIDES or not networks.method.scores_patches:
        return {}, None
    exact = [networks.evidence(store.feature_map(example)) for example in slides]
    agreements, int8, home = {}, None, networks.detector.mean.device
    for device in dict.fromkeys([torch.device("cpu"), home]):  # a model from a GPU is often served on a CPU
        networks.to(device)
        for precision in sorted(fast_precisions(device)):
            graph = _quantised(networks, cohort.train, patch_px) if precision == Precision.INT8 else None
            encode = encoder_for(networks.detector, patch_px, precision, graph)
            fast = [_evidence(networks, encode, one) for one in track(slides, f"Trying {precision}", len(slides))]
            agreements[precision], int8 = agreement_of(exact, fast, calibration), graph or int8
            log.info(
                "%s gives the grade of fp32 on %d of %d slides",
                precision,
                agreements[precision].same_grade,
                len(slides),
            )
    return agreements, int8


def agreement_of(exact: Sequence[Evidence], fast: Sequence[Evidence], calibration: Calibration) -> Agreement:
    grades = [[decide(one, calibration).grade_group for one in pair] for pair in zip(exact, fast, strict=True)]
    before, after = (np.array([boundaries(one, calibration) for one in side]) for side in (exact, fast))
    near = np.minimum(abs(before), abs(after)) < _NEAR
    shift = np.nan_to_num(abs(after - before), nan=0)[near].max(initial=0)
    margin = max(_LEAST_MARGIN, _SAFETY * float(shift))
    same = sum(one == other for one, other in grades)
    return Agreement(
        slides=len(grades),
        same_grade=same,
        cancers_lost=sum(one != BENIGN and other == BENIGN for one, other in grades),
        margin=margin,
        scored_again=sum(is_near_a_boundary(one, calibration, margin) for one in fast),
        agrees=same >= LEAST_AGREEMENT * len(grades) and bool(np.isfinite(after).any(axis=1).all()),
    )


def _quantised(networks: Networks, examples: Sequence[Example], patch_px: int) -> tuple[bytes, bytes]:
    from yaaggs_omero.model import vino

    rng = np.random.default_rng(0)
    drawn = (examples[index].patches for index in rng.integers(len(examples), size=_RANGE_PATCHES))
    patches = [next(slide.pixels([int(rng.integers(slide.count))])) for slide in drawn]
    return vino.quantised(vino.graph_of(networks.detector, patch_px), patches)


def _evidence(networks: Networks, encode: Encoder, example: Example) -> Evidence:
    features = encode(example.patches.pixels(range(example.patches.count)))
    cells = torch.tensor(example.patches.cells())
    return networks.evidence(FeatureMap(cells, features, networks.detector.cancer_probability(features)))
