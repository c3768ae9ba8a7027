"""A slide as stage 1 saw it: one row of features for each patch, and the patch's cell in the grid."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product, tee
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from yaaggs_omero.slide import Pixels
from yaaggs_omero.tissue.patches import Patch

Values = NDArray[np.float32]
Cells = NDArray[np.int64]  # a column and a row for each patch
Weights = Mapping[str, NDArray[Any]]  # by their names in the weights file
Encoder = Callable[[Iterable[Pixels]], Iterator[Values]]  # yields each patch's rows, as `Detector.forward` gives them

# Raise this with any change to the features that given weights make of a patch, or to how they are compiled or stored.
# It is part of the names of cached features and compiled detectors.
FEATURES_VERSION = 2

BACKBONE_WEIGHTS = "detector.backbone."  # the start of their names
LARGE_WEIGHTS_BYTES = 200e6  # from this size, the workers share the weights, which costs a tenth of their speed
WINDOW = list(product((-1, 0, 1), repeat=2))
_NEIGHBOURS_SHARE = 2 / 3


@dataclass(frozen=True)
class FeatureMap:
    """Each field has one entry for each patch."""

    cells: Cells
    features: Values
    cancer_probability: Values
    tissue_share: Values

    def rows(self, chosen: NDArray[Any]) -> "FeatureMap":
        return FeatureMap(*(values[chosen] for values in vars(self).values()))


def encoded(patches: Iterable[Patch], encoder: Encoder) -> Iterator[tuple[Patch, Values]]:
    """Yield each patch with its rows of features. Grading and training both get their features here."""
    ours, encoders = tee(patches)
    return zip(ours, encoder(patch.pixels for patch in encoders), strict=True)


def side_by_side(maps: Sequence[FeatureMap]) -> FeatureMap:
    """Return one map of several slides, with glass between them."""
    cells = [maps[0].cells]
    for one in maps[1:]:
        cells.append(one.cells + np.array([cells[-1][:, 0].max() + 2 - one.cells[:, 0].min(), 0]))
    others = zip(*((one.features, one.cancer_probability, one.tissue_share) for one in maps), strict=True)
    return FeatureMap(np.concatenate(cells), *map(np.concatenate, others))


def neighbours_in(maps: Sequence[Cells]) -> NDArray[np.int64]:
    """Return, for each cell of all the maps, the rows of its 3 x 3 window. An empty cell is the row after the last."""
    places = [(slide, column, row) for slide, cells in enumerate(maps) for column, row in cells.tolist()]
    rows = {place: index for index, place in enumerate(places)}
    return np.array([[rows.get((s, x + dx, y + dy), len(rows)) for dx, dy in WINDOW] for s, x, y in places])


def smoothed(cells: Cells, values: Values) -> Values:
    """Move each cell's value towards the mean of the tissue in its 3 x 3 window, since cancer grows in one piece."""
    neighbours = neighbours_in([cells])
    means = np.append(values, 0)[neighbours].sum(axis=1) / (neighbours < len(cells)).sum(axis=1)
    return (values + _NEIGHBOURS_SHARE * (means - values)).astype(np.float32)


def log_odds(probabilities: Values, least: float = 1e-6) -> Values:
    """Return the logarithm of the odds, of probabilities that are first kept `least` away from 0 and from 1."""
    return logit(probabilities.clip(least, 1 - least))
