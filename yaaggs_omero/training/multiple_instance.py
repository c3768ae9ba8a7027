"""Multiple-instance learning: which patches stand for a slide, and what they are taught."""

import numpy as np
import torch
from torch import Tensor

from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.detector import PATTERNS
from yaaggs_omero.model.feature_map import smoothed
from yaaggs_omero.training.cohort import Example

_USUAL_SCORES = {1: "3+3", 2: "3+4", 3: "4+3", 4: "4+4", 5: "4+5"}
_PRIMARY_SHARE = 0.75  # of a cancer with two patterns


def draw_patches(example: Example, scores: Tensor, cancer: int, benign: int, rng: np.random.Generator) -> list[int]:
    """Return up to `cancer` or `benign` of a slide's most suspicious patches.

    On a benign slide they are the hardest mistakes, and are joined by as many others. On a cancer slide only the top
    one is sure to be cancer, since the focus may be tiny. Others are drawn from where the slide looks like cancer.
    Their neighbours count too, or only the easiest kind of cancer would ever be learnt.
    A part gives as many as its slides would, or a lab that has only reports would learn from half as much cancer.
    """
    ranked = scores.argsort(descending=True, stable=True).tolist()
    if example.label.is_cancer:
        sure, wanted = 1, cancer * len(example.labels)
        around = torch.from_numpy(smoothed(np.array(example.patches.cells()), scores.numpy()))
        likely = around.argsort(descending=True, stable=True)[: len(ranked) // 2]
        others = [index for index in likely[around[likely] > 0.5].tolist() if index != ranked[0]]
    else:
        sure, wanted = (benign + 1) // 2, benign
        others = ranked[sure:]
    return ranked[:sure] + rng.permutation(np.array(others, int))[: wanted - sure].tolist()


def pattern_shares(label: LabelledSlide) -> list[float]:
    """Return how much of the slide's cancer is likely to be of each pattern. All are 0 if the label does not say."""
    score = label.gleason_score if label.grade_group in (4, 5) else None
    first, _, second = (score or _USUAL_SCORES.get(label.grade_group or 0, "")).partition("+")
    return [_PRIMARY_SHARE * (first == str(one)) + (1 - _PRIMARY_SHARE) * (second == str(one)) for one in PATTERNS]


def possible_classes(label: LabelledSlide, classes: int) -> list[bool]:
    """Return which of the detector's classes a patch may have, if it stands for a slide with this label."""
    if not label.is_cancer or classes == 2:
        return [not label.is_cancer] + [label.is_cancer] * (classes - 1)
    return [False] + [share > 0 or label.grade_group is None for share in pattern_shares(label)]


def instance_losses(logits: Tensor, possible: Tensor) -> Tensor:
    """Return each patch's cross-entropy, for a target that is any one of the possible classes."""
    return -logits.float().log_softmax(dim=1).masked_fill(~possible, -torch.inf).logsumexp(dim=1)


def pattern_losses(logits: Tensor, shares: Tensor) -> Tensor:
    """Return each patch's cross-entropy against its slide's shares of the patterns, which is 0 on a benign slide."""
    return -(logits.float().log_softmax(dim=1) * shares).sum(dim=1)
