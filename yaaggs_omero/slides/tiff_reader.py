"""OME-TIFF and plain TIFF, tiled or not, through tifffile."""

import logging
import math
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import tifffile
import zarr
from PIL import Image

from yaaggs_omero.errors import NotGradableError, Reason
from yaaggs_omero.slides.decoding import decoding, not_in_colour, on_background, require_decodable_at_once
from yaaggs_omero.slides.slide import Box, Level, Pixels, checked_frame, file_readers

_MICRONS_PER_OME_UNIT = {"pm": 1e-6, "Å": 1e-4, "nm": 1e-3, "µm": 1, "μm": 1, "um": 1, "mm": 1e3, "cm": 1e4, "m": 1e6}
_MICRONS_PER_TIFF_UNIT = {tifffile.RESUNIT.INCH: 25_400, tifffile.RESUNIT.CENTIMETER: 10_000}
_JPEG_END = b"\xff\xd9"
_SMALLEST_SCAN_SHARE = 0.25  # of the largest picture's area: anything smaller is taken for a label or an overview

# tifffile logs a damaged file's name, and goes on. We report the damage ourselves, without the name.
logging.getLogger("tifffile").disabled = True


class TiffReader:
    """A `Slide` of the largest picture in the file."""

    def __init__(self, path: Path, mpp: float | None) -> None:
        self._path = path
        self.readers = file_readers()
        with ExitStack() as unless_opened, decoding(path):
            self._file = unless_opened.enter_context(tifffile.TiffFile(path))
            series = _scan_in(self._file)
            self._axes = series.axes.replace("C", "S")
            self._colours = series.shape[self._axes.index("S")] if "S" in self._axes else 1
            self.levels = [Level(level.sizes["width"], level.sizes["height"]) for level in series.levels]
            for level in series.levels:
                _require_complete(level)
            if not self._is_in_colour(series):
                raise not_in_colour()
            self.frame = checked_frame(self.levels[0], _recorded_mpp(self._file, series), mpp)
            self._arrays = [_as_array(series, level) for level in range(len(self.levels))]
            unless_opened.pop_all()

    def _is_in_colour(self, series: tifffile.TiffPageSeries) -> bool:
        """Samples may be RGB or RGBA. Three channels may be RGB stored apart, as Bio-Formats writes it."""
        colours = (3, 4) if "S" in series.axes else (3,)
        return series.dtype == np.uint8 and sorted(self._axes) == ["S", "X", "Y"] and self._colours in colours

    def read(self, level: int, box: Box) -> Pixels:
        wanted = {"X": slice(box.x, box.x + box.width), "Y": slice(box.y, box.y + box.height), "S": slice(None)}
        with decoding(self._path):
            stored = self._arrays[level][tuple(wanted[axis] for axis in self._axes)]
        pixels = np.ascontiguousarray(stored.transpose([self._axes.index(axis) for axis in "YXS"]))
        return pixels if self._colours == 3 else on_background(Image.fromarray(pixels))

    def close(self) -> None:
        self._file.close()


def _scan_in(file: tifffile.TiffFile) -> tifffile.TiffPageSeries:
    if not file.pages:
        raise ValueError("it ends before its first picture")
    areas = [series.sizes["width"] * series.sizes["height"] for series in file.series]
    if sum(area >= _SMALLEST_SCAN_SHARE * max(areas) for area in areas) > 1:
        # Grading one of them could call a slide benign whose cancer is in another.
        raise NotGradableError(
            Reason.UNSUPPORTED_FORMAT,
            "The file holds several scans. Import it into OMERO, which separates them, or save each as its own file.",
        )
    return file.series[areas.index(max(areas))]


def _require_complete(level: tifffile.TiffPageSeries) -> None:
    for page in level.pages:
        if page is None or page.keyframe is None:
            raise ValueError("a plane is missing")
        require_decodable_at_once(0 if page.keyframe.is_memmappable else math.prod(page.keyframe.chunks[:2]))
        ends = [offset + size for offset, size in zip(page.dataoffsets, page.databytecounts, strict=True)]
        if max(ends) > page.parent.filehandle.size:
            raise ValueError("it ends before its pixels do")
        if len(ends) < math.prod(page.keyframe.chunked) or not any(page.databytecounts):
            raise ValueError("tiles are missing")


def _as_array(series: tifffile.TiffPageSeries, level: int) -> Any:
    """An array that decodes only the tiles asked for. Tiles that the scanner left out are white."""
    # Uncompressed pixels often come as one strip, which would be read whole for every patch.
    if len(series.pages) == 1 and (page := series.levels[level].keyframe).is_memmappable:
        return page.asarray(out="memmap")
    _refuse_cut_jpegs(series.levels[level].keyframe)
    return zarr.open_array(series.aszarr(level=level, fillvalue=255), mode="r")


def _refuse_cut_jpegs(page: tifffile.TiffPage) -> None:
    """The decoder would fill the rest of a tile with grey, and the tissue there would pass for glass."""
    decode = page.decode

    def checked(data: bytes | None, *args: Any, **kwargs: Any) -> Any:
        if data and _JPEG_END not in data:
            raise ValueError("a tile is cut short")
        return decode(data, *args, **kwargs)

    if page.compression == tifffile.COMPRESSION.JPEG:
        page.decode = checked


def _recorded_mpp(file: tifffile.TiffFile, series: tifffile.TiffPageSeries) -> tuple[float, float] | None:
    if file.ome_metadata:
        for pixels in ElementTree.fromstring(file.ome_metadata).iterfind(".//{*}Pixels"):
            sizes = [(pixels.get(f"PhysicalSize{axis}"), pixels.get(f"PhysicalSize{axis}Unit", "µm")) for axis in "XY"]
            microns = [
                float(n) * _MICRONS_PER_OME_UNIT[unit] for n, unit in sizes if n and unit in _MICRONS_PER_OME_UNIT
            ]
            if int(pixels.attrib["SizeX"]) == series.sizes["width"] and len(microns) == 2:
                return microns[0], microns[1]
    page = series.keyframe
    microns_per_unit = _MICRONS_PER_TIFF_UNIT.get(tifffile.RESUNIT(page.resolutionunit))
    if microns_per_unit and "XResolution" in page.tags and all(page.resolution):
        return microns_per_unit / page.resolution[0], microns_per_unit / page.resolution[1]
    return None
