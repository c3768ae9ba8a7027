"""The slides to learn from, grouped by their labels and their patients."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from sklearn.neighbors import NearestNeighbors

from yaaggs_omero.cache import digest
from yaaggs_omero.errors import NotGradableError, YaaggsError
from yaaggs_omero.grades import GRADE_GROUPS
from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.card import SplitCounts
from yaaggs_omero.model.feature_map import FeatureMap, side_by_side
from yaaggs_omero.model.scorer import Linear
from yaaggs_omero.plurals import counted
from yaaggs_omero.training import distributed
from yaaggs_omero.training.features import EncodedSlide, FeatureCache

FEWEST_PATIENTS_OF_A_GROUP = 5
_COPY_DIFFERENCE = 0.13  # between two sketches, as a share of their contrast. Compressing a scan again changes less

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Example:
    """What one label is about: a slide, or all the slides of a part or a case. A cancer is on at least one of them."""

    slides: tuple[EncodedSlide, ...]
    patient: str  # patients who share a copy of a scan count as one

    @property
    def label(self) -> LabelledSlide:
        return self.slides[0].label

    @property
    def patches(self) -> int:
        return sum(slide.patches for slide in self.slides)

    @property
    def key(self) -> str:
        """A digest of its patches."""
        return digest([slide.patches_key for slide in self.slides])

    def feature_map(self, head: Linear | None = None) -> FeatureMap:
        return side_by_side([slide.feature_map(head) for slide in self.slides])


@dataclass(frozen=True)
class Cohort:
    examples: list[Example]
    refused: dict[LabelledSlide, NotGradableError]  # the slides that grading would refuse
    copies: dict[LabelledSlide, LabelledSlide]  # for each copy of a scan, the first slide that shows it

    @property
    def slides(self) -> list[EncodedSlide]:
        return [slide for example in self.examples for slide in example.slides]

    @property
    def left_out(self) -> dict[str, int]:
        """How many slides were refused for each reason."""
        return dict(Counter(sorted(error.reason.value for error in self.refused.values())))

    def of_split(self, split: str) -> list[Example]:
        """Return the examples of `train` or `tune`. A patient with a copy in each is all in `train`."""
        learning = {example.patient for example in self.examples if example.label.split != "tune"}
        return [example for example in self.examples if (example.patient in learning) == (split == "train")]


def read_cohort(labels: Sequence[LabelledSlide], features: FeatureCache) -> Cohort:
    """Encode the slides, and group them. The log names each one that is left out."""
    outcomes = distributed.merged(features.encode_all(distributed.share_of(labels), "Encoding slides"))
    slides, refused = [], {}
    for label in labels:
        if isinstance(outcome := outcomes[label], NotGradableError):
            refused[label] = outcome
            log.warning("Left out %s: %s", label.scan.reference, outcome)
        else:
            slides.append(outcome)
            if outcome.is_partial:
                log.warning("Some tissue of %s was not assessed. The slide is kept.", outcome.label.scan.reference)
    copies = _copies_among(slides)
    cohort = Cohort(_examples(slides, refused, copies), refused, copies)
    if refused:
        log.warning("Left out %d of %s: %s.", len(refused), counted(len(labels), "slide"), in_words(cohort.left_out))
    return cohort


def encoded_again(examples: Sequence[Example], features: FeatureCache, title: str) -> list[Example]:
    """Return the same examples, with the features of another encoder."""
    labels = [slide.label for example in examples for slide in example.slides]
    again = distributed.merged(features.encoded(distributed.share_of(labels), title))
    return [Example(tuple(again[slide.label] for slide in one.slides), one.patient) for one in examples]


def _copies_among(slides: Sequence[EncodedSlide]) -> dict[LabelledSlide, LabelledSlide]:
    """Find the slides that show an earlier one's picture, even if it was converted, turned or mirrored."""
    if not slides:
        return {}
    sketches = np.array([slide.sketch for slide in slides], np.float32)
    sketches -= sketches.mean(axis=(1, 2), keepdims=True)
    sketches /= np.linalg.norm(sketches, axis=(1, 2), keepdims=True) + 1e-6
    index = NearestNeighbors(radius=_COPY_DIFFERENCE).fit(sketches.reshape(len(slides), -1))
    first = np.arange(len(slides))
    for laid in (np.rot90(side, turns, (1, 2)) for side in (sketches, sketches[:, ::-1]) for turns in range(4)):
        alike = index.radius_neighbors(laid.reshape(len(slides), -1), return_distance=False)
        first = np.minimum(first, [found.min(initial=len(slides)) for found in alike])
    return {slide.label: slides[first[at]].label for at, slide in enumerate(slides) if first[at] < at}


