"""Whether one model is really better than another, from a bootstrap that draws the same cases for both."""

from collections.abc import Collection, Sequence
from typing import Any

from yaaggs_omero.evaluation.metrics import Outcomes, interval, point_estimates, resampled_rows
from yaaggs_omero.evaluation.predictions import Prediction

FEWEST_CASES = 10  # a bootstrap over fewer gives intervals that are far too narrow


def compare(new: Sequence[Prediction], old: Sequence[Prediction], seen: Collection[int] = ()) -> dict[str, Any]:
    """Return the new model's metrics minus the old one's, on the slides that both graded and neither learnt from.

    `new` and `old` list the same slides in the same order. `seen` holds the positions of those that either learnt from.
    """
    pairs = [pair for position, pair in enumerate(zip(new, old, strict=True)) if position not in seen]
    both = [pair for pair in pairs if all(one.result.status == "graded" for one in pair)]
    ours, theirs = (Outcomes.of([pair[side] for pair in both]) for side in (0, 1))
    resamples = [_differences(ours[rows], theirs[rows]) for rows in resampled_rows(ours.case)]
    differences = {
        name: interval(value, [resample[name] for resample in resamples])
        for name, value in _differences(ours, theirs).items()
    }
    cases = len(set(ours.case))
    return {
        "slides": len(both),
        "cases": cases,
        "left_out_as_seen": len(new) - len(pairs),
        "left_out_as_not_graded": len(pairs) - len(both),
        "differences": differences,
        "verdict": _verdict(differences) if cases >= FEWEST_CASES else "too_few_cases",
    }


def verdict_sentence(verdict: str, new: str, old: str) -> str:
    return {
        "better": f"{new} grades better than {old}.",
        "better_but_misses_more": f"{new} agrees with the grades better than {old}, but misses more cancers.",
        "misses_more": f"{new} misses more cancers than {old}, and is not shown to grade better.",
        "worse": f"{new} grades worse than {old}.",
        "undecided": f"These slides do not show that {new} grades better or worse than {old}.",
        "too_few_cases": f"Fewer than {FEWEST_CASES} cases are new to both {new} and {old}: too few to compare them.",
    }[verdict]


def _differences(new: Outcomes, old: Outcomes) -> dict[str, float | None]:
    before = point_estimates(old)
    return {
        name: None if value is None or (earlier := before[name]) is None else value - earlier
        for name, value in point_estimates(new).items()
    }


def _verdict(differences: dict[str, dict[str, float | None]]) -> str:
    """Return the comparison's verdict, as a key for `verdict_sentence`.

    Quadratic kappa alone decides which model is better, since among eight metrics some would differ by chance. A model
    that is not worse, but has a lower sensitivity, is said to miss more cancers.
    """
    kappa, misses_more = differences["quadratic_kappa"], (differences["sensitivity"]["high"] or 0) < 0
    if (kappa["high"] or 0) < 0:
        return "worse"
    if (kappa["low"] or 0) > 0:
        return "better_but_misses_more" if misses_more else "better"
    return "misses_more" if misses_more else "undecided"
