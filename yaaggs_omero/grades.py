"""ISUP grade groups and Gleason scores, and agreement between grades. Group 0 stands for benign."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

BENIGN = 0
GRADE_GROUPS = range(6)

# Groups 4 and 5 each cover several pairs of patterns, so only their sums can be named.
_SCORES = {1: "6 or less", 2: "3+4", 3: "4+3", 4: "8", 5: "9 or 10"}


def group_of_score(primary: int, secondary: int) -> int:
    """The grade group of a Gleason score, given as its two patterns."""
    total = primary + secondary
    if total == 7:
        return 3 if primary > secondary else 2
    return 1 if total < 7 else 4 if total == 8 else 5


def short_name(group: int) -> str:
    """A grade group in the fewest words that people may read."""
    return "No cancer detected" if group == BENIGN else f"Grade group {group}"


def full_name(group: int) -> str:
    """A grade group with the Gleason scores that it covers."""
    return short_name(group) if group == BENIGN else f"{short_name(group)} (Gleason score {_SCORES[group]})"


def confusion(truth: Sequence[int] | NDArray[np.int_], predicted: Sequence[int] | NDArray[np.int_]) -> NDArray[np.int_]:
    """Counts of slides, with a row for each true group and a column for each predicted one."""
    counts = np.zeros((len(GRADE_GROUPS), len(GRADE_GROUPS)), int)
    np.add.at(counts, (np.asarray(truth, int), np.asarray(predicted, int)), 1)
    return counts


def kappa(
    truth: Sequence[int] | NDArray[np.int_],
    predicted: Sequence[int] | NDArray[np.int_],
    weights: Literal["none", "linear", "quadratic"] = "none",
) -> float | None:
    """Cohen's kappa over all six classes, present or not. None where chance alone would agree every time."""
    counts = confusion(truth, predicted)
    distance = np.abs(np.subtract.outer(GRADE_GROUPS, GRADE_GROUPS))
    cost = {"none": distance > 0, "linear": distance, "quadratic": distance**2}[weights]
    by_chance = (cost * np.outer(counts.sum(axis=1), counts.sum(axis=0))).sum()
    return float(1 - (cost * counts).sum() * counts.sum() / by_chance) if by_chance else None
