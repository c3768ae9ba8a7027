"""Cut the tissue into patches, and note the flaws of each."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from yaaggs_omero.readers.sampling import Sampler
from yaaggs_omero.readers.tiles import TileCache
from yaaggs_omero.slide import Box, Pixels, Slide
from yaaggs_omero.tissue.colours import restaining_table, stained
from yaaggs_omero.tissue.grid import Grid, Square
from yaaggs_omero.tissue.masks import Mask, Window
from yaaggs_omero.tissue.patching import Patching
from yaaggs_omero.tissue.quality import blurred_in, missing_in, sharpness_of
from yaaggs_omero.tissue.survey import SURVEY_MPP, Tissue

_GAIN_LIMITS = (0.4, 3.0)


@dataclass(frozen=True)
class Patch:
    column: int
    row: int
    box: Box  # in the frame's pixels, clipped to it
    pixels: Pixels
    tissue_share: float


@dataclass(frozen=True)
class Cell:
    """One square of the grid. The masks cover `window`, which is its place in the survey."""

    patch: Patch | None  # if it holds enough tissue
    window: Window
    missing: Mask
    blurred: Mask
    sharpness: float = 0.0  # of the patch


class Cutter:
    """Cuts one slide along its grid."""

    def __init__(self, slide: Slide, tissue: Tissue, patching: Patching) -> None:
        self._tissue, self._patching, self._table = tissue, patching, _stain_table(tissue, patching)
        self._sampler = Sampler.for_resolution(TileCache(slide), patching.mpp, outside=tissue.glass)
        self._grid = Grid(self._sampler, tissue, patching.patch_px * patching.mpp, patching.grid_centre != "all_tissue")
        self._to_survey = max(1, round(SURVEY_MPP / patching.mpp))
        self._judged_px = round(patching.patch_px * min(1, patching.mpp))  # sharpness is judged at 1 micron per pixel

    def cells(self) -> Iterator[Cell]:
        """Yield each square of the grid that touches the tissue, with its flaws."""
        for cells in _read_ahead(self._cells_of, self._grid.runs(), self._sampler.slide.readers):
            yield from cells

    def _cells_of(self, run: Sequence[Square]) -> list[Cell]:
        return list(map(self._cell_of, run, _pictures(self._sampler, run, self._patching.patch_px)))

    def _cell_of(self, square: Square, picture: Image.Image) -> Cell:
        tissue, place = self._tissue, _Place.of(square.box, self._sampler, self._tissue.mask)
        low_power, mask = np.asarray(picture.reduce(self._to_survey)), tissue.mask[place.window]
        is_faint = bool(tissue.faint.readable[place.window].any())
        missing = missing_in(place.fitted(low_power), tissue.thumbnail[place.window], mask, is_faint)
        if is_faint:
            picture = tissue.faint.deepened(picture, np.pad(tissue.faint.readable[place.window], place.overhang))
            low_power = np.asarray(picture.reduce(self._to_survey))
        # Judged by its own pixels, since the mask's depend on where the tissue lies on the glass.
        share = float(stained(low_power, tissue.glass, SURVEY_MPP).mean())
        if share < self._patching.least_tissue_share:
            return Cell(None, place.window, missing, np.zeros_like(mask))
        picture = picture.point(self._table) if self._table else picture
        shown = np.asarray(picture.reduce(self._patching.reduction))
        green = np.asarray(picture.getchannel("G").resize((self._judged_px,) * 2, Image.Resampling.BICUBIC))
        patch = Patch(square.column, square.row, _in_frame(square.box, self._sampler), shown, share)
        blurred = place.fitted(blurred_in(green, 255 if self._table else tissue.glass[1]))
        return Cell(patch, place.window, missing, blurred, sharpness_of(green))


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


def _pictures(sampler: Sampler, run: Sequence[Square], patch_px: int) -> list[Image.Image]:
    first, last = run[0].box, run[-1].box
    if len(run) == 1:  # it may be too large to read at once
        return [Image.fromarray(sampler.resample(first, patch_px, patch_px, Image.Resampling.BICUBIC))]
    strip = Image.fromarray(sampler.read(Box(first.x, first.y, last.x + last.width - first.x, first.height)))
    crops = (strip.crop((box.x - first.x, 0, box.x - first.x + box.width, box.height)) for _, _, box in run)
    return [crop.resize((patch_px, patch_px), Image.Resampling.BICUBIC) for crop in crops]


def _in_frame(box: Box, sampler: Sampler) -> Box:
    width, height = sampler.size
    left, right = (round(min(max(x, 0), width) * sampler.downsample[0]) for x in (box.x, box.x + box.width))
    top, bottom = (round(min(max(y, 0), height) * sampler.downsample[1]) for y in (box.y, box.y + box.height))
    return Box(left, top, right - left, bottom - top)


def _stain_table(tissue: Tissue, patching: Patching) -> list[int] | None:
    if patching.stain_target is None:
        return None
    gains = np.array(patching.stain_target) / np.maximum(tissue.mean_density, 1e-3)
    return restaining_table(tissue.glass, gains.clip(*_GAIN_LIMITS))


def _read_ahead(
    read: Callable[[Sequence[Square]], list[Cell]], runs: Iterable[Sequence[Square]], threads: int
) -> Iterator[list[Cell]]:
    """Read the runs in other threads, so that the network never waits for a disk or a server.

    They come in order, and only a few ahead, so that memory stays flat. No read outlives this.
    """
    pool, pending = ThreadPoolExecutor(threads, "reader"), deque[Future[list[Cell]]]()
    try:
        for run in runs:
            pending.append(pool.submit(read, run))
            if len(pending) > threads + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
