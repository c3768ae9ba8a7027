"""The shapes in a result. All are valid, on whole pixels, and in the frame's coordinates."""

from collections.abc import Iterator
from dataclasses import dataclass

import shapely
from shapely import MultiPolygon, Polygon

from yaaggs_omero.results import Result, Tile


@dataclass(frozen=True)
class Region:
    """Neighbouring tiles that each reach the result's threshold. The outline may have holes."""

    outline: Polygon
    peak_probability: float


def tile_outline(tile: Tile) -> Polygon:
    return shapely.box(tile.x, tile.y, tile.x + tile.width, tile.y + tile.height)


def most_suspicious(result: Result) -> Tile:
    """The tile to look at first. Every graded slide has one, however benign."""
    return max(result.tiles, key=lambda tile: tile.cancer_probability)


def top_spots(result: Result) -> Iterator[Tile]:
    """The hottest tiles, each clear of those before it."""
    taken: list[Polygon] = []
    for tile in sorted(result.tiles, key=lambda tile: -tile.cancer_probability):
        if not any(map(tile_outline(tile).intersects, taken)):
            taken.append(tile_outline(tile))
            yield tile


def cancer_regions(result: Result) -> list[Region]:
    """The slide's regions, strongest first. A slide called benign can have some: name them by `region_class`."""
    hot = [tile for tile in result.tiles if tile.cancer_probability >= result.tile_threshold]
    boxes = [tile_outline(tile) for tile in hot]
    centres = shapely.STRtree(shapely.centroid(boxes))
    regions = [
        Region(
            outline.simplify(0).normalize(),
            max(hot[index].cancer_probability for index in centres.query(outline, "contains")),
        )
        for outline in shapely.get_parts(shapely.union_all(boxes))
    ]
    return sorted(regions, key=lambda region: (-region.peak_probability, -region.outline.area, region.outline.bounds))


def tissue_outline(result: Result) -> Polygon | MultiPolygon:
    """One shape round all the tissue of a graded slide."""
    # Rounding to whole pixels can make a traced outline touch or cross itself.
    rings = [Polygon(piece.outline) for piece in result.pieces if len(set(piece.outline)) >= 3]
    pieces = [shapely.make_valid(ring, method="structure", keep_collapsed=False) for ring in rings]
    tissue = shapely.set_precision(shapely.union_all(pieces), grid_size=1)
    if tissue.is_empty:
        tissue = shapely.union_all([tile_outline(tile) for tile in result.tiles])
    parts = list(shapely.get_parts(tissue.normalize()))
    return parts[0] if len(parts) == 1 else MultiPolygon(parts)
