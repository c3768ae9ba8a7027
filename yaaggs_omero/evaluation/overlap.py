"""Which of the evaluated slides a model has met in training or tuning."""

from collections.abc import Sequence
from dataclasses import dataclass

from yaaggs_omero.evaluation.predictions import Prediction
from yaaggs_omero.model.seen import SEEN_FILE, Seen


@dataclass(frozen=True)
class Overlap:
    """The slides that a model has met, as positions in the list of predictions."""

    checked: bool  # False if the model does not record what it learnt from
    slides: frozenset[int] = frozenset()
    of_seen_cases: frozenset[int] = frozenset()  # other slides of the same patients

    @property
    def positions(self) -> frozenset[int]:
        return self.slides | self.of_seen_cases

    @property
    def warning(self) -> str | None:
        if not self.checked:
            return f"The model has no {SEEN_FILE}, so nothing tells whether it learnt from these slides."
        if not self.positions:
            return None
        return (
            f"The model learnt from {len(self.slides)} of these slides, and from the cases of "
            f"{len(self.of_seen_cases)} more. Figures that include them flatter it."
        )


def overlap_of(predictions: Sequence[Prediction], seen: Seen | None) -> Overlap:
    if seen is None:
        return Overlap(checked=False)
    slides = {at for at, one in enumerate(predictions) if seen.has_slide(one.label.scan.reference, one.fingerprint)}
    cases = {at for at, one in enumerate(predictions) if seen.has_case(one.label.case_id)}
    return Overlap(True, frozenset(slides), frozenset(cases - slides))
