"""Measure how the time, memory and disk of fitting the frozen model grow with the archive.

    .venv/bin/python -m scripts.benchmark_fit LABELS [--slides 500 --slides 5000]

LABELS is a table of slides to train on. Their features are replicated: each made-up slide has a full-size biopsy's
patches, drawn from one real slide with a little noise, and each made-up patient has ten slides. Only the encoding is
left out. The cache is filled and read as in `train`.
"""

import multiprocessing
import os
import resource
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import torch

from scripts.benchmark_accuracy import slides_in
from yaaggs_omero.model.card import Method
from yaaggs_omero.readers.files import open_file
from yaaggs_omero.references import Scan
from yaaggs_omero.tissue.synthetic import write_biopsy
from yaaggs_omero.training.features import FeatureCache, Outcomes
from yaaggs_omero.training.run import train
from yaaggs_omero.training.start import Options, frozen_features

PATCHES, SLIDES_OF_A_PATIENT = 170, 10


def fit(table: Path, backbone: str, count: int, folder: Path) -> str:
    options = Options(backbone, method=Method.FROZEN, tries_precisions=False)
    labels = [one for one in slides_in(table) if one.split != "test"]
    real = frozen_features(open_file, options, torch.device("cpu")).encoded(labels, "Encoding slides")
    maps = [real[one].feature_map() for one in labels]
    os.environ["YAAGGS_CACHE"] = str(folder / "cache")
    stand_in, slides = write_biopsy(folder / "biopsy.tiff", 0, seed=0, length_mm=1), []
    for at in range(count):
        (file := folder / f"{at}.tiff").symlink_to(stand_in)
        case = str(at // SLIDES_OF_A_PATIENT)
        slides.append(replace(labels[at % len(labels)], scan=Scan(file, str(at)), case_id=case, accession=case))

    def replicate(_: FeatureCache, scans: Sequence[Scan]) -> Outcomes:
        for scan in scans:
            rng, source = np.random.default_rng(int(scan.name)), maps[int(scan.name) % len(maps)]
            drawn = source.rows(np.resize(rng.permutation(len(source.cells)), PATCHES))
            noise = 0.2 * source.features.std(axis=0) * rng.standard_normal(drawn.features.shape, np.float32)
            arrays = {"features": drawn.features + noise, "tissue_share": drawn.tissue_share}
            arrays |= {"cells": np.column_stack(np.divmod(np.arange(PATCHES), 4)), "is_partial": False}
            yield scan, arrays | {"fingerprint": scan.name, "sketch": rng.integers(256, size=(32, 32), dtype=np.uint8)}

    frozen_features(open_file, replace(options, workers=replicate), torch.device("cpu")).encoded(slides, "Replicating")
    started, processor_started = time.perf_counter(), time.process_time()
    train(slides, open_file, folder / "model", options)
    minutes = (time.process_time() - processor_started) / 60, (time.perf_counter() - started) / 60
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    disk_gb = sum(entry.stat().st_size for entry in (folder / "cache" / "features").iterdir()) / 1e9
    return f"| {count:,} | {minutes[0]:.1f} | {minutes[1]:.1f} | {peak_gb:.1f} | {disk_gb:.2f} |"


@click.command(help=__doc__)
@click.argument("labels", type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path))
@click.option("--backbone", default="densenet121", show_default=True)
@click.option("--slides", "counts", type=int, multiple=True, default=(500, 5000), show_default=True)
def main(labels: Path, backbone: str, counts: Sequence[int]) -> None:
    print(f"| Slides | Minutes of processor | Minutes | Peak memory, GB | Disk, GB |\n{'| --- ' * 5}|")
    for count in counts:
        fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        with tempfile.TemporaryDirectory() as folder, fresh:
            print(fresh.submit(fit, labels, backbone, count, Path(folder)).result(), flush=True)


if __name__ == "__main__":
    main()
