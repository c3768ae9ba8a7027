"""A result's figures and flags, as people read them."""

from yaaggs_omero.results import Result, ReviewReason

_REVIEW_REASONS: dict[str, str] = {
    ReviewReason.UNCERTAIN_GRADE: "the grade is uncertain",
    ReviewReason.STAGES_DISAGREE: "the heat map and the grade disagree",
    ReviewReason.UNFAMILIAR_TISSUE: "the tissue is unlike the training slides",
}


def review_sentence(result: Result) -> str:
    """Why the slide needs review, or nothing. A reason from a later version is spelt out from its code."""
    reasons = [_REVIEW_REASONS.get(code, code.replace("_", " ")) for code in result.needs_review]
    return f"Needs review: {'; '.join(reasons)}." if reasons else ""


def probability_words(probability: float) -> str:
    """Two decimals, without the certainty that rounding to 0 or 1 would claim."""
    return "under 0.01" if probability < 0.01 else "over 0.99" if probability > 0.99 else f"{probability:.2f}"


def figures_sentence(result: Result) -> str:
    """The slide's cancer probability and, if it has cancer, how much. Nothing if it is not graded."""
    if result.cancer_probability is None:
        return ""
    sentence = f"Cancer probability {probability_words(result.cancer_probability)}."
    if result.grade_group and result.cancer_length_mm and result.cancer_share:
        sentence += f" About {result.cancer_length_mm:.1f} mm of cancer, {result.cancer_share:.0%} of its piece."
    return sentence


def provenance_sentence(result: Result) -> str:
    return f"Model {result.model}. {result.notice}"
