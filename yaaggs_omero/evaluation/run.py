"""Labelled slides + model -> a folder of figures."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from yaaggs_omero.evaluation.metrics import Outcomes, metrics_of
from yaaggs_omero.evaluation.predictions import predict, predictions_csv
from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.folder import Model
from yaaggs_omero.results import notice_for
from yaaggs_omero.slides.references import Opener
from yaaggs_omero.storage import write_whole


def slides_to_evaluate(slides: Sequence[LabelledSlide]) -> list[LabelledSlide]:
    """The test split if there is one, else all."""
    return [slide for slide in slides if slide.split == "test"] or list(slides)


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
