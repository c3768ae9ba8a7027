"""Encode one slide for training, exactly as grading does. Workers import this, so it loads no PyTorch."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.card import Backbone, Precision
from yaaggs_omero.model.feature_map import Encoder, encoded
from yaaggs_omero.model.folder import encoder_on, read_weights
from yaaggs_omero.model.processors import chosen_device
from yaaggs_omero.model.seen import fingerprint_of
from yaaggs_omero.slide import Pixels, Slide
from yaaggs_omero.tissue.examination import Examination
from yaaggs_omero.tissue.patching import Patching
from yaaggs_omero.tissue.survey import Tissue

if TYPE_CHECKING:
    from yaaggs_omero.model.detector import Detector

Arrays = dict[str, Any]  # what the cache keeps of a slide

_SKETCH_PX = 32


@dataclass(frozen=True)
class Encoding:
    """All that another process needs in order to encode slides."""

    backbone: Backbone
    weights_file: Path
    detector_key: str
    patching: Patching

    def __hash__(self) -> int:
        return hash(self.detector_key)

    def loaded(self, device: str) -> Callable[[Slide], Arrays]:
        encoder = encoder_on(
            chosen_device(device), Precision.FP32, self._detector, self.patching.input_px, self.detector_key
        )
        return partial(arrays_of, patching=self.patching, encoder=encoder)

    def _detector(self) -> "Detector":
        from yaaggs_omero.model.detector import stored_detector

        if not os.access(self.weights_file, os.R_OK):
            raise YaaggsError(
                f"The backbone in {self.weights_file.parent} cannot be read. Give an --out that the workers may read, "
                "by the same path."
            )
        return stored_detector(self.backbone, read_weights(self.weights_file))


def arrays_of(slide: Slide, patching: Patching, encoder: Encoder) -> Arrays:
    examination, cells, shares, features = Examination(slide, patching), [], [], []
    for patch, rows in encoded(examination.patches(), encoder):
        cells.append((patch.column, patch.row))
        shares.append(patch.tissue_share)
        features.append(rows[0].copy())
    return {
        "cells": np.array(cells),
        "features": np.array(features, np.float32),
        "tissue_share": np.array(shares, np.float32),
        "fingerprint": fingerprint_of(examination.tissue.thumbnail),
        "is_partial": examination.findings.account.is_partial,
        "sketch": _sketch_of(examination.tissue),
    }


def _sketch_of(tissue: Tissue) -> Pixels:
    picture = Image.fromarray(tissue.thumbnail).crop(Image.fromarray(tissue.mask).getbbox())
    return np.asarray(picture.convert("L").resize((_SKETCH_PX, _SKETCH_PX), Image.Resampling.BILINEAR))
