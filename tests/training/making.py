"""Options and features for tests of training."""

from dataclasses import replace

import torch

from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.card import Method
from yaaggs_omero.readers.files import open_file
from yaaggs_omero.readers.folders import state_of
from yaaggs_omero.references import Scan
from yaaggs_omero.training.start import Options, frozen_features

# Even random features tell the drawings apart, and fitting linear layers to them ends alike on every processor.
TINY = Options("test_resnet", False, Method.FROZEN, stain_normalisation=False, demonstration=True)


def labelled(path, grade_group=1, case_id="case", **more):
    return LabelledSlide(Scan(path, path.name, state_of(path).version), case_id, grade_group, "train", **more)


def tiny_features(**changes):
    return frozen_features(open_file, replace(TINY, **changes), torch.device("cpu"))


def encoded(path):
    """Put a slide's features into the cache, as training does."""
    return encode(tiny_features(), labelled(path))


def encode(features, label):
    if isinstance(outcome := features.encode_all([label], "Encoding")[label], Exception):
        raise outcome
    return outcome
