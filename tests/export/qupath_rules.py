"""What makes QuPath 0.6 and 0.7, the strictest versions, refuse a GeoJSON file."""

import json
from collections.abc import Iterator

import shapely


def refusals(content: bytes) -> list[str]:
    document = json.loads(content)
    features = document if isinstance(document, list) else document["features"]
    return [problem for feature in features for problem in _feature_problems(feature)]


def _feature_problems(feature) -> Iterator[str]:
    nulls = [key for key in ("id", "geometry", "properties") if feature.get(key, "") is None]
    if nulls:
        yield f"null {nulls}"
        return
    yield from _geometry_problems(feature["geometry"])
    properties = feature["properties"]
    if properties.get("name", "") is None:
        yield "null name"
    kind = properties.get("classification")
    if isinstance(kind, dict) and "colorRGB" not in kind and not isinstance(kind.get("color"), list):
        yield "a class without a colour triple"
    measurements = properties.get("measurements", {})
    if isinstance(measurements, dict) and any(isinstance(v, str) and v != "NaN" for v in measurements.values()):
        yield "a text measurement"


def _geometry_problems(geometry) -> Iterator[str]:
    if geometry["type"] not in ("Polygon", "MultiPolygon"):
        yield geometry["type"]
        return
    polygons = [geometry["coordinates"]] if geometry["type"] == "Polygon" else geometry["coordinates"]
    if any(ring[0] != ring[-1] for rings in polygons for ring in rings):
        yield "an open ring"
        return
    parts = [shapely.Polygon(rings[0], rings[1:]) for rings in polygons]
    if not all(part.is_valid for part in parts):
        yield "an invalid polygon"
    elif sum(part.area for part in parts) > shapely.union_all(parts).area + 1e-6:
        yield "overlapping parts"
