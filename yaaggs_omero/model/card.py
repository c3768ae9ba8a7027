"""`model.json`: everything about a model but its weights. Reading it needs no PyTorch."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, model_validator

from yaaggs_omero import __version__
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.rates import Rate
from yaaggs_omero.results import Probability
from yaaggs_omero.storage import read_versioned, write_whole
from yaaggs_omero.tissue.patching import Patching
from yaaggs_omero.upgrades.models import upgraded_card

CARD_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
INT8_FILES = ("int8.xml", "int8.bin")

_FIRST_WITH_TWO_THRESHOLDS = 3  # the format since which the id also covers the card
_DESCRIPTIVE_KEYS = ("id", "created", "software", "training", "tuning_metrics", "performance")  # they change no answer
_LEAST_AGREEMENT = 0.97


class Method(StrEnum):
    """The paper's method, and its three baselines."""

    YAAGGS = "yaaggs"
    FROZEN = "frozen"
    MULTICLASS_MIL = "multiclass-mil"
    CLAM = "clam"

    @property
    def classes(self) -> int:
        """The number of the detector's classes: benign and cancer, or benign and Gleason patterns 3, 4 and 5."""
        return 4 if self == Method.MULTICLASS_MIL else 2

    @property
    def scores_patches(self) -> bool:
        return self != Method.CLAM


class Precision(StrEnum):
    """The detector's arithmetic. fp32 is the reference."""

    FP32 = "fp32"
    BF16 = "bf16"
    FP16 = "fp16"
    INT8 = "int8"


class Int8(NamedTuple):
    """A detector in int8, as OpenVINO's two files. Its trial holds only with the instructions in `needs`."""

    graph: bytes
    weights: bytes
    needs: tuple[str, ...]

    @property
    def id(self) -> str:
        return id_of(self.graph + self.weights)


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class Backbone(_Value):
    """Enough to build the detector again without a model hub."""

    name: str
    licence: str | None = None
    library: Literal["timm", "transformers"] = "timm"
    architecture: str
    arguments: dict[str, Any] = {}
    picture_px: int | None = Field(
        default=None, description="If it takes only one size, each patch is covered with pictures of that size"
    )
    input_px: int | None = Field(default=None, description="Formats 1 and 2 scaled each patch to that size instead")
    mpp: float = Field(default=1.0, description="The scale at which it learnt, or 1 if that is one of several")
    mean: tuple[float, float, float]
    std: tuple[float, float, float]
    pretrained: bool
    pools_tissue: bool = Field(default=False, description="A patch's features are those of its tissue, not its glass")


class GraderShape(_Value):
    """Stage 2. With no networks, one linear layer gives the grade group."""

    width: int = Field(default=0, ge=0)
    members: int = Field(default=0, ge=0, description="Networks in the ensemble")
    reads_scores: bool = Field(default=False, description="They read each patch's probabilities, and not its features")
    neutral_patch: float | None = Field(
        default=None,
        description="The log odds of a patch that says nothing. If this is set, the most suspicious patches decide "
        "whether there is cancer, and stage 2 gives only its group",
    )


class Calibration(_Value):
    """What was learnt from patients whom the networks had not seen: how far their outputs can be trusted."""

    temperature: float = Field(default=1.0, gt=0, description="All six logits are divided by this")
    group_temperature: float = Field(default=1.0, gt=0, description="Those of the cancer's groups are divided by this")
    cancer_slope: float = Field(default=1.0, gt=0, description="The log odds of cancer are multiplied by this")
    cancer_offset: float = Field(default=0.0, description="And then this is added")
    benign_threshold: Probability | None = Field(default=None, description="Under this, no cancer is detected")
    cancer_threshold: Probability | None = Field(default=None, description="From this, a slide has cancer")
    tile_threshold: Probability = 0.5
    plausible_from: Probability = Field(default=1.0, description="A cancer's group is plausible from this probability")
    hot_tile: Probability | None = Field(
        default=None, description="Formats 1 and 2 doubt a benign slide with such a tile"
    )
    distance_limit: float | None = Field(default=None, description="Beyond this, tissue is unfamiliar")
    benign_limit: float | None = Field(default=None, description="Beyond this, a patch is unlike any benign tissue")
    sensitivity: Probability = Field(default=0.95, description="What the benign threshold aims at")
    false_alarms: Probability = Field(default=0.05, description="What the cancer threshold aims at")
    coverage: Probability = Field(default=0.9, description="What the plausible groups aim at")
    caveats: tuple[str, ...] = ()


class Trial(_Value):
    """How a faster precision compared with fp32."""

    slides: int = Field(gt=0)
    same_grade: int
    cancers_lost: int
    at_risk: Probability = Field(default=0, description="The share of new slides whose answer its errors would change")
    offsets: tuple[float, ...] = Field(default=(), description="Added to the features, to undo their mean error")

    @property
    def is_passed(self) -> bool:
        agrees = self.same_grade >= _LEAST_AGREEMENT * self.slides and not self.cancers_lost
        return agrees and self.at_risk <= 1 - _LEAST_AGREEMENT


class Rates(_Value):
    missed: Rate = Field(description="Cancers that read as no cancer detected")
    false_alarms: Rate = Field(description="Benign ones that read as cancer")
    sure: Rate


