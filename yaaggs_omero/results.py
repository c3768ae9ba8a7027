"""What grading says about one slide, and its file form `result.json`."""

from collections.abc import Collection
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, computed_field, model_validator

from yaaggs_omero import __version__, grades
from yaaggs_omero.errors import NotGradableError
from yaaggs_omero.references import Reference, Scan, parse_reference
from yaaggs_omero.slide import Frame
from yaaggs_omero.storage import read_versioned

NOTICE = "For research use only."
DEMONSTRATION_NOTICE = f"{NOTICE} Demonstration model, trained on drawings: it says nothing about real tissue."
PARTIAL = "Partial - no cancer in the tissue assessed"  # QuPath would read a colon as a subclass
SUSPICIOUS = "Suspicious"

Probability = Annotated[float, Field(ge=0, le=1)]
Ring = tuple[tuple[int, int], ...]


class Answer(StrEnum):
    """What we say of a slide. The first and the third are the sure answers."""

    CANCER = "cancer"
    SUSPICIOUS = "suspicious"
    NO_CANCER_DETECTED = "no_cancer_detected"
    PARTIAL = "partial"
    NOT_GRADED = "not_graded"


class ReviewReason(StrEnum):
    """Why a grade deserves a second look. The values are stored in results, so they never change."""

    POSSIBLE_CANCER = "possible_cancer"  # every slide that is graded as suspicious has this one
    UNCERTAIN_GRADE = "uncertain_grade"
    STAGES_DISAGREE = "stages_disagree"
    UNFAMILIAR_TISSUE = "unfamiliar_tissue"
    UNUSUAL_STAIN = "unusual_stain"
    OUT_OF_FOCUS = "out_of_focus"
    LITTLE_TISSUE = "little_tissue"
    TISSUE_NOT_ASSESSED = "tissue_not_assessed"
    COARSE_SCAN = "coarse_scan"


_UNSURE_WORDS = {Answer.SUSPICIOUS: SUSPICIOUS, Answer.PARTIAL: PARTIAL, Answer.NOT_GRADED: "Not graded"}
_DOUBTS_OF_BENIGN = {ReviewReason.UNCERTAIN_GRADE, ReviewReason.STAGES_DISAGREE, ReviewReason.UNFAMILIAR_TISSUE}


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class Tile(_Value):
    """One patch, in the frame's pixels and clipped to it. Neighbours share their edges exactly."""

    x: int
    y: int
    width: int
    height: int
    cancer_probability: Probability
    tissue_share: Probability | None = Field(default=None, description="How much of it is tissue, and not glass")
    pattern: Literal[3, 4, 5] | None = Field(default=None, description="A cancer tile's likely Gleason pattern")


class Piece(_Value):
    """One connected piece of tissue. `outline` is an open ring in the frame's pixels."""

    outline: Ring
    length_mm: float
    cancer_length_mm: float
    core: int | None = Field(default=None, description="Its core's place in `cores`, from 0. A crumb is in no core")


class Core(_Value):
    """One needle core, with its fragments joined. The lengths are estimates, from the section that shows the most."""

    length_mm: float
    cancer_length_mm: float | None = Field(description="Null if the slide is suspicious")
    sections: int = Field(ge=1, description="How many sections of it lie on the slide")


class Region(_Value):
    """Tissue that looks like cancer. The outline and its holes are open rings in the frame's pixels."""

    outline: Ring
    holes: tuple[Ring, ...] = ()
    peak_probability: Probability


class UnassessedArea(_Value):
    """Tissue that the model did not see. `outline` is an open ring in the frame's pixels, or empty outside it."""

    reason: str = Field(description="ink, too_pale, missing_pixels, out_of_focus, other_scene or too_small")
    area_mm2: float
    outline: Ring = ()


