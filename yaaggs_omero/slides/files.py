"""Open a scan file with the reader that its content calls for."""

import os
from pathlib import Path

import openslide

from yaaggs_omero.errors import NotGradableError, Reason
from yaaggs_omero.slides.openslide_reader import OpenSlideReader
from yaaggs_omero.slides.picture_reader import PictureReader
from yaaggs_omero.slides.slide import Slide
from yaaggs_omero.slides.tiff_reader import TiffReader

_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_PICTURE_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff")


def open_file(path: Path, mpp: float | None = None) -> Slide:
    """Open a scan. `mpp` replaces the pixel size that the file records."""
    signature = _signature(path)
    suffix = path.suffix.lower()
    # The main files of these two formats pass for a TIFF and a JPEG, but hold only previews.
    if suffix == ".vsi":
        raise NotGradableError(
            Reason.UNSUPPORTED_FORMAT,
            "VSI files cannot be read. Import the scan into OMERO, or convert it to OME-TIFF.",
        )
    vendor = openslide.OpenSlide.detect_format(os.fspath(path))
    if suffix == ".mrxs" and vendor is None:
        raise NotGradableError(Reason.UNREADABLE, "The MRXS file lacks its folder of the same name. Copy both.")

    if vendor == "generic-tiff" or (vendor is None and signature in _TIFF_SIGNATURES):
        # OpenSlide opens some of these too, but overlooks an OME-TIFF's pixel size and pyramid.
        return TiffReader(path, mpp)
    if vendor is not None:
        return OpenSlideReader(path, mpp)
    if signature.startswith(_PICTURE_SIGNATURES):
        return PictureReader(path, mpp)
    raise NotGradableError(
        Reason.UNSUPPORTED_FORMAT,
        "The file is damaged, or is not a scan in a format that we read (OpenSlide's formats, TIFF, PNG or JPEG).",
    )


def _signature(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            signature = file.read(4)
    except OSError as error:
        raise NotGradableError(Reason.UNREADABLE, f"The file cannot be opened: {error.strerror}.") from error
    if not signature:
        raise NotGradableError(Reason.UNREADABLE, "The file is empty. Copy it again.")
    return signature
