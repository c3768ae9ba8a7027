"""`report.html`: one page, with its figures inside it."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from yaaggs_omero import __version__
from yaaggs_omero.evaluation import disagreements
from yaaggs_omero.evaluation.comparison import verdict_sentence
from yaaggs_omero.evaluation.figures import Drawn
from yaaggs_omero.evaluation.metrics import NAMES, RESAMPLES
from yaaggs_omero.evaluation.overlap import Overlap
from yaaggs_omero.evaluation.predictions import Prediction
from yaaggs_omero.export.pages import render
from yaaggs_omero.grades import BENIGN, short_name
from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.card import ModelCard
from yaaggs_omero.plurals import counted

EARLIER_MODELS = "compared"  # the folder of their reports
LONGEST_LIST = 50  # the tables beside the page hold the rest


@dataclass(frozen=True)
class Evaluation:
    """All that was found out about one model."""

    name: str  # of its folder
    card: ModelCard
    predictions: Sequence[Prediction]  # one for each label, which may be that of a part or a case
    overlap: Overlap
    metrics: dict[str, Any]
    figures: Sequence[Drawn]
    worst: Sequence[disagreements.Disagreement]
    of_slides: Sequence[Prediction]

    @property
    def warnings(self) -> list[str]:
        """The warnings that a reader must see before any figure."""
        missing = [one.label for one in self.predictions if one.result.status != "graded"]
        reviewed = sum(one.label.after_prediction for one in self.predictions)
        warnings = [self.overlap.warning]
        if missing:
            warnings.append(
                f"{len(missing)} of {counted(len(self.predictions), 'slide')} got no grade, and no figure includes "
                f"those. Labelled cancer among them: {sum(label.is_cancer for label in missing)}."
            )
        if reviewed:
            labels = counted(reviewed, "label")
            warnings.append(f"{labels} may have been made after seeing a prediction, which flatters models.")
        return list(filter(None, warnings))

    @property
    def verdicts(self) -> list[str]:
        return [
            verdict_sentence(one["verdict"], f"{self.name} ({self.card.id})", f"{one['name']} ({one['model']})")
            for one in self.metrics["comparisons"]
        ]


def with_interval(figure: dict[str, float | None], signed: bool = False) -> str:
    """Return a figure with its interval as text, such as "0.897 (0.861 to 0.925)"."""
    if figure["value"] is None:
        return "not defined"
    value, low, high = (f"{figure[key] or 0:{'+' if signed else ''}.3f}" for key in ("value", "low", "high"))
    return value if figure["low"] is None else f"{value} ({low} to {high})"


def report_html(evaluation: Evaluation) -> bytes:
    metrics = evaluation.metrics
    has_bags = any(one.label.bag for one in evaluation.predictions)
    columns = [("By part, or as labelled" if has_bags else "All slides", metrics)]
    columns += [("New to the model", metrics["unseen"])] if metrics["unseen"] else []
    columns += [("By case", metrics["by_case"])] if metrics["by_case"]["slides"] < metrics["slides"] else []
    return render_report(
        "report.html",
        evaluation=evaluation,
        card=evaluation.card,
        metrics=metrics,
        columns=columns,
        figures={figure.name: figure for figure in evaluation.figures},
        reread=disagreements.labels_to_reread(evaluation.predictions),
        not_graded=[one for one in evaluation.predictions if one.result.status != "graded"],
        unlikely=disagreements.UNLIKELY,
        earlier_models=EARLIER_MODELS,
        probability_of_label=disagreements.probability_of_label,
    )


def render_report(template: str, **values: Any) -> bytes:
    """Render a page that is built from `report_parts.html`."""
    return render(
        template,
        **values,
        names=NAMES,
        resamples=RESAMPLES,
        longest_list=LONGEST_LIST,
        version=__version__,
        counted=counted,
        with_interval=with_interval,
        label_words=_label_words,
        base64=lambda content: base64.b64encode(content).decode(),
    )


def _label_words(label: LabelledSlide) -> str:
    if label.grade_group is None:
        return "Cancer of unknown group"
    name = "Benign" if label.grade_group == BENIGN else short_name(label.grade_group)
    return f"{name} ({label.gleason_score})" if label.gleason_score and label.is_cancer else name
