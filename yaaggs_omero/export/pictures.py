"""The pictures of a graded slide, and what the worklist draws on them."""

import base64
import io
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import shapely
from PIL import Image

from yaaggs_omero.export import captions
from yaaggs_omero.export.files import MAP, OVERVIEW, SPOTS, THUMBNAIL, VIEWER
from yaaggs_omero.export.overview import draw_overview
from yaaggs_omero.export.panels import draw_map
from yaaggs_omero.export.regions import (
    Bounds,
    cancer_regions,
    heat_map,
    tile_outline,
    tissue_outline,
    top_spots,
    unassessed_areas,
)
from yaaggs_omero.readers.sampling import Sampler
from yaaggs_omero.results import Answer, Result, Tile
from yaaggs_omero.slide import Box, Frame, Pixels, Slide

_THUMBNAIL_PX = 400
_MAP_PX = 900
_CLOSE_UP_PX = (1200, 800)  # the patch, and a little round it
_CLOSE_UP_MPP = 0.5  # as through a 20x objective


def pictures_of(result: Result, thumbnail: Pixels, slide: Slide) -> dict[str, bytes]:
    """Return each file's content by its name."""
    small = Image.fromarray(thumbnail)
    small.thumbnail((_THUMBNAIL_PX, _THUMBNAIL_PX))
    tissue_map, map_bounds = draw_map(result, thumbnail, _MAP_PX)
    tissue = tissue_outline(result)
    spots = {name: _view_of(tile, tissue, slide.frame) for name, tile in zip(SPOTS, top_spots(result), strict=False)}
    drawing = json.dumps(_drawing(result, slide.frame, map_bounds, list(spots.values())), separators=(",", ":"))
    return {
        OVERVIEW: draw_overview(result, thumbnail),
        THUMBNAIL: _jpeg(small),
        MAP: _jpeg(tissue_map),
        VIEWER: f"document.currentScript.drawing = {drawing};\n".encode(),
        **{name: _jpeg(_close_up(slide, bounds)) for name, bounds in spots.items()},
    }


def redrawn(result: Result, pictures: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return a slide's stored pictures with a new overview, which is drawn on the thumbnail without the scan."""
    thumbnail = Image.new("RGB", (_THUMBNAIL_PX, _THUMBNAIL_PX), "white")
    with suppress(KeyError, OSError):  # the answer matters more than a thumbnail that is lost or damaged
        thumbnail = Image.open(io.BytesIO(pictures[THUMBNAIL])).convert("RGB")
    return {**pictures, OVERVIEW: draw_overview(result, np.asarray(thumbnail))}


def _view_of(tile: Tile, tissue: shapely.Geometry, frame: Frame) -> Bounds:
    """Return a close-up's place in the frame. It is centred on the tile's tissue, which may lie at one edge."""
    inside = tile_outline(tile).intersection(tissue)
    centre = (tile_outline(tile) if inside.is_empty else inside).centroid
    across, down = _CLOSE_UP_PX[0] * _CLOSE_UP_MPP / frame.mpp_x / 2, _CLOSE_UP_PX[1] * _CLOSE_UP_MPP / frame.mpp_y / 2
    return centre.x - across, centre.y - down, centre.x + across, centre.y + down


def _close_up(slide: Slide, bounds: Bounds) -> Image.Image:
    """Return that part of the slide in its own colours, which the detector may not have seen."""
    sampler = Sampler.for_resolution(slide, _CLOSE_UP_MPP)
    left, top, right, bottom = (round(edge / by) for edge, by in zip(bounds, sampler.downsample * 2, strict=True))
    box = Box(left, top, right - left, bottom - top)
    is_halved = box.width > 1.9 * _CLOSE_UP_PX[0]  # plain averaging then looks as good, and is twice as fast
    method = Image.Resampling.BOX if is_halved else Image.Resampling.BICUBIC
    return Image.fromarray(sampler.resample(box, *_CLOSE_UP_PX, method))


def _drawing(result: Result, frame: Frame, map_bounds: Bounds, spots: list[Bounds]) -> dict[str, Any]:
    """Return the shapes that go with the pictures, in microns. A box is its left, top, width and height."""

    def points(shape: shapely.Geometry) -> list[int]:
        return (shapely.get_coordinates(shape) * (frame.mpp_x, frame.mpp_y)).round().astype(int).ravel().tolist()

    def box(bounds: Bounds) -> list[int]:
        left, top, right, bottom = points(shapely.multipoints([bounds[:2], bounds[2:]]))
        return [left, top, right - left, bottom - top]

    def rings(shapes: list[shapely.Geometry]) -> list[list[int]]:
        return [points(ring) for shape in shapes for ring in shapely.get_rings(shapely.get_parts(shape))]

    heat, heat_bounds = heat_map(result)
    heat.save(png := io.BytesIO(), "PNG")
    regions = cancer_regions(result) if result.answer in (Answer.CANCER, Answer.SUSPICIOUS) else []
    return {
        "mpp": round(max(frame.mpp_x, frame.mpp_y), 2),
        "map": box(map_bounds),
        "spots": list(map(box, spots)),
        "heat": {
            "at": box(heat_bounds),
            "picture": f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}",
        },
        "tiles": [
            [*box(tile_outline(tile).bounds), captions.probability_words(tile.cancer_probability)]
            for tile in result.tiles
        ],
        "regions": rings([region.outline for region in regions]),
        "unassessed": rings([outline for _, outline in unassessed_areas(result)]),
    }


def _jpeg(picture: Image.Image) -> bytes:
    content = io.BytesIO()
    picture.save(content, "JPEG", quality=80)
    return content.getvalue()
