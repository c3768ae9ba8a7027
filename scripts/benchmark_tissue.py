"""Measure how the time and the memory of grading grow with a slide's tissue.

    .venv/bin/python -m scripts.benchmark_tissue SLIDES MODEL

SLIDES is a folder of full-size scans with a level at 1 micron per pixel.
"""

import tempfile
from contextlib import closing
from pathlib import Path

import click
import numpy as np
import tifffile

from scripts.measuring import PROGRAM, measured
from yaaggs_omero.readers.files import open_file
from yaaggs_omero.readers.sampling import Sampler
from yaaggs_omero.record.results_folder import ResultsFolder
from yaaggs_omero.slide import Box

FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


def growth(path: Path, model: Path, out: Path) -> None:
    with closing(open_file(path)) as slide:
        sampler = Sampler.for_resolution(slide, 1)
        pixels = sampler.read(Box(0, 0, *sampler.size))
    for copies in (1, 10):
        larger, per_cm = out / f"{copies}.tiff", 1e4 / sampler.mpp[0]
        with tifffile.TiffWriter(larger) as tiff:
            for step in (1, 4):
                level = np.tile(pixels[::step, ::step], (-(-copies // 2), min(copies, 2), 1))
                size = {"resolution": (per_cm / step,) * 2, "resolutionunit": "CENTIMETER"}
                tiff.write(level, tile=(256, 256), compression="jpeg", subfiletype=int(step > 1), metadata=None, **size)
        run = measured([PROGRAM, "grade", larger, "--model", model, "--out", out / f"results-{copies}"])
        [(result, _)] = ResultsFolder(out / f"results-{copies}").results()
        print(
            f"{result.patches} patches in {result.precision}: {run.seconds:.1f} s with start-up, {run.peak_gb:.2f} GB"
        )


@click.command(help=__doc__)
@click.argument("slides", type=FOLDER)
@click.argument("model", type=FOLDER)
def main(slides: Path, model: Path) -> None:
    with tempfile.TemporaryDirectory() as out:
        growth(min(slides.iterdir()), model, Path(out))
    print(f"--help: {min(measured([PROGRAM, '--help']).seconds for _ in range(5)):.2f} s")


if __name__ == "__main__":
    main()
