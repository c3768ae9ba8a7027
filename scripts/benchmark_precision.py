"""Grade slides with `auto` and with `fp32`, and count the answers that differ.

    .venv/bin/python -m scripts.benchmark_precision MODEL SLIDE...

It fails if under 99% of the grades are the same, a cancer becomes benign, or a benign slide loses a flag.
"""

from collections.abc import Sequence
from pathlib import Path

import click

from yaaggs_omero import Result, grade_slide, load_model, open_slide

TARGET = 0.99


def compare(exact: Sequence[Result], fast: Sequence[Result]) -> bool:
    """Print how the fast results differ from the exact ones, and return whether they meet the targets."""
    pairs = list(zip(exact, fast, strict=True))
    same = sum(one.grade_group == other.grade_group for one, other in pairs)
    lost = sum(bool(one.grade_group) and not other.grade_group for one, other in pairs)
    unflagged = sum(not (other.grade_group or set(one.needs_review) <= set(other.needs_review)) for one, other in pairs)
    screened = sum(one.screened_patches for one in fast) / sum(one.patches for one in fast)
    print(f"{same} of {len(pairs)} slides keep their grade. {lost} cancers become benign.")
    print(f"{unflagged} benign slides lose a flag. Only the screen saw {screened:.0%} of the patches.")
    return same >= TARGET * len(pairs) and not lost and not unflagged


@click.command(help=__doc__)
@click.argument("model", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("slides", type=click.Path(exists=True, path_type=Path), nargs=-1, required=True)
def main(model: Path, slides: list[Path]) -> None:
    results = []
    for loaded in (load_model(model, precision=precision) for precision in ("fp32", "auto")):
        results.append([])
        for path in slides:
            with open_slide(path) as slide:
                results[-1].append(grade_slide(slide, loaded))
    raise SystemExit(not compare(*results))


if __name__ == "__main__":
    main()
