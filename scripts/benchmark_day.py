"""Time `grade` on a lab's day, from the command to its end, beside the bare detector and beside an earlier release.

    .venv/bin/python -m scripts.benchmark_day SLIDES MODEL [--earlier CHECKOUT ITS_MODEL] [--omero Dataset:ID CONFIG]

SLIDES is a folder of full-size scans. The OMERO dataset holds the same scans. The earlier release runs from its
checkout, in this environment. The time outside the detector is the processor time of all threads but OpenVINO's.
"""

import json
import tempfile
import time
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

import click

from scripts.measuring import PROGRAM, Run, measured
from yaaggs_omero.model.folder import load_model
from yaaggs_omero.readers.files import open_file
from yaaggs_omero.tissue.examination import Examination

FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)


def graded(source: object, model: Path, *options: object, checkout: Path | None = None) -> tuple[Run, int]:
    """Return the run, and how many patches its slides have."""
    with tempfile.TemporaryDirectory() as out:
        command = [PROGRAM, "grade", source, "--model", model, "--out", out, *options]
        run = measured(command, {"PYTHONPATH": str(checkout)} if checkout else None)
        return run, sum(json.loads(file.read_bytes())["patches"] for file in Path(out).rglob("result.json"))


def limit_s(slide: Path, folder: Path, count: int) -> float:
    """Return the seconds that the detector alone needs for so many patches, which are already in memory."""
    model = load_model(folder)
    with closing(open_file(slide)) as opened:
        patches = [patch.pixels for patch in Examination(opened, model.card.patching).patches()]
    list(model.encoder(patches[:8]))
    started = time.perf_counter()
    for _ in model.encoder(islice(cycle(patches), count)):
        pass
    return time.perf_counter() - started


@click.command(help=__doc__)
@click.argument("slides", type=FOLDER)
@click.argument("model", type=FOLDER)
@click.option("--earlier", type=(FOLDER, FOLDER))
@click.option("--omero", type=(str, FILE))
@click.option("--limit/--no-limit", default=True, help="Time the bare detector too.")
def main(
    slides: Path, model: Path, earlier: tuple[Path, Path] | None, omero: tuple[str, Path] | None, limit: bool
) -> None:
    first, count = min(slides.iterdir()), len(list(slides.iterdir()))
    ways = {"This release": (model, None)}
    if earlier:
        ways |= {"This release, earlier model": (earlier[1], None), "The earlier release": (earlier[1], earlier[0])}
    print(f"| For each slide | Seconds | Of processor | Outside the detector | Peak memory, GB |\n{'| --- ' * 5}|")
    runs = {}
    for name, (folder, checkout) in ways.items():
        graded(first, folder, checkout=checkout)  # which compiles the detector
        run, _ = runs[name] = graded(slides, folder, checkout=checkout)
        times = " | ".join(
            f"{one / count:.2f}" for one in (run.seconds, run.processor_s, run.processor_s - run.native_s)
        )
        print(f"| {name} | {times} | {run.peak_gb:.1f} |", flush=True)
    ours, patches = runs["This release"]
    if limit:
        ratio = ours.seconds / limit_s(first, model, patches)
        print(f"\nThe command takes {ratio:.2f} times as long as the bare detector.")
    if omero:
        run, through_omero = graded(omero[0], model, "--config", omero[1])
        print(
            f"\nThrough OMERO, {through_omero} patches against {patches} take {run.processor_s / ours.processor_s:.2f} "
            f"times our processor time, and {run.seconds / ours.seconds:.2f} times as long."
        )


if __name__ == "__main__":
    main()
