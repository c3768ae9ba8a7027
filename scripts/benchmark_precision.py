"""Whether `auto` gives the grades of `fp32`, on the test split of a composed cohort.

.venv/bin/python -m scripts.benchmark_precision COHORT MODEL
"""

import time
from collections import Counter
from pathlib import Path

import click

from scripts.composed import scored_slides
from yaaggs_omero.grades import BENIGN
from yaaggs_omero.model.folder import load_model

TARGET = 0.99


@click.command(help=__doc__)
@click.argument("cohort", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("model", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(cohort: Path, model: Path) -> None:
    models = {precision: load_model(model, precision=precision) for precision in ("fp32", "auto")}
    if models["auto"].precision == "fp32":
        raise click.ClickException("With this model and processor, auto is fp32, so there is nothing to compare.")
    groups = []
    for precision, loaded in models.items():
        started = time.perf_counter()
        results = [one.result for one in scored_slides(cohort, loaded)]
        used = ", ".join(f"{count} in {name}" for name, count in Counter(one.precision for one in results).items())
        print(f"{precision}: {(time.perf_counter() - started) / len(results):.2f} s a slide; {used}")
        groups.append([result.grade_group for result in results])
    changed = [(exact, fast) for exact, fast in zip(*groups, strict=True) if exact != fast]
    lost = sum(fast == BENIGN for _, fast in changed)
    print(f"{len(results) - len(changed)} of {len(results)} keep their grade, and {lost} went from cancer to benign.")
    raise SystemExit(lost > 0 or len(changed) > (1 - TARGET) * len(results))


if __name__ == "__main__":
    main()
