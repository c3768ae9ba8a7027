"""A backbone's features for every patch of a cohort, kept in the cache so that memory holds only a batch."""

import functools
import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import timm
import torch
from torch import Tensor

from yaaggs_omero.cache import digest, entry_of_slide
from yaaggs_omero.model.card import Precision, id_of
from yaaggs_omero.model.detector import Detector
from yaaggs_omero.model.feature_map import FEATURES_VERSION, Encoder, FeatureMap
from yaaggs_omero.model.networks import serialised
from yaaggs_omero.model.torch_runtime import encoder_for, has_fast_bf16, torch_encoder
from yaaggs_omero.progress import track
from yaaggs_omero.storage import write_whole
from yaaggs_omero.training import distributed
from yaaggs_omero.training.cohort import Example

_LONG_JOB_PATCHES = 2000


def scoring_encoder(detector: Detector, examples: Sequence[Example], patch_px: int, bf16: bool) -> Encoder:
    """Return an encoder for one pass over these slides. It is compiled only if the pass is long enough to gain."""
    precision = Precision.BF16 if bf16 else Precision.FP32
    if sum(example.patches.count for example in examples) < _LONG_JOB_PATCHES:
        return torch_encoder(detector, precision)
    return encoder_for(detector, patch_px, precision)


class FeatureStore:
    """The features that the backbone gives with its present weights. The detector's last layer may still change.

    Training slides are scored in bf16 where that is faster. Tuning slides set the thresholds, and are scored in fp32.
    """

    def __init__(self, detector: Detector, examples: Sequence[Example], patch_px: int) -> None:
        self._detector = detector
        self._has_bf16 = has_fast_bf16(detector.mean.device)
        self._name = FEATURES_VERSION, timm.__version__, detector.description, id_of(serialised(detector.backbone))
        encoder = functools.cache(lambda bf16: scoring_encoder(detector, examples, patch_px, bf16))
        missing = [example for example in distributed.share_of(examples) if not self._file(example).exists()]
        for example in track(missing, "Scoring every patch", len(missing)):
            stored, encode = io.BytesIO(), encoder(self._in_bf16(example))
            np.save(stored, encode(example.patches.pixels(range(example.patches.count))))
            write_whole({self._file(example): stored.getvalue()})
        distributed.wait()

    def _in_bf16(self, example: Example) -> bool:
        return self._has_bf16 and example.label.split == "train"

    def _file(self, example: Example) -> Path:
        name = f"{digest(self._name, example.patches.key, self._in_bf16(example))}.npy"
        return entry_of_slide("features", str(example.label.scan.reference), name)

    def features(self, example: Example) -> Tensor:
        return torch.from_numpy(np.load(self._file(example)))

    def feature_map(self, example: Example) -> FeatureMap:
        features = self.features(example)
        probabilities = self._detector.cancer_probability(features)
        return FeatureMap(np.array(example.patches.cells()), features.numpy(), probabilities.numpy())
