"""Labelled slides + model -> a folder of figures."""

import json
import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.evaluation.metrics import Outcomes, metrics_of
from yaaggs_omero.evaluation.predictions import predict, predictions_csv
from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.folder import Model
from yaaggs_omero.results import notice_for
from yaaggs_omero.slides.references import Opener
from yaaggs_omero.storage import write_whole

log = logging.getLogger(__name__)


def slides_to_evaluate(slides: Sequence[LabelledSlide], include_reviewed: bool = False) -> list[LabelledSlide]:
    """The test split if there is one, else all. A label made after seeing a prediction is biased towards it."""
    test = [slide for slide in slides if slide.split == "test"] or slides
    chosen = [slide for slide in test if include_reviewed or not slide.after_prediction]
    if not chosen:
        raise YaaggsError(
            "Every label may have been made after seeing a prediction, which would flatter the model. "
            "To use them all the same, add --include-reviewed."
        )
    if len(chosen) < len(test):
        log.warning("Left out %d labels that may have been made after seeing a prediction.", len(test) - len(chosen))
    return chosen


def evaluate(slides: Sequence[LabelledSlide], opener: Opener, model: Model, out: Path) -> dict[str, Any]:
    """Write `predictions.csv` and `metrics.json`, and return what the latter holds."""
    predictions = list(predict(slides, opener, model))
    metrics = {
        "format": 1,
        "model": model.card.id,
        "notice": notice_for(model.card.demonstration),
        "slides": len(predictions),
        "not_graded": Counter(one.result.reason for one in predictions if one.result.reason),
        **metrics_of(Outcomes.of(predictions)),
    }
    write_whole(
        {
            out / "predictions.csv": predictions_csv(predictions),
            out / "metrics.json": json.dumps(metrics, indent=1).encode(),
        }
    )
    return metrics
