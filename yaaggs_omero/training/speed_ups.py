"""Make a saved model faster: try the faster precisions, and make the screen. Neither can cost the model."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from yaaggs_omero.errors import kind_and_place
from yaaggs_omero.model.card import CARD_FILE, INT8_FILES, SCREEN_FILES, ModelCard, id_of
from yaaggs_omero.model.networks import Networks
from yaaggs_omero.model.processors import fast_precisions
from yaaggs_omero.storage import write_whole
from yaaggs_omero.training.cohort import Cohort
from yaaggs_omero.training.features import FeatureStore
from yaaggs_omero.training.model_card import MODEL_CARD_FILE, model_card
from yaaggs_omero.training.precision_trials import try_precision
from yaaggs_omero.training.screening import make_screen
from yaaggs_omero.training.trials import Trials

FEWEST_SLIDES = 20

log = logging.getLogger(__name__)


def add_speed_ups(folder: Path, card: ModelCard, networks: Networks, store: FeatureStore, cohort: Cohort) -> ModelCard:
    """Add each speed-up to the model's folder as soon as it is made, and return the card that the folder then has."""
    if len(cohort.tune) < FEWEST_SLIDES or not card.method.scores_patches:
        return card
    log.info("The model is saved. What follows only makes it faster, and may be interrupted.")
    trials = Trials(card, networks, store, cohort)
    for device in dict.fromkeys([networks.detector.mean.device, torch.device("cpu")]):  # it may be served on a CPU
        for precision in sorted(fast_precisions(device.type)):
            with _or_without(f"Trying {precision}"):
                networks.to(device)
                agreement, int8 = try_precision(trials, precision)
                changes = {"precisions": card.precisions | {precision: agreement}}
                changes_of_int8 = {"int8_id": id_of(b"".join(int8))} if int8 else {}
                card = _saved(folder, card.model_copy(update=changes | changes_of_int8), INT8_FILES, int8)
    with _or_without("Making the screen"):
        networks.cpu()
        if made := make_screen(trials):
            card = _saved(folder, card.model_copy(update={"screen": made[0]}), SCREEN_FILES, made[1])
    return card


@contextmanager
def _or_without(step: str) -> Iterator[None]:
    started = time.monotonic()
    try:
        yield
        log.info("%s took %.0f s.", step, time.monotonic() - started)
    except Exception as error:  # OpenVINO, NNCF and PyTorch each raise their own kinds
        log.warning("%s failed (%s). The model works without that, but more slowly.", step, kind_and_place(error))


def _saved(folder: Path, card: ModelCard, names: tuple[str, str], graph: tuple[bytes, bytes] | None) -> ModelCard:
    files = dict(zip(names, graph or (), strict=False))
    files |= {MODEL_CARD_FILE: model_card(card).encode(), CARD_FILE: card.model_dump_json(indent=1).encode()}
    write_whole({folder / name: content for name, content in files.items()})
    return card
