"""A backbone's features for every patch of a cohort, kept in the cache so that memory holds only a batch."""

import io
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from yaaggs_omero.model.card import id_of
from yaaggs_omero.model.detector import Detector
from yaaggs_omero.model.folder import serialised
from yaaggs_omero.model.grader import FeatureMap
from yaaggs_omero.model.runtime import encoder_for
from yaaggs_omero.progress import track
from yaaggs_omero.storage import write_whole
from yaaggs_omero.training.cache import cache_folder, digest
from yaaggs_omero.training.cohort import Example

_LONG_JOB_PATCHES = 2000


def is_long_job(examples: Sequence[Example]) -> bool:
    return sum(example.patches.count for example in examples) >= _LONG_JOB_PATCHES


class FeatureStore:
    """Holds for the backbone's weights as they are now. The detector's last layer may still change."""

    def __init__(self, detector: Detector, examples: Sequence[Example], patch_px: int) -> None:
        self._detector = detector
        self._folder = cache_folder("features") / digest(detector.description, id_of(serialised(detector.backbone)))
        missing = [one for one in examples if not (self._folder / f"{one.patches.key}.npy").exists()]
        if not missing:
            return
        encode = encoder_for(detector, patch_px, is_long_job(examples))
        for example in track(missing, "Scoring every patch", len(missing)):
            stored = io.BytesIO()
            np.save(stored, encode(example.patches.pixels(range(example.patches.count))).numpy())
            write_whole({self._folder / f"{example.patches.key}.npy": stored.getvalue()})

    def features(self, example: Example) -> Tensor:
        return torch.from_numpy(np.load(self._folder / f"{example.patches.key}.npy"))

    def feature_map(self, example: Example) -> FeatureMap:
        features = self.features(example)
        return FeatureMap(torch.tensor(example.patches.cells()), features, self._detector.cancer_probability(features))
