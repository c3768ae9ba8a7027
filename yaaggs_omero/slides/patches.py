"""Cut the tissue into patches, on a grid that is centred on the tissue and not on the glass."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from PIL import Image
from scipy import ndimage

from yaaggs_omero.slides.colours import restained, stained
from yaaggs_omero.slides.sampling import Sampler
from yaaggs_omero.slides.slide import Box, Pixels, Slide
from yaaggs_omero.slides.tissue import SURVEY_MPP, Tissue, no_tissue

TYPICAL_STAIN = (0.27, 0.62, 0.38)  # mean optical density of H&E-stained prostate, for red, green and blue
_GAIN_LIMITS = (0.4, 3.0)
_EDGE_SEARCH_PX = 3  # of the tissue mask, each way


@dataclass(frozen=True)
class Patching:
    """How a slide becomes patches. These settings travel in the model folder."""

    patch_px: int = 360
    mpp: float = 1.0
    least_tissue_share: float = 0.02  # low, because cancer is missed most often at the tissue's edge
    stain_target: tuple[float, float, float] | None = None  # each slide's mean density is scaled to this
    icc_profiles: Literal["ignored"] = "ignored"  # OMERO's pixels come without them


@dataclass(frozen=True)
class Patch:
    column: int
    row: int
    box: Box  # in the frame's pixels, clipped to it
    pixels: Pixels


def cut_patches(slide: Slide, tissue: Tissue, patching: Patching) -> Iterator[Patch]:
    """Yield at least one patch, row by row, reading each only when it is asked for."""
    sampler = Sampler.for_resolution(slide, patching.mpp, outside=tissue.glass)
    xs, ys = (_grid_lines(sampler, tissue, axis, patching.patch_px * patching.mpp) for axis in (0, 1))
    to_mask_x, to_mask_y = tissue.mask.shape[1] / sampler.size[0], tissue.mask.shape[0] / sampler.size[1]
    found = False
    for row, (top, bottom) in enumerate(pairwise(ys)):
        for column, (left, right) in enumerate(pairwise(xs)):
            if not tissue.mask[_covering(top, bottom, to_mask_y), _covering(left, right, to_mask_x)].any():
                continue
            box = Box(left, top, right - left, bottom - top)
            pixels = sampler.resample(box, patching.patch_px, patching.patch_px, Image.Resampling.BICUBIC)
            # Judged by its own pixels, since the mask's depend on where the tissue lies on the glass.
            low_power = np.asarray(Image.fromarray(pixels).reduce(max(1, round(SURVEY_MPP / patching.mpp))))
            if stained(low_power, tissue.glass, SURVEY_MPP).mean() >= patching.least_tissue_share:
                found = True
                yield Patch(column, row, _in_frame(box, sampler), _normalised(pixels, tissue, patching))
    if not found:
        raise no_tissue()


def _covering(start: int, stop: int, scale: float) -> slice:
    return slice(max(0, math.floor(start * scale)), max(0, math.ceil(stop * scale)))


def _grid_lines(sampler: Sampler, tissue: Tissue, axis: int, patch_um: float) -> list[int]:
    """Where patches meet along x (axis 0) or y (axis 1), in the sampler's pixels."""
    start, stop = (_tissue_edge(sampler, tissue, axis, far) for far in (False, True))
    step = patch_um / sampler.mpp[axis]
    count = max(1, math.ceil((stop - start) / step))
    first = start - round((count * step - (stop - start)) / 2)
    return [first + round(index * step) for index in range(count + 1)]


def _tissue_edge(sampler: Sampler, tissue: Tissue, axis: int, far: bool) -> int:
    """Where the tissue starts, or stops, to the sampler's pixel. The mask alone would be off by several."""
    mask = tissue.mask if axis else tissue.mask.T  # either way, its first index runs along the axis
    scale_along, scale_across = sampler.size[axis] / mask.shape[0], sampler.size[1 - axis] / mask.shape[1]
    occupied = np.flatnonzero(mask.any(axis=1))
    rough = occupied[-1] + 1 if far else occupied[0]
    near = slice(max(0, rough - _EDGE_SEARCH_PX), rough + _EDGE_SEARCH_PX)
    start, depth = round((rough - _EDGE_SEARCH_PX) * scale_along), round(2 * _EDGE_SEARCH_PX * scale_along)
    blur = round(scale_along)

    hit = np.zeros(depth, bool)
    touching = ndimage.binary_dilation(mask[near].any(axis=0), iterations=_EDGE_SEARCH_PX)
    for (run,) in ndimage.find_objects(ndimage.label(touching)[0]):
        side, length = round(run.start * scale_across), round((run.stop - run.start) * scale_across)
        strip = sampler.read(Box(side, start, length, depth) if axis else Box(start, side, depth, length))
        smooth = ndimage.uniform_filter(strip.astype(np.float32), (blur, blur, 1)).round().astype(np.uint8)
        hit |= stained(smooth, tissue.glass, sampler.mpp[axis]).any(axis=1 if axis else 0)
    if not hit.any():
        return round(rough * scale_along)
    return start + int(np.flatnonzero(hit)[-1] + 1 if far else np.flatnonzero(hit)[0])


def _in_frame(box: Box, sampler: Sampler) -> Box:
    left, right = (round(np.clip(x, 0, sampler.size[0]) * sampler.downsample[0]) for x in (box.x, box.x + box.width))
    top, bottom = (round(np.clip(y, 0, sampler.size[1]) * sampler.downsample[1]) for y in (box.y, box.y + box.height))
    return Box(left, top, right - left, bottom - top)


def _normalised(pixels: Pixels, tissue: Tissue, patching: Patching) -> Pixels:
    if patching.stain_target is None:
        return pixels
    gains = np.array(patching.stain_target) / np.maximum(tissue.mean_density, 1e-3)
    return restained(pixels, tissue.glass, gains.clip(*_GAIN_LIMITS))
