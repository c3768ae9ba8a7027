"""What grading says about one slide, and its file form `result.json`."""

from collections.abc import Collection
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from yaaggs_omero import __version__, grades
from yaaggs_omero.errors import NotGradableError
from yaaggs_omero.slides.references import Reference, Scan, parse_reference
from yaaggs_omero.slides.slide import Frame
from yaaggs_omero.storage import read_versioned

NOTICE = "For research use only."
DEMONSTRATION_NOTICE = f"{NOTICE} Demonstration model, trained on drawings: it says nothing about real tissue."
PARTIAL = "Partial - no cancer in the tissue assessed"  # QuPath would read a colon as a subclass

Probability = Annotated[float, Field(ge=0, le=1)]


class ReviewReason(StrEnum):
    """Why a grade deserves a second look. The values are stored in results, so they never change."""

    UNCERTAIN_GRADE = "uncertain_grade"
    STAGES_DISAGREE = "stages_disagree"
    UNFAMILIAR_TISSUE = "unfamiliar_tissue"
    UNUSUAL_STAIN = "unusual_stain"
    OUT_OF_FOCUS = "out_of_focus"
    LITTLE_TISSUE = "little_tissue"
    TISSUE_NOT_ASSESSED = "tissue_not_assessed"
    COARSE_SCAN = "coarse_scan"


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

    outline: tuple[tuple[int, int], ...]
    length_mm: float
    cancer_length_mm: float


class UnassessedArea(_Value):
    """Tissue that the model did not see. `outline` is an open ring in the frame's pixels, or empty outside it."""

    reason: str = Field(description="ink, too_pale, missing_pixels, out_of_focus, other_scene or too_small")
    area_mm2: float
    outline: tuple[tuple[int, int], ...] = ()


class Answer(_Value):
    """All of a result but its shapes, which are nearly all of its size."""

    format: int = 1
    slide: str
    name: str
    scan_version: str = Field(default="", description="Changes when the slide's pixels may have")
    omero_group: int | None = None
    status: Literal["graded", "not_graded"]
    reason: str | None = None
    message: str = Field(description="The grade in words, or why there is none")
    grade_group: Annotated[int, Field(ge=0, le=5)] | None = None
    probabilities: Annotated[tuple[Probability, ...], Field(min_length=6, max_length=6)] | None = None
    cancer_probability: Probability | None = None
    plausible_groups: tuple[int, ...] = Field(default=(), description="A conformal set, with the grade among them")
    barely_seen_groups: tuple[int, ...] = Field(default=(), description="By the model, in its training")
    needs_review: tuple[str, ...] = ()
    cancer_length_mm: float | None = Field(default=None, description="In the piece with the most cancer")
    cancer_share: Probability | None = Field(default=None, description="Of that piece's length")
    pattern_4_share: Probability | None = Field(default=None, description="Null, since no estimate is good enough yet")
    tissue_mm2: float | None = Field(default=None, description="All the tissue found, assessed or not")
    unassessed_share: Probability | None = Field(default=None, description="Of that tissue")
    patches: int = 0
    model: str
    demonstration: bool = False
    precision: str | None = None
    screened_patches: int = Field(default=0, description="Those that only the screen saw, and found plainly benign")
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

    @property
    def headline(self) -> str:
        """The answer in the fewest words, for a tag or a class."""
        if self.grade_group is None:
            return "Not graded"
        return PARTIAL if self.is_partial else grades.short_name(self.grade_group, self.barely_seen_groups)

    @property
    def is_partial(self) -> bool:
        """Whether no cancer was found, but some tissue was not assessed. That does not earn "No cancer detected"."""
        return self.grade_group is not None and message_for(self.grade_group, (), self.needs_review) == PARTIAL


class Result(Answer):
    """A slide has either a grade, or a reason and no grade."""

    frame: Frame | None = None
    tile_threshold: Probability = Field(default=0.5, description="A tile counts as cancer from this probability")
    pieces: tuple[Piece, ...] = ()
    unassessed: tuple[UnassessedArea, ...] = ()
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
        return self.model_copy(update={"tiles": (), "pieces": (), "unassessed": ()})

    def to_json(self) -> bytes:
        return self.model_dump_json(indent=1).encode()


def message_for(grade_group: int, barely_seen: Collection[int], needs_review: Collection[str]) -> str:
    """Return a grade in words."""
    is_partial = grade_group == grades.BENIGN and ReviewReason.TISSUE_NOT_ASSESSED in needs_review
    return PARTIAL if is_partial else grades.full_name(grade_group, barely_seen)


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
