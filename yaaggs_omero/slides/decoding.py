"""What the file readers share: how a decoder's failure is told, and what lies behind transparent pixels."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from yaaggs_omero.errors import NotGradableError, Reason
from yaaggs_omero.slides.slide import Pixels

LARGEST_UNTILED_PX = 200_000_000  # these are decoded whole; a tissue microarray core has about 30 million


@contextmanager
def decoding(path: Path) -> Iterator[None]:
    """Turn whatever a decoder raises on a bad file into a reason that does not name the file."""
    try:
        yield
    except (NotGradableError, MemoryError):
        raise
    except Exception as error:
        detail = str(error)
        for private in (str(path.with_suffix("")), path.name):
            detail = detail.replace(private, "the file")
        raise NotGradableError(
            Reason.UNREADABLE, f"The file is damaged or incomplete ({detail}). Copy or scan it again."
        ) from error


def require_decodable_at_once(pixel_count: int) -> None:
    if pixel_count > LARGEST_UNTILED_PX:
        raise NotGradableError(
            Reason.TOO_LARGE,
            f"The picture has {pixel_count // 10**6:,} million pixels in one piece, and the limit is "
            f"{LARGEST_UNTILED_PX // 10**6} million. Save it as a tiled TIFF.",
        )


def not_in_colour() -> NotGradableError:
    return NotGradableError(
        Reason.NOT_BRIGHTFIELD, "The picture is not in 8-bit RGB colour. Only brightfield scans of H&E can be graded."
    )


def on_background(picture: Image.Image, background: str = "white") -> Pixels:
    """Unscanned areas are transparent; with alpha merely dropped they would be black."""
    flat = Image.new("RGB", picture.size, background)
    flat.paste(picture, mask=picture)
    return np.asarray(flat)
