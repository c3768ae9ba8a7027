"""Grade labelled slides, exactly as the daemon would."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from yaaggs_omero.errors import NotGradableError
from yaaggs_omero.grades import GRADE_GROUPS
from yaaggs_omero.grading import grade
from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.folder import Model
from yaaggs_omero.progress import track
from yaaggs_omero.results import Result, not_graded
from yaaggs_omero.slides.references import Opener
from yaaggs_omero.spreadsheet import Cell, csv_bytes


@dataclass(frozen=True)
class Prediction:
    label: LabelledSlide
    result: Result


def predict(slides: Sequence[LabelledSlide], opener: Opener, model: Model) -> Iterator[Prediction]:
    for label in track(slides, "Grading", len(slides)):
        try:
            with closing(opener(label.scan.reference)) as slide:
                result = grade(slide, label.scan, model).result
        except NotGradableError as error:
            result = not_graded(label.scan, error, model.card.id, model.card.demonstration)
        yield Prediction(label, result)


def predictions_csv(predictions: Sequence[Prediction]) -> bytes:
    header = ["slide", "case_id", "site", "true_grade_group", "status", "reason", "grade_group", "cancer_probability"]
    header += [f"probability_{group}" for group in GRADE_GROUPS] + ["needs_review", "model", "notice"]
    return csv_bytes(header, [_row(one.label, one.result) for one in predictions])


def _row(label: LabelledSlide, result: Result) -> list[Cell]:
    return [
        *(result.slide, label.case_id, label.site, label.grade_group),
        *(result.status, result.reason, result.grade_group, result.cancer_probability),
        *(result.probabilities or [None] * len(GRADE_GROUPS)),
        *(" ".join(result.needs_review), result.model, result.notice),
    ]
