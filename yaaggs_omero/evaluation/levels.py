"""Predictions for parts and cases, made from those for their slides."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from yaaggs_omero.evaluation.predictions import Prediction
from yaaggs_omero.grades import BENIGN, GRADE_GROUPS
from yaaggs_omero.labels.slide import LabelledSlide


def as_labelled(predictions: Sequence[Prediction]) -> list[Prediction]:
    """Return one prediction for each label, be it that of a slide, a part or a case."""
    return _grouped(predictions, lambda label: label.bag or label.scan.reference)


def by_case(predictions: Sequence[Prediction]) -> list[Prediction]:
    """Return one prediction for each accession number, or for each patient where there is none."""
    return _grouped(predictions, lambda label: (label.case_id, label.accession))


def _grouped(predictions: Sequence[Prediction], key: Callable[[LabelledSlide], Hashable]) -> list[Prediction]:
    groups = defaultdict(list)
    for one in predictions:
        groups[key(one.label)].append(one)
    return [worst_of(group) for group in groups.values()]


def worst_of(slides: Sequence[Prediction]) -> Prediction:
    """Return one prediction for several slides, with their highest predicted and their highest labelled grade.

    As in the worklist, it has no grade if no cancer was found and one of the slides has no grade.
    """
    if len(slides) == 1:
        return slides[0]
    graded = [one for one in slides if one.result.status == "graded"]
    if len(graded) < len(slides) and not any(one.result.grade_group for one in graded):
        worst = next(one for one in slides if one.result.status != "graded")
    else:
        worst = max(graded, key=lambda one: (one.result.grade_group or BENIGN, one.result.cancer_probability or 0))
        likeliest = max(graded, key=lambda one: one.result.cancer_probability or 0).result
        pooled = {"probabilities": likeliest.probabilities, "cancer_probability": likeliest.cancer_probability}
        pooled_flags = {"needs_review": tuple(dict.fromkeys(why for one in graded for why in one.result.needs_review))}
        worst = replace(worst, result=worst.result.model_copy(update=pooled | pooled_flags))
    highest = max((one.label for one in slides), key=lambda label: label.grade_group or BENIGN)
    is_unknown = highest.grade_group != GRADE_GROUPS[-1] and any(one.label.grade_group is None for one in slides)
    group, score = (None, None) if is_unknown else (highest.grade_group, highest.gleason_score)
    return replace(worst, label=replace(worst.label, grade_group=group, gleason_score=score))
