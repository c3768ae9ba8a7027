"""Telling an object that is still as we wrote it from one that somebody has edited, and so made their own.

The description of each ends in a digest of its content. Ownership is no guide: an edit does not change it.
"""

import hashlib
import json
from typing import Any

import omero.all
from omero.rtypes import rstring, unwrap

from yaaggs_omero.omero.connection import Model

_MARK = " Seal "
# Changing what goes into a seal breaks those on every server: earlier results would then never be replaced.
_SHAPE_FIELDS = ("points", "x", "y", "width", "height", "theZ", "theT", "textValue", "strokeColor", "fillColor")


def sealed(item: Model, description: str) -> Model:
    """Describe and seal a finished ROI, map annotation or file annotation."""
    item.description = rstring(f"{description}{_MARK}{_digest(item, description)}")
    return item


def intact_seal(item: Model) -> str | None:
    """Return the object's seal, or None if it has none or its content has changed. Equal seals mean equal content."""
    description, _, seal = (unwrap(item.description) or "").rpartition(_MARK)
    return seal if seal == _digest(item, description) else None


def _digest(item: Model, description: str) -> str:
    content = json.dumps([description, unwrap(item.name), _content(item)])
    return hashlib.sha256(content.encode()).hexdigest()[:16]


def _content(item: Model) -> list[Any]:
    match item:
        case omero.model.MapAnnotation():
            return [(pair.name, pair.value) for pair in item.getMapValue() or ()]
        case omero.model.FileAnnotation() if item.file is not None:
            return unwrap([item.file.name, item.file.size, item.file.hash])
        case omero.model.Roi():
            # Deleting a shape can leave a gap in the list.
            return sorted(_shape_content(shape) for shape in item.copyShapes() if shape is not None)
        case _:
            return []


def _shape_content(shape: Model) -> str:
    fields = [unwrap(getattr(shape, field, None)) for field in _SHAPE_FIELDS]
    return json.dumps([*fields, shape.transform is None])