class Performance(_Value):
    """The answers for patients who had no part in the layers and thresholds that judged them."""

    patients: int = Field(description="Those that the model was made from")
    by_label: Rates
    by_case: Rates


class SplitCounts(_Value):
    cases: int
    patches: int
    slides_by_group: tuple[int, ...]
    slides_of_unknown_group: int


class Training(_Value):
    recipe: str
    seed: int
    continues: str | None = Field(default=None, description="The id of the model that it started from")
    is_adapted: bool = False
    train: SplitCounts
    tune: SplitCounts
    unreadable: int = Field(description="Slides that were left out")
    left_out: dict[str, int] = Field(default={}, description="Those slides, counted by the reason for no grade")
    partly_assessed: int = Field(default=0, description="Slides that were kept, though some tissue was not assessed")
    confounds: tuple[str, ...] = Field(default=(), description="Warnings of what nearly gave the label away")
    settings: dict[str, Any]


class ModelCard(_Value):
    format: int = 3
    id: str = Field(default="", description="A digest of the weights, and of every key that can change an answer")
    method: Method = Method.YAAGGS
    demonstration: bool = False
    created: datetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    software: str = f"yaaggs-omero {__version__}"
    backbone: Backbone
    detector_key: str | None = Field(default=None, description="A digest of the backbone, which names it in the cache")
    patching: Patching
    grader: GraderShape
    calibration: Calibration = Calibration()
    barely_seen_groups: tuple[int, ...] = ()
    precisions: dict[Precision, Trial] = {}
    int8_id: str | None = Field(default=None, description="A digest of the two int8 files")
    int8_needs: tuple[str, ...] = Field(default=("AVX2",), description="The instructions with which int8 was tried")
    training: Training
    tuning_metrics: dict[str, float | None] = {}
    performance: tuple[Performance, ...] = Field(
        default=(), description="By number of patients. The last is this model"
    )

    @model_validator(mode="before")
    @classmethod
    def _upgraded(cls, stored: dict[str, Any]) -> dict[str, Any]:
        return (
            upgraded_card(stored)
            if stored.get("format", _FIRST_WITH_TWO_THRESHOLDS) < _FIRST_WITH_TWO_THRESHOLDS
            else stored
        )


def id_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _model_id(card_json: bytes, weights_digest: bytes) -> str:
    stored = json.loads(card_json, parse_int=float)  # another program may have written 1.0 as 1
    if stored["format"] < _FIRST_WITH_TWO_THRESHOLDS:
        return weights_digest.hex()[:12]
    deciding = {key: value for key, value in stored.items() if key not in _DESCRIPTIVE_KEYS}
    return id_of(weights_digest + json.dumps(deciding, sort_keys=True).encode())


def _digest_of(weights: Path) -> bytes:
    with suppress(FileNotFoundError), weights.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
    return b""


def with_id(card: ModelCard, weights: Path) -> ModelCard:
    return card.model_copy(update={"id": _model_id(card.model_dump_json().encode(), _digest_of(weights))})


def write_folder(folder: Path, card: ModelCard, weights: Path, others: Mapping[str, bytes]) -> None:
    """Write a model folder, with `others` as further files. The card must come from `with_id`."""
    with weights.open("rb") as source:
        pieces = iter(partial(source.read, 1 << 24), b"")
        files: dict[str, bytes | Iterable[bytes]] = {
            **others,
            WEIGHTS_FILE: pieces,
            CARD_FILE: card.model_dump_json(indent=1).encode(),
        }
        write_whole({folder / name: content for name, content in files.items()})
    for name in set(INT8_FILES) - set(files):  # those of a model that this one replaces
        (folder / name).unlink(missing_ok=True)


def read_card(folder: Path) -> ModelCard:
    """Return the card of a model folder, after checking that the weights belong to it."""
    if not (folder / CARD_FILE).is_file():
        raise YaaggsError(f"{folder} is not a model folder: it has no {CARD_FILE}. `yaaggs-omero train` makes one.")
    try:
        card = read_versioned(folder / CARD_FILE, ModelCard)
    except YaaggsError as error:
        raise YaaggsError(f"The model in {folder} cannot be used. {error}") from error
    if _model_id((folder / CARD_FILE).read_bytes(), _digest_of(folder / WEIGHTS_FILE)) != card.id:
        raise YaaggsError(
            f"The model in {folder} is damaged: {CARD_FILE} was edited, or {WEIGHTS_FILE} is missing or is not the "
            "one that it was written for. Copy the folder again. To get other thresholds, train or adapt again."
        )
    return card


def read_card_for_grading(folder: Path) -> ModelCard:
    card = read_card(folder)
    if not card.method.scores_patches:
        raise YaaggsError(
            f"The model in {folder} is of the method {card.method}, which gives no patch probabilities and is for "
            "`evaluate` only. Train with another --method."
        )
    return card


def read_int8_files(folder: Path, card: ModelCard) -> Int8:
    graph, weights = ((folder / name).read_bytes() if (folder / name).is_file() else b"" for name in INT8_FILES)
    if id_of(graph + weights) != card.int8_id:
        raise YaaggsError(
            f"The model in {folder} is damaged: {' or '.join(INT8_FILES)} is missing, or is not the one that "
            f"{CARD_FILE} was written for. Copy the folder again, or use --precision fp32."
        )
    return Int8(graph, weights, card.int8_needs)