class Summary(_Value):
    """All of a result but its shapes, which are nearly all of its size."""

    format: int = 1
    slide: str
    name: str
    scan_version: str = Field(default="", description="Changes when the slide's pixels may have")
    omero_group: int | None = None
    scanner: str | None = Field(default=None, description="As far as the file tells, with the pixel size")
    status: Literal["graded", "not_graded"]
    reason: str | None = None
    message: str = Field(description="The grade in words, or why there is none")
    grade_group: Annotated[int, Field(ge=0, le=5)] | None = Field(
        default=None, description="For a suspicious slide, this is the likeliest group if it is cancer"
    )
    probabilities: Annotated[tuple[Probability, ...], Field(min_length=6, max_length=6)] | None = None
    cancer_probability: Probability | None = None
    plausible_groups: tuple[int, ...] = Field(default=(), description="A conformal set, with the grade among them")
    barely_seen_groups: tuple[int, ...] = Field(default=(), description="By the model, in its training")
    needs_review: tuple[str, ...] = ()
    cancer_length_mm: float | None = Field(default=None, description="In the core with the most. Null if suspicious")
    cancer_share: Probability | None = Field(default=None, description="Of that core's length")
    cores: tuple[Core, ...] = Field(default=(), description="The one with the most cancer is first. Empty before 0.2")
    core_count_in_doubt: bool = Field(default=False, description="Sections and cores could not be told apart")
    pattern_4_share: Probability | None = Field(default=None, description="Null, since no estimate is good enough yet")
    tissue_mm2: float | None = Field(default=None, description="All the tissue found, assessed or not")
    unassessed_share: Probability | None = Field(default=None, description="Of that tissue")
    patches: int = 0
    model: str
    demonstration: bool = False
    precision: str | None = None
    screened_patches: int = Field(default=0, description="Those that the detector skipped. Since 0.2 it skips none")
    case_id: str | None = Field(default=None, description="The patient where one is known, and otherwise the case")
    accession: str | None = Field(default=None, description="The number of the case, which is one biopsy visit")
    part: str | None = Field(default=None, description="The container within the case, such as A")
    notice: str
    created: datetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    software: str = f"yaaggs-omero {__version__}"

    @property
    def reference(self) -> Reference:
        return parse_reference(self.slide)

    @property
    def scan(self) -> Scan:
        return Scan(self.reference, self.name, self.scan_version, self.omero_group)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def answer(self) -> Answer:
        """What we say of the slide. Decide by this, and never by `grade_group` alone."""
        return answer_of(self.grade_group, self.needs_review)

    @property
    def sure_group(self) -> int | None:
        """The group that people may be shown: that of a sure cancer, 0 if no cancer was detected, and else None."""
        return self.grade_group if self.answer in (Answer.CANCER, Answer.NO_CANCER_DETECTED) else None

    @property
    def headline(self) -> str:
        """The answer in the fewest words, for a tag or a class."""
        if self.sure_group is None:
            return _UNSURE_WORDS[self.answer]
        return grades.short_name(self.sure_group, self.barely_seen_groups)

    @property
    def core_count(self) -> int | None:
        """How many cores lie on the slide, or None if that is in doubt or was not measured."""
        return None if self.core_count_in_doubt or not self.cores else len(self.cores)

    @property
    def positive_core_count(self) -> int | None:
        """How many of them hold cancer, or None if they have no count or the slide has no sure answer."""
        if self.core_count is None or self.sure_group is None:
            return None
        return sum(bool(core.cancer_length_mm) for core in self.cores)

    @property
    def is_partial(self) -> bool:
        """Whether no cancer was found, but some tissue was not assessed. That does not earn "No cancer detected"."""
        return self.answer == Answer.PARTIAL

    @property
    def is_misworded(self) -> bool:
        """Whether an earlier release, which had no suspicious answer, wrote that this slide has no cancer."""
        return self.answer == Answer.SUSPICIOUS and self.message != SUSPICIOUS


class Result(Summary):
    """A slide has either a grade, or a reason and no grade."""

    frame: Frame | None = None
    tile_threshold: Probability = Field(default=0.5, description="A tile counts as cancer from this probability")
    pieces: tuple[Piece, ...] = ()
    unassessed: tuple[UnassessedArea, ...] = ()
    regions: tuple[Region, ...] | None = Field(default=None, description="The strongest is first. Null before 0.2")
    heat_map: str | None = Field(
        default=None,
        description="A grey PNG of the whole frame, in base64. 0 is glass, and 1 to 255 are probabilities from 0 to 1",
    )
    tiles: tuple[Tile, ...] = ()

    @model_validator(mode="after")
    def _has_a_grade_or_a_reason(self) -> Self:
        answers = (self.grade_group, self.probabilities, self.cancer_probability)
        if self.status == "graded":
            if None in answers or self.frame is None or not self.tiles or self.reason:
                raise ValueError("a graded slide needs a grade, probabilities, a frame and tiles, and no reason")
        elif not self.reason or any(answer is not None for answer in answers):
            raise ValueError("a slide that is not graded needs a reason, and no grade")
        return self

    def without_shapes(self) -> Self:
        """Return the result without its tiles and outlines, so that a list of many takes little memory."""
        return self.model_copy(update={"tiles": (), "pieces": (), "unassessed": (), "regions": None, "heat_map": None})

    def to_json(self) -> bytes:
        return self.model_dump_json(indent=1).encode()


def answer_of(grade_group: int | None, needs_review: Collection[str]) -> Answer:
    """Return the answer that a group and its flags make. A benign slide whose flags hint at cancer is suspicious."""
    if grade_group is None:
        return Answer.NOT_GRADED
    if ReviewReason.POSSIBLE_CANCER in needs_review:
        return Answer.SUSPICIOUS
    if grade_group != grades.BENIGN:
        return Answer.CANCER
    if _DOUBTS_OF_BENIGN.intersection(needs_review):
        return Answer.SUSPICIOUS
    return Answer.PARTIAL if ReviewReason.TISSUE_NOT_ASSESSED in needs_review else Answer.NO_CANCER_DETECTED


def message_for(grade_group: int, barely_seen: Collection[int], needs_review: Collection[str]) -> str:
    """Return the answer in words, with the Gleason scores of a sure cancer."""
    return _UNSURE_WORDS.get(answer_of(grade_group, needs_review)) or grades.full_name(grade_group, barely_seen)


def notice_for(demonstration: bool) -> str:
    return DEMONSTRATION_NOTICE if demonstration else NOTICE


def not_graded(scan: Scan, error: NotGradableError, model_id: str, demonstration: bool) -> Result:
    return Result(
        slide=str(scan.reference),
        name=scan.name,
        scan_version=scan.version,
        omero_group=scan.group_id,
        status="not_graded",
        reason=error.reason.value,
        message=error.message,
        model=model_id,
        demonstration=demonstration,
        notice=notice_for(demonstration),
    )


def read_result(path: str | Path) -> Result:
    """Read a `result.json` of this or any earlier format."""
    return read_versioned(Path(path), Result)
