"""The pictures that a backbone learns from. Each slide's are cut once, and kept in the cache as JPEG."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
from PIL import Image

from yaaggs_omero.cache import entry_of_slide, require_room, write_checked
from yaaggs_omero.references import Opener
from yaaggs_omero.slide import Pixels
from yaaggs_omero.tissue.examination import Examination
from yaaggs_omero.tissue.patching import Patching
from yaaggs_omero.training.features import EncodedSlide

_JPEG = {"quality": 95, "subsampling": 0}  # a fifth of the room of raw pixels, and finer than scanners store them
_BYTES_OF_A_PIXEL = 0.6


def require_room_for_patches(slides: Iterable[EncodedSlide], patching: Patching) -> None:
    patches = sum(slide.patches for slide in slides if not _entry_of(slide).exists())
    require_room(patches * patching.input_px**2 * _BYTES_OF_A_PIXEL, "the pictures that the backbone learns from")


def cache_patches(slide: EncodedSlide, opener: Opener, patching: Patching) -> None:
    """Store the slide's patches in the order of its features, unless they are there and sound."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(_entry_of(slide)) as archive:
        if archive.testzip() is None and len(archive.namelist()) == slide.patches:
            return
    contents = io.BytesIO()
    with closing(opener(slide.label.scan.reference)) as opened, zipfile.ZipFile(contents, "w") as archive:
        for index, patch in enumerate(Examination(opened, patching).patches()):
            with archive.open(f"{index}.jpg", "w") as picture:
                Image.fromarray(patch.pixels).save(picture, "JPEG", **_JPEG)
    write_checked(
        _entry_of(slide), contents.getvalue()
    )  # a zip file is read from its end, so the checksum does no harm


def cached_patches(slide: EncodedSlide, indices: Iterable[int]) -> Iterator[Pixels]:
    with zipfile.ZipFile(_entry_of(slide)) as archive:
        for index in indices:
            yield np.asarray(Image.open(io.BytesIO(archive.read(f"{index}.jpg"))))


def _entry_of(slide: EncodedSlide) -> Path:
    return entry_of_slide("patches", str(slide.label.scan.reference), slide.patches_key)
