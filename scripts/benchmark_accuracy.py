"""Train a model on each composed cohort, grade its test slides, and print the figures of all cohorts pooled.

    .venv/bin/python -m scripts.benchmark_accuracy WORK FOLD0 FOLD1 FOLD2 FOLD3

Models and grades are kept in WORK/METHOD/COHORT, and are not made again. So one run for each cohort may go first, side
by side, and a model of another release can be put there under any name for --method.
The method `reports` is `yaaggs`, learning from one written report for each case in place of the slides' labels.
"""

import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np
from pydantic import TypeAdapter
from sklearn.metrics import roc_auc_score

from scripts.cohort_reports import PATTERN, write_reports
from scripts.composed import Scored, scored_slides
from scripts.measuring import PROGRAM
from yaaggs_omero.grades import differ_seriously, kappa
from yaaggs_omero.model.folder import load_model

SMALL_FOCUS_SQUARES = 3
FOLDER = click.Path(file_okay=False, path_type=Path)
_SLIDES = TypeAdapter(list[Scored])


def trained_and_scored(cohort: Path, work: Path, method: str, backbone: str, relay_every: int) -> list[Scored]:
    if not (work / "model/model.json").exists():
        options = ["--out", work / "model", "--backbone", backbone]
        if method == "reports":
            options += ["--labels", write_reports(cohort, work / "slides"), "--case-pattern", PATTERN]
        else:
            options += ["--labels", cohort / "labels.csv", "--method", method]
        started = time.monotonic()
        subprocess.run([PROGRAM, "train", *options], check=True, stdout=2)
        (work / "minutes").write_text(f"{(time.monotonic() - started) / 60:.0f}")
    if not (stored := work / "scored.json").exists():
        model = load_model(work / "model", precision="fp32")
        stored.write_bytes(_SLIDES.dump_json(list(scored_slides(cohort, model, relay_every))))
    return _SLIDES.validate_json(stored.read_bytes())


def quadratic_kappa(slides: Sequence[Scored]) -> float | None:
    return kappa([one.true_group for one in slides], [one.result.grade_group for one in slides], "quadratic")


def slide_figures(slides: Sequence[Scored]) -> dict[str, str]:
    cancers = [one.result for one in slides if one.true_group]
    small = [one.result for one in slides if 0 < sum(one.squares) <= SMALL_FOCUS_SQUARES]
    serious = [one.result for one in slides if differ_seriously(one.true_group, one.result.grade_group)]
    is_cancer = [one.true_group > 0 for one in slides]
    return {
        "QWK": f"{quadratic_kappa(slides):.3f}",
        "Right group": counted([one.true_group == one.result.grade_group for one in slides]),
        "True group plausible": counted([one.true_group in one.result.plausible_groups for one in slides]),
        "Detection ROC AUC": f"{roc_auc_score(is_cancer, [one.result.cancer_probability for one in slides]):.3f}",
        "Benign called cancer": counted([one.result.grade_group for one in slides if not one.true_group]),
        "Cancers called benign": counted([not one.grade_group for one in cancers]),
        "Cancers called benign with no flag": counted([not (one.grade_group or one.needs_review) for one in cancers]),
        "The same, of small foci": counted([not (one.grade_group or one.needs_review) for one in small]),
        "Serious errors flagged": counted([one.needs_review for one in serious]),
        "Slides flagged": counted([one.result.needs_review for one in slides]),
        "Same grade when mirrored, turned or shifted": counted(
            [group == one.result.grade_group for one in slides for group in one.relaid_groups]
        ),
    }


def tile_figures(slides: Sequence[Scored]) -> dict[str, str]:
    """Judge the tiles that are over 70% of one kind. A benign tile has no cancer at all."""
    three, four = np.concatenate([one.tile_shares for one in slides]).T
    tiles = [tile for one in slides for tile in one.result.tiles]
    cancer, has_pattern = three + four, np.maximum(three, four) > 0.7
    clear, heat = (cancer == 0) | (cancer > 0.7), np.array([tile.cancer_probability for tile in tiles])
    figures = {"Tiles' cancer ROC AUC": f"{roc_auc_score(cancer[clear] > 0, heat[clear]):.3f}"}
    if len(scores := np.concatenate([one.tile_scores for one in slides])):
        shown = np.array([tile.pattern or 0 for tile in tiles])
        figures["Tiles' pattern ROC AUC"] = f"{roc_auc_score(four[has_pattern] > 0.7, scores[has_pattern]):.3f}"
        figures["Tiles shown with the right pattern"] = counted((shown == 3 + (four > 0.7))[has_pattern & (shown > 0)])
        figures |= {f"Error of the share of pattern 4, group {group}": share_errors(slides, group) for group in (2, 3)}
    return figures


def share_errors(slides: Sequence[Scored], group: int) -> str:
    """Compare the tiles' share of pattern 4 with the group's mean share, on the slides that got their true group."""
    truths, estimates = [], []
    for slide in slides:
        tiles = [tile for tile in slide.result.tiles if tile.pattern]
        if tiles and slide.true_group == slide.result.grade_group == group:
            truths.append(slide.squares[1] / sum(slide.squares))
            estimates.append(np.average([one.pattern == 4 for one in tiles], weights=[t.tissue_share for t in tiles]))
    if not truths:
        return ""
    ours, of_mean = (np.abs(np.subtract(truths, guess)).mean() for guess in (estimates, np.mean(truths)))
    return f"{ours:.3f}; the group's mean, {of_mean:.3f}"


def counted(hits: Sequence[Any]) -> str:
    count = sum(map(bool, hits))
    return f"{count} of {len(hits)} ({count / len(hits):.1%})" if len(hits) else ""


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.argument("cohorts", type=FOLDER, nargs=-1, required=True)
@click.option("--method", "methods", multiple=True, default=["yaaggs"], show_default=True)
@click.option("--backbone", default="resnet18.a1_in1k", show_default=True)
@click.option("--relay-every", default=7, show_default=True, help="Mirror, turn and shift one slide in this many.")
def main(work: Path, cohorts: list[Path], methods: list[str], backbone: str, relay_every: int) -> None:
    columns = {}
    for method in methods:
        folders = {cohort: work / method / cohort.name for cohort in cohorts}
        each = [trained_and_scored(*pair, method, backbone, relay_every) for pair in folders.items()]
        pooled = [slide for slides in each for slide in slides]
        timings = [file.read_text() for folder in folders.values() for file in folder.glob("minutes")]
        columns[method] = slide_figures(pooled) | tile_figures(pooled)
        columns[method]["QWK of each cohort"] = ", ".join(f"{quadratic_kappa(slides):.2f}" for slides in each)
        columns[method]["Training, minutes"] = ", ".join(timings)
    print(f"| | {' | '.join(f'`{method}`' for method in columns)} |\n{'| --- ' * (len(columns) + 1)}|")
    for name in dict.fromkeys(name for column in columns.values() for name in column):
        print(f"| {name} | {' | '.join(column.get(name, '') for column in columns.values())} |")


if __name__ == "__main__":
    main()
