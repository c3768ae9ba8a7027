"""Cut the tissue into patches, on a grid that is centred on the tissue and not on the glass."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from yaaggs_omero.slides.colours import TYPICAL_STAIN as TYPICAL_STAIN
from yaaggs_omero.slides.colours import Mask, restaining_table, stained
from yaaggs_omero.slides.flaws import blurred_in, missing_in
from yaaggs_omero.slides.quality import sharpness_of
from yaaggs_omero.slides.reading_ahead import read_ahead
from yaaggs_omero.slides.sampling import Sampler
from yaaggs_omero.slides.shapes import Window
from yaaggs_omero.slides.slide import Box, Pixels, Slide
from yaaggs_omero.slides.tissue import SURVEY_MPP, Tissue, no_tissue

_GAIN_LIMITS = (0.4, 3.0)
_EDGE_SEARCH_PX = 3  # of the tissue mask, each way
_RUN_PX = 2_000_000

_Cell = tuple[int, int, Box]  # column, row, and place in the sampler's pixels


@dataclass(frozen=True)
class Patching:
    """How a slide becomes patches. These settings travel in the model folder."""

    patch_px: int = 360
    mpp: float = 1.0
    least_tissue_share: float = 0.02  # low, because cancer is missed most often at the tissue's edge
    stain_target: tuple[float, float, float] | None = None  # each slide's mean density is scaled to this
    icc_profiles: Literal["ignored"] = "ignored"  # OMERO's pixels come without them
    grid_centre: Literal["all_tissue", "largest_piece"] = "all_tissue"  # no far speck can move the second
    reduction: int = 1  # a patch is shrunk by this factor for the detector, after the checks of its quality

    @property
    def input_px(self) -> int:
        return self.patch_px // self.reduction

    @property
    def coarsest_mpp(self) -> float:
        """A scan with larger pixels lacks the detail that the patches of training had."""
        return 1.25 * self.mpp


@dataclass(frozen=True)
class Patch:
    column: int
    row: int
    box: Box  # in the frame's pixels, clipped to it
    pixels: Pixels
    sharpness: float
    tissue_share: float


@dataclass(frozen=True)
class Cell:
    """One square of the grid. The masks cover `window`, which is its place in the survey."""

    patch: Patch | None  # if it holds enough tissue
    window: Window
    missing: Mask
    blurred: Mask


def cut_patches(slide: Slide, tissue: Tissue, patching: Patching) -> Iterator[Patch]:
    """Yield at least one patch, with no check of quality. `Examination` adds the checks."""
    found = False
    for cell in cut_cells(slide, tissue, patching):
        if cell.patch:
            found = True
            yield cell.patch
    if not found:
        raise no_tissue()


def cut_cells(slide: Slide, tissue: Tissue, patching: Patching, shift: tuple[float, float] = (0, 0)) -> Iterator[Cell]:
    """Yield each square of the grid that touches the tissue, row by row. `shift` moves the grid, in patches."""
    sampler = Sampler.for_resolution(slide, patching.mpp, outside=tissue.glass)
    table = _stain_table(tissue, patching)
    reduction = max(1, round(SURVEY_MPP / patching.mpp))

    def cell_of(column: int, row: int, box: Box, picture: Image.Image) -> Cell:
        place = _Place.of(box, sampler, tissue.mask)
        low_power = np.asarray(picture.reduce(reduction))
        faint, mask = tissue.faint.readable[place.window], tissue.mask[place.window]
        missing = missing_in(place.fitted(low_power), tissue.thumbnail[place.window], mask, bool(faint.any()))
        if faint.any():
            picture = tissue.faint.deepened(picture, np.pad(faint, place.overhang))
            low_power = np.asarray(picture.reduce(reduction))
        # Judged by its own pixels, since the mask's depend on where the tissue lies on the glass.
        share = float(stained(low_power, tissue.glass, SURVEY_MPP).mean())
        if share < patching.least_tissue_share:
            return Cell(None, place.window, missing, np.zeros_like(mask))
        picture = picture.point(table) if table else picture
        pixels = np.asarray(picture)
        blurred = place.fitted(blurred_in(pixels, 255 if table else tissue.glass[1]))
        shown = np.asarray(picture.reduce(patching.reduction))
        patch = Patch(column, row, _in_frame(box, sampler), shown, sharpness_of(pixels), share)
        return Cell(patch, place.window, missing, blurred)

    def cells_of(run: Sequence[_Cell]) -> list[Cell]:
        pictures = _pictures(sampler, run, patching.patch_px)
        return [cell_of(*square, picture) for square, picture in zip(run, pictures, strict=True)]

    for cells in read_ahead(cells_of, _runs(sampler, tissue, patching, shift), slide.readers):
        yield from cells


@dataclass(frozen=True)
class _Place:
    """Where a square of the grid lies in the survey, and by how many pixels it overhangs each of the survey's sides."""

    window: Window
    overhang: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, box: Box, sampler: Sampler, mask: Mask) -> "_Place":
        sides, overhang = [], []
        for start, length, size, limit in zip(
            (box.y, box.x), (box.height, box.width), sampler.size[::-1], mask.shape, strict=True
        ):
            first, last = (round(edge * limit / size) for edge in (start, start + length))
            sides.append(slice(min(max(first, 0), limit), min(max(last, 0), limit)))
            overhang.append((max(0, -first), max(0, last - limit)))
        return cls((sides[0], sides[1]), tuple(overhang))

    def fitted(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return a map of the whole square, of any size, resampled to the window."""
        for axis, (side, (before, after)) in enumerate(zip(self.window, self.overhang, strict=True)):
            inside = side.stop - side.start
            centres = (np.arange(inside) + before + 0.5) / max(1, before + inside + after)
            values = values.take((centres * values.shape[axis]).astype(int), axis)
        return values


def _runs(sampler: Sampler, tissue: Tissue, patching: Patching, shift: tuple[float, float]) -> Iterator[list[_Cell]]:
    """Neighbouring cells of a row that touch the tissue, as many as one read should bring."""
    centred_on = tissue if patching.grid_centre == "all_tissue" else replace(tissue, mask=_largest_piece(tissue.mask))
    patch_um = patching.patch_px * patching.mpp
    xs, ys = (_grid_lines(sampler, tissue, centred_on, axis, patch_um, shift[axis]) for axis in (0, 1))
    to_mask_x, to_mask_y = tissue.mask.shape[1] / sampler.size[0], tissue.mask.shape[0] / sampler.size[1]
    longest = max(1, _RUN_PX // ((xs[1] - xs[0]) * (ys[1] - ys[0])))
    for row, (top, bottom) in enumerate(pairwise(ys)):
        band = tissue.mask[_covering(top, bottom, to_mask_y)]
        cells = [
            (column, row, Box(left, top, right - left, bottom - top))
            for column, (left, right) in enumerate(pairwise(xs))
        ]
        touching = [band[:, _covering(left, right, to_mask_x)].any() for left, right in pairwise(xs)]
        for (run,) in ndimage.find_objects(ndimage.label(touching)[0]):
            yield from (cells[start : min(start + longest, run.stop)] for start in range(run.start, run.stop, longest))


def _pictures(sampler: Sampler, run: Sequence[_Cell], patch_px: int) -> list[Image.Image]:
    first, last = run[0][2], run[-1][2]
    if len(run) == 1:  # it may be too large to read at once
        return [Image.fromarray(sampler.resample(first, patch_px, patch_px, Image.Resampling.BICUBIC))]
    strip = Image.fromarray(sampler.read(Box(first.x, first.y, last.x + last.width - first.x, first.height)))
    crops = (strip.crop((box.x - first.x, 0, box.x - first.x + box.width, box.height)) for _, _, box in run)
    return [crop.resize((patch_px, patch_px), Image.Resampling.BICUBIC) for crop in crops]


def _covering(start: int, stop: int, scale: float) -> slice:
    return slice(max(0, math.floor(start * scale)), max(0, math.ceil(stop * scale)))


def _largest_piece(mask: Mask) -> Mask:
    pieces, _ = ndimage.label(mask, np.ones((3, 3)))
    return pieces == np.bincount(pieces[mask]).argmax()


def _grid_lines(
    sampler: Sampler, tissue: Tissue, centred_on: Tissue, axis: int, patch_um: float, shift: float
) -> list[int]:
    """Where patches meet along x (axis 0) or y (axis 1), in the sampler's pixels."""
    start, stop = (_tissue_edge(sampler, centred_on, axis, far) for far in (False, True))
    step = patch_um / sampler.mpp[axis]
    count = max(1, math.ceil((stop - start) / step))
    first = start - round((count * step - (stop - start)) / 2) + round(shift * step)
    before, after = 0, count
    if shift or centred_on is not tissue:
        occupied = np.flatnonzero(tissue.mask.any(axis=axis))
        ends = np.array([occupied[0], occupied[-1] + 1]) * sampler.size[axis] / tissue.mask.shape[1 - axis]
        before, after = math.floor((ends[0] - first) / step), math.ceil((ends[1] - first) / step)
    return [first + round(index * step) for index in range(before, after + 1)]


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


def _stain_table(tissue: Tissue, patching: Patching) -> list[int] | None:
    if patching.stain_target is None:
        return None
    gains = np.array(patching.stain_target) / np.maximum(tissue.mean_density, 1e-3)
    return restaining_table(tissue.glass, gains.clip(*_GAIN_LIMITS))
