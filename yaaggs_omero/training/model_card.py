"""What a model folder says to people: its model card and its learning curves."""

import io
from collections.abc import Mapping

from matplotlib.figure import Figure

from yaaggs_omero.grades import BENIGN, GRADE_GROUPS, short_name
from yaaggs_omero.model.card import ModelCard
from yaaggs_omero.results import notice_for
from yaaggs_omero.spreadsheet import csv_bytes
from yaaggs_omero.training.cohort import in_words
from yaaggs_omero.training.epochs import History

Curves = Mapping[int, list[History]]  # for stages 1 and 2, each network's history

MODEL_CARD_FILE = "README.md"
_SCORES = {1: "Tuning ROC AUC", 2: "Tuning QWK"}


def records_of(card: ModelCard, curves: Curves) -> dict[str, bytes]:
    """Return the content of each of these files, by its name."""
    rows = [
        (stage, network, epoch, round(loss, 5), round(score, 5))
        for stage, histories in curves.items()
        for network, history in enumerate(histories, start=1)
        for epoch, (loss, score) in enumerate(history, start=1)
    ]
    return {
        MODEL_CARD_FILE: model_card(card).encode(),
        "learning_curves.csv": csv_bytes(["stage", "network", "epoch", "training_loss", "tuning_score"], rows),
        "learning_curves.png": _picture({stage: histories for stage, histories in curves.items() if histories}),
    }


def _picture(curves: Curves) -> bytes:
    figure = Figure(figsize=(4.5 * len(curves), 5.5), layout="constrained")
    panels = figure.subplots(2, len(curves), sharex="col", squeeze=False)
    for (losses, scores), (stage, histories) in zip(panels.T, curves.items(), strict=True):
        for history in histories:
            for panel, values in zip((losses, scores), zip(*history, strict=True), strict=True):
                panel.plot(range(1, len(values) + 1), values, ".-", color="#0072B2", alpha=len(histories) ** -0.5)
        losses.set(title=f"Stage {stage}", ylabel="Training loss")
        scores.set(xlabel="Epoch", ylabel=_SCORES[stage])
        scores.xaxis.get_major_locator().set_params(integer=True)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=120)
    return picture.getvalue()


def model_card(card: ModelCard) -> str:
    calibration, training = card.calibration, card.training
    weights = "published" if card.backbone.pretrained else "random"
    start = f"model {training.continues}" if training.continues else f"{weights} weights"
    groups = ["Benign" if group == BENIGN else short_name(group) for group in GRADE_GROUPS]
    limits = [
        "It has been checked only against its tuning slides. Run `yaaggs-omero evaluate` on other patients' slides.",
        "It does not assess cribriform growth, intraductal carcinoma or the share of pattern 4.",
        *(f"It barely saw grade group {group}, and will seldom or never give it." for group in card.barely_seen_groups),
        *calibration.caveats,
        *training.confounds,
    ]
    lines = [
        f"# Model {card.id}",
        f"\n**{notice_for(card.demonstration)}**",
        "\nGrades H&E scans of prostate needle biopsies, as ISUP grade groups.",
        f"Made on {card.created:%Y-%m-%d} by {card.software}, with the method `{card.method}` and the "
        f"{training.recipe} recipe, from {start} of the backbone `{card.backbone.name}`.",
        f"It reads patches of {card.patching.patch_px} pixels at {card.patching.mpp:g} microns per pixel, "
        + (f"shrunk to {card.patching.input_px} pixels, " if card.patching.reduction > 1 else "")
        + f"{'with' if card.patching.stain_target else 'without'} stain normalisation.",
        "\n## Slides\n",
        f"| Split | Cases | {' | '.join(groups)} | Cancer of unknown group |",
        "| --- " * (len(groups) + 3) + "|",
        *(
            f"| {name} | {' | '.join(map(str, (one.cases, *one.slides_by_group, one.slides_of_unknown_group)))} |"
            for name, one in (("Train", training.train), ("Tune", training.tune))
        ),
        f"\nSlides that grading would refuse, and were left out: {training.unreadable}"
        + (f" ({in_words(training.left_out)})." if training.left_out else "."),
        f"Slides that were kept, though some of their tissue was not assessed: {training.partly_assessed}.",
        "\n## On the tuning slides\n",
        "These slides chose the epochs and thresholds, so the figures are optimistic.\n",
        *(f"- {name}: {value:.3f}" for name, value in card.tuning_metrics.items() if value is not None),
        f"\nA slide is called cancer from a probability of {calibration.cancer_threshold:.3g}, aiming at a sensitivity "
        f"of {calibration.sensitivity:.1%}. Its plausible groups aim to hold the true one {calibration.coverage:.1%} "
        "of the time.",
        *(
            f"\nIn {name}, {one.same_grade} of {one.slides} got the grade of fp32 at once; {one.scored_again} were "
            f"near enough to a boundary to be scored again. It {'may be' if one.agrees else 'is not'} used."
            for name, one in card.precisions.items()
        ),
        *([f"\nIts screen clears {card.screen.cleared_share:.0%} of the benign patches."] if card.screen else []),
        "\n## Limits\n",
        *(f"- {limit}" for limit in limits),
    ]
    return "\n".join(lines) + "\n"
