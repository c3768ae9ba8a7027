"""The slides to learn from, with their patches."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from yaaggs_omero.errors import NotGradableError, YaaggsError
from yaaggs_omero.grades import GRADE_GROUPS
from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.card import SplitCounts
from yaaggs_omero.progress import track
from yaaggs_omero.slides.patches import Patching
from yaaggs_omero.slides.references import Opener
from yaaggs_omero.training.cache import CachedPatches, cached_patches

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Example:
    label: LabelledSlide
    patches: CachedPatches


@dataclass(frozen=True)
class Cohort:
    train: list[Example]
    tune: list[Example]
    left_out: int  # slides that could not be read


def read_cohort(slides: Sequence[LabelledSlide], opener: Opener, patching: Patching) -> Cohort:
    """Read the train and tune slides into the cache. Test slides are never opened."""
    wanted = [slide for slide in slides if slide.split in ("train", "tune")]
    _require_both_classes(wanted)  # before hours of reading, as well as after
    examples = []
    for slide in track(wanted, "Reading slides", len(wanted)):
        try:
            examples.append(Example(slide, cached_patches(slide.scan, opener, patching)))
        except NotGradableError as error:
            log.warning("Left out %s: %s", slide.scan.reference, error)
    _require_both_classes([example.label for example in examples])
    train, tune = ([one for one in examples if one.label.split == split] for split in ("train", "tune"))
    return Cohort(train, tune, len(wanted) - len(examples))


def _require_both_classes(slides: Sequence[LabelledSlide]) -> None:
    graded = [slide for slide in slides if slide.grade_group is not None]
    train = {slide.is_cancer for slide in graded if slide.split == "train"}
    if len(train) < 2:
        lacking = "benign slide" if True in train else "cancer slide with a grade group"
        raise YaaggsError(f"The train split has no readable {lacking}. Training needs both kinds: label more slides.")
    if not any(slide.split == "tune" for slide in graded):
        raise YaaggsError("The tune split has no readable slide with a grade. Label slides of more cases.")


def counts_of(examples: Sequence[Example]) -> SplitCounts:
    groups = [example.label.grade_group for example in examples]
    return SplitCounts(
        cases=len({example.label.case_id for example in examples}),
        patches=sum(example.patches.count for example in examples),
        slides_by_group=tuple(groups.count(group) for group in GRADE_GROUPS),
        slides_of_unknown_group=groups.count(None),
    )
