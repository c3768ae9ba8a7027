"""The files of a validation: one page with a section for each model, and the figures and answers beside it."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from yaaggs_omero.evaluation import figures
from yaaggs_omero.evaluation.disagreements import serious_errors
from yaaggs_omero.evaluation.metrics import Outcomes
from yaaggs_omero.evaluation.predictions import predictions_csv
from yaaggs_omero.evaluation.report import render_report
from yaaggs_omero.evaluation.validation import TRENDS, Validation
from yaaggs_omero.plurals import counted
from yaaggs_omero.storage import write_whole

_LEFT_OUT = {
    "learnt_from": "Left out, because the model learnt from them",
    "patient_learnt_from": "Left out, because the model learnt from other slides of their patients",
    "labelled_after_prediction": "Left out, because their diagnosis may have been made after seeing the answer",
    "shares_a_label": "Left out, because they share a diagnosis with a slide that is left out or has another model",
}
_MONTHLY = ("quadratic_kappa", "sensitivity", "specificity")


def write_validation(validations: Sequence[Validation], not_received: int, out: Path) -> None:
    """Write the report, the metrics and the predictions into `out`.

    The top level of `metrics.json` describes the newest model, under the keys that an evaluation by grading uses.
    """
    models = [one.metrics for one in validations]
    metrics = {"format": 1, **models[0], "labelled_but_not_received": not_received, "models": models}
    page = render_report(
        "validation.html",
        sections=list(map(_section, validations)),
        not_received=not_received,
        left_out=_LEFT_OUT,
        trends=TRENDS,
        monthly=_MONTHLY,
        today=f"{datetime.now().astimezone():%Y-%m-%d}",
    )
    write_whole(
        {
            out / "predictions.csv": predictions_csv([slide for one in validations for slide in one.of_slides]),
            out / "metrics.json": json.dumps(metrics, indent=1).encode(),
            out / "report.html": page,
        }
    )


def warnings_of(validation: Validation) -> Iterator[str]:
    """Yield what a reader must know before any of this model's figures."""
    metrics = validation.metrics
    if not metrics["graded"]:
        yield "No graded slide is left that has a diagnosis and is new to the model."
    if not metrics["knows_what_it_learnt"]:
        yield "Nothing tells which slides this model learnt from, so none is left out. Name its folder with --model."
    if reviewed := metrics["labelled_after_prediction"]:
        yield (
            f"The diagnosis of {counted(reviewed, 'slide')} may have been made after seeing the model's answer, which "
            'flatters the model. For a blind validation, run it with publish = "never".'
        )
    if missing := [one.label for one in validation.predictions if one.result.status != "graded"]:
        yield (
            f"The model gave no grade for {len(missing):,} of {counted(len(validation.predictions), 'label')}, and no "
            f"figure includes those. Labelled cancer among them: {sum(label.is_cancer for label in missing)}."
        )
    for month, shares in metrics["over_time"].items():
        for name, before in shares["changed"].items():
            yield (
                f"In {month}, the share of slides {TRENDS[name]} was {shares[name]['value']:.0%}, against {before:.0%} "
                "in the months before. Check whether the stain, the scanner or the mix of cases changed."
            )


def _section(validation: Validation) -> dict[str, Any]:
    metrics, known = validation.metrics, Outcomes.of(validation.predictions).of_known_group
    drawn = [figures.confusion_figure(known)] if len(known.truth) else []
    drawn += [figures.trend_figure(metrics["over_time"], TRENDS)] if metrics["over_time"] else []
    levels = [("By slide", metrics["by_slide"]), ("By part", metrics["by_part"]), ("By case", metrics["by_case"])]
    return {
        "metrics": metrics,
        "warnings": list(warnings_of(validation)),
        "columns": [(title, level) for title, level in levels if level["slides"]],
        "drawn": drawn,
        "errors": serious_errors(validation.predictions),
        "not_graded": [one for one in validation.of_slides if one.result.status != "graded"],
    }
