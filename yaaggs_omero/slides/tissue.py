"""Find the tissue on a slide, in a picture of all of it at low power."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from yaaggs_omero.errors import NotGradableError, Reason
from yaaggs_omero.slides.colours import Mask, glass_colour, is_dark_field, optical_density, stained
from yaaggs_omero.slides.sampling import Colour, Sampler
from yaaggs_omero.slides.slide import Box, Pixels, Slide

SURVEY_MPP = 8.0
LARGEST_SURVEY_PX = 4 * 10**9  # all of a level is read; a whole biopsy at 40x has one billion
SMALLEST_FRAGMENT_UM2 = 5000  # about one small gland; less is dust
_WIDEST_CRACK_UM = 48  # tissue on both sides of a narrower gap is one piece
_BAND_ROWS = 512
_SAMPLE_PX = 250_000


@dataclass(frozen=True)
class Tissue:
    """`thumbnail` and `mask` show the whole frame, at about `SURVEY_MPP`."""

    thumbnail: Pixels
    mask: Mask
    glass: Colour
    mean_density: NDArray[np.float64]  # of the stained pixels, for red, green and blue


def find_tissue(slide: Slide) -> Tissue:
    thumbnail = _thumbnail(slide)
    sample = _thinned(thumbnail.reshape(-1, 3))
    if is_dark_field(sample):
        raise NotGradableError(
            Reason.NOT_BRIGHTFIELD,
            "The background is dark, as in a fluorescence scan. Only brightfield scans of H&E can be graded.",
        )
    glass = glass_colour(sample)
    # In bands, because optical densities take four times the room of the picture.
    bands = range(0, len(thumbnail), _BAND_ROWS)
    stain = np.concatenate([stained(thumbnail[top : top + _BAND_ROWS], glass, SURVEY_MPP) for top in bands])
    mask = _without_dust(stain)
    if not mask.any():
        raise no_tissue()
    density = optical_density(_thinned(thumbnail[mask & stain]), glass).mean(axis=0, dtype=np.float64)
    return Tissue(thumbnail, mask, glass, density)


def no_tissue() -> NotGradableError:
    return NotGradableError(Reason.NO_TISSUE, "No H&E-stained tissue was found. Check the slide and its scan area.")


def _thumbnail(slide: Slide) -> Pixels:
    frame = slide.frame
    width = max(1, round(frame.width_px * frame.mpp_x / SURVEY_MPP))
    height = max(1, round(frame.height_px * frame.mpp_y / SURVEY_MPP))
    sampler = Sampler.for_resolution(slide, SURVEY_MPP)
    if sampler.size[0] * sampler.size[1] > LARGEST_SURVEY_PX:
        raise NotGradableError(
            Reason.TOO_LARGE,
            f"The scan has no pyramid level under {LARGEST_SURVEY_PX // 10**9} billion pixels. Save it with a pyramid.",
        )
    return sampler.resample(Box(0, 0, *sampler.size), width, height, Image.Resampling.BOX)


def _thinned(pixels: Pixels) -> Pixels:
    return pixels[:: 1 + len(pixels) // _SAMPLE_PX]


def _without_dust(stain: Mask) -> Mask:
    """Close cracks, then drop the pieces that hold too little stain."""
    reach = round(_WIDEST_CRACK_UM / SURVEY_MPP) + 1
    closed = ndimage.minimum_filter(ndimage.maximum_filter(np.pad(stain, reach), reach), reach)
    pieces, count = ndimage.label(closed[reach:-reach, reach:-reach], np.ones((3, 3)))
    large = np.bincount(pieces[stain], minlength=count + 1) * SURVEY_MPP**2 >= SMALLEST_FRAGMENT_UM2
    return large[pieces]