def _examples(
    slides: Sequence[EncodedSlide], refused: Iterable[LabelledSlide], copies: dict[LabelledSlide, LabelledSlide]
) -> list[Example]:
    """Group the slides by label. A part with cancer is left out if one of its slides is, which may have held it."""
    patients = DisjointSet(slide.label.case_id for slide in slides)
    for copy, original in copies.items():
        patients.merge(original.case_id, copy.case_id)
    broken = {label.bag for label in refused if label.bag and label.is_cancer}
    bags: dict[object, list[EncodedSlide]] = defaultdict(list)
    for slide in slides:
        if slide.label.bag in broken:
            log.warning(
                "Left out %s: its part's cancer may be on a slide that was left out.", slide.label.scan.reference
            )
        else:
            bags[slide.label.bag or slide.label].append(slide)
    return [Example(tuple(bag), patients[bag[0].label.case_id]) for bag in bags.values()]


def in_words(left_out: dict[str, int]) -> str:
    return ", ".join(f"{count} {reason}" for reason, count in left_out.items())


def patients_by_grade(labels: Iterable[tuple[str, LabelledSlide]], seed: object) -> list[list[str]]:
    """Return the patients in shuffled lists, one list for each highest grade. `labels` has each label's patient."""
    highest: dict[str, float] = defaultdict(float)
    for patient, label in labels:
        highest[patient] = max(highest[patient], 0.5 if label.grade_group is None else label.grade_group)
    shuffled = sorted(highest, key=lambda patient: digest(seed, patient))
    return [[one for one in shuffled if highest[one] == grade] for grade in sorted(set(highest.values()))]


def share_of_patients(labels: Iterable[tuple[str, LabelledSlide]], share: float, seed: int) -> set[str]:
    """Return that share of the patients of each grade. A smaller share is part of a larger one."""
    return {one for alike in patients_by_grade(labels, seed) for one in alike[: math.ceil(share * len(alike))]}


def folds_of(examples: Sequence[Example], count: int, seed: object) -> list[int]:
    """Return each example's fold. A patient is in one fold, and the patients of each grade are spread over all."""
    strata = patients_by_grade(((one.patient, one.label) for one in examples), seed)
    folds = {patient: place % count for place, patient in enumerate(one for alike in strata for one in alike)}
    return [folds[example.patient] for example in examples]


def require_both_kinds(labels: Iterable[LabelledSlide], needs_grades: bool = True) -> None:
    kinds = {label.is_cancer for label in labels if label.grade_group is not None or not needs_grades}
    if len(kinds) < 2:
        lacking = "benign slide" if True in kinds else "cancer slide" + " with a grade group" * needs_grades
        raise YaaggsError(f"There is no readable {lacking} to learn from. A model needs both kinds: label more slides.")


def counts_of(examples: Sequence[Example]) -> SplitCounts:
    groups = [one.label.grade_group for one in examples for _ in range(1 if one.label.is_cancer else len(one.slides))]
    return SplitCounts(
        cases=len({example.patient for example in examples}),
        patches=sum(example.patches for example in examples),
        slides_by_group=tuple(groups.count(group) for group in GRADE_GROUPS),
        slides_of_unknown_group=groups.count(None),
    )


def barely_seen_groups(examples: Sequence[Example], among: Iterable[int] = GRADE_GROUPS[1:]) -> tuple[int, ...]:
    return tuple(
        group
        for group in among
        if len({one.patient for one in examples if one.label.grade_group == group}) < FEWEST_PATIENTS_OF_A_GROUP
    )
