"""Whether `auto` gives the grades of `fp32`, on the test split of a table of labels.

.venv/bin/python -m scripts.benchmark_precision LABELS MODEL
"""

import time
from collections import Counter
from pathlib import Path

import click

from yaaggs_omero.cli.harvesting import harvester_for
from yaaggs_omero.cli.sources import Sources
from yaaggs_omero.evaluation.predictions import predict
from yaaggs_omero.grades import BENIGN
from yaaggs_omero.model.folder import load_model
from yaaggs_omero.slides.files import open_file

TARGET = 0.99


@click.command(help=__doc__)
@click.argument("labels", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("model", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(labels: Path, model: Path) -> None:
    if load_model(model).precision == "fp32":
        raise click.ClickException("With this model and processor, auto is fp32, so there is nothing to compare.")
    with harvester_for(Sources(tables=(labels,))) as harvester:
        slides = [row.labelled() for row in harvester.rows() if row.split == "test"]
    groups = []
    for precision in ("fp32", "auto"):
        loaded, started = load_model(model, precision=precision), time.perf_counter()
        results = [one.result for one in predict(slides, open_file, loaded)]
        used = ", ".join(f"{count} in {name}" for name, count in Counter(one.precision for one in results).items())
        print(f"{precision}: {(time.perf_counter() - started) / len(slides):.2f} s a slide; {used}")
        groups.append([result.grade_group for result in results])
    changed = [(exact, fast) for exact, fast in zip(*groups, strict=True) if exact != fast]
    lost = sum(fast == BENIGN for _, fast in changed)
    print(f"{len(slides) - len(changed)} of {len(slides)} have the same grade, and {lost} went from cancer to benign.")
    raise SystemExit(lost > 0 or len(changed) > (1 - TARGET) * len(slides))


if __name__ == "__main__":
    main()
