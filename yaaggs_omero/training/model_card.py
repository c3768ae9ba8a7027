"""What a model folder says to people: its model card and its learning curves."""

import io
from collections.abc import Iterator, Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from yaaggs_omero.grades import BENIGN, GRADE_GROUPS, short_name
from yaaggs_omero.model.card import Method, ModelCard, Performance
from yaaggs_omero.plurals import counted
from yaaggs_omero.results import notice_for
from yaaggs_omero.spreadsheet import csv_bytes
from yaaggs_omero.training.cohort import in_words
from yaaggs_omero.training.epochs import History
from yaaggs_omero.training.trials import trial_sentence

Curves = Mapping[int, History]  # of stages 1 and 2

MODEL_CARD_FILE = "README.md"
_PICTURE_FILE = "learning_curves.png"
_SCORES = {1: "Tuning ROC AUC", 2: "Tuning QWK"}
_RATES = {"missed": "Cancers missed", "false_alarms": "False alarms", "sure": "Sure answers"}
_COLOURS = {"missed": "#D55E00", "false_alarms": "#E69F00", "sure": "#0072B2"}
_METRICS = {"roc_auc": "ROC AUC for cancer", "quadratic_kappa": "Quadratic-weighted kappa", "kappa": "Kappa"}
_METHODS = {
    Method.FROZEN: "the frozen model (`frozen`): only the layers after its backbone learnt from these slides",
    Method.YAAGGS: "a model of the paper's method (`yaaggs`), with a trained backbone and a deep stage 2",
    Method.MULTICLASS_MIL: "the paper's baseline `multiclass-mil`",
    Method.CLAM: "the paper's baseline `clam`",
}


def records_of(card: ModelCard, curves: Curves) -> dict[str, bytes]:
    """Return the content of each of these files, by its name."""
    rows = [
        (stage, 1, epoch, round(loss, 5), score and round(score, 5))
        for stage, history in curves.items()
        for epoch, (loss, score) in enumerate(history, start=1)
    ]
    return {
        MODEL_CARD_FILE: "\n".join([*_decisive_part(card), *_description(card), ""]).encode(),
        "learning_curves.csv": csv_bytes(["stage", "network", "epoch", "training_loss", "tuning_score"], rows),
        _PICTURE_FILE: _picture(card.performance, {stage: history for stage, history in curves.items() if history}),
    }


def summary_lines(card: ModelCard) -> list[str]:
    """Return what `train` and `adapt` print at their end."""
    rates = card.performance[-1].by_label
    figures = [f"  {words + ':':16}{getattr(rates, name)}" for name, words in _RATES.items()]
    return ["On patients whom it had not seen, with 95% intervals:", *figures, *card.calibration.caveats]


def _decisive_part(card: ModelCard) -> Iterator[str]:
    own = card.performance[-1]
    yield f"# Model {card.id}\n\n**{notice_for(card.demonstration)}**"
    yield "\n## How far you can trust it\n"
    yield "| | By slide, or by part where that has the label | By case |\n| --- | --- | --- |"
    yield from (
        f"| {words} | {getattr(own.by_label, name)} | {getattr(own.by_case, name)} |" for name, words in _RATES.items()
    )
    yield (
        '\nA missed cancer reads "No cancer detected", and a false alarm is benign tissue that reads as cancer. An '
        'answer that is not sure reads "Suspicious". A case has a false alarm if any one of its slides has.'
    )
    yield (
        "\nEach patient was judged by layers and thresholds that were made without that patient. The 95% "
        "intervals in brackets count patients, not slides. The figures hold only for slides like these."
    )
    yield from (f"\n**{caveat}**" for caveat in card.calibration.caveats)
    if len(card.performance) > 1:
        yield "\n## Would more cases help?\n"
        yield f"| Patients learnt from | {' | '.join(_RATES.values())} |\n{'| --- ' * (len(_RATES) + 1)}|"
        for point in card.performance:
            rates = (getattr(point.by_label, name) for name in _RATES)
            yield f"| {point.patients} | {' | '.join(f'{rate.k} of {rate.n}' for rate in rates)} |"
        yield "\nIf the sure answers still rise in the last rows, more cases will help."
        yield f"\n![The same as a curve]({_PICTURE_FILE})"


def _description(card: ModelCard) -> Iterator[str]:
    calibration, training, patching = card.calibration, card.training, card.patching
    start = f"the {'published' if card.backbone.pretrained else 'random'} weights of"
    if training.continues:
        start = f"model {training.continues}, {'adapted to this lab, ' * training.is_adapted}which has"
    yield "\n## What it is\n"
    yield f"It grades H&E scans of prostate needle biopsies, as ISUP grade groups. It is {_METHODS[card.method]}."
    yield f"{card.software} made it on {card.created:%Y-%m-%d} with the {training.recipe} recipe,"
    yield f"from {start} the backbone {_code(card.backbone.name)}."
    if card.backbone.licence:
        yield f"The backbone's licence is {_code(card.backbone.licence)}. This model holds its weights, so check it."
    elif card.backbone.pretrained:
        yield "The backbone's files name no standard licence. Read its authors' terms before you use this model."
    yield f"It reads patches of {patching.input_px} pixels at {patching.mpp * patching.reduction:.2g} µm per pixel,"
    yield f"{'with' if patching.stain_target else 'without'} stain normalisation.\n"
    if calibration.benign_threshold is not None:
        yield f"- No cancer is detected under a probability of {calibration.benign_threshold:.3g}."
        yield f"  The aim is to miss at most {1 - calibration.sensitivity:.1%} of the cancers."
    if calibration.cancer_threshold is not None:
        yield f"- A slide has cancer from a probability of {calibration.cancer_threshold:.3g}."
        yield f"  The aim is false alarms on at most {calibration.false_alarms:.1%} of the benign slides."
    yield f"- A cancer's plausible groups aim to hold the true one {calibration.coverage:.1%} of the time."
    yield from (f"- {_METRICS[name]}: {value:.3f}." for name, value in card.tuning_metrics.items() if value is not None)
    yield from (f"- {trial_sentence(*tried)}" for tried in card.precisions.items())

    groups = ["Benign" if group == BENIGN else short_name(group) for group in GRADE_GROUPS]
    yield f"\n## Slides\n\n| Split | Patients | {' | '.join(groups)} | Cancer of unknown group |"
    yield "| --- " * (len(groups) + 3) + "|"
    for name, one in (("Train", training.train), ("Tune", training.tune)):
        yield f"| {name} | {' | '.join(map(str, (one.cases, *one.slides_by_group, one.slides_of_unknown_group)))} |"
    reasons = f" ({in_words(training.left_out)})" if training.left_out else ""
    yield f"\nGrading would refuse {counted(training.unreadable, 'slide')}{reasons}, which training left out."
    yield f"Slides that were kept, though some of their tissue was not assessed: {training.partly_assessed}."

    yield "\n## Limits\n"
    yield "- Before you rely on it, run `yaaggs-omero evaluate` on other patients' slides."
    yield "- It does not assess cribriform growth, intraductal carcinoma or the share of pattern 4."
    yield from (
        f"- It barely saw grade group {group}, and will seldom or never give it." for group in card.barely_seen_groups
    )
    yield from (f"- {warning}" for warning in training.confounds)


def _code(text: str) -> str:
    """Return text from a backbone's files in a form that Markdown shows as it is."""
    return f"`{' '.join(text.replace('`', ' ').split())}`"


def _picture(performance: Sequence[Performance], curves: Curves) -> bytes:
    figure = Figure(figsize=(4.8 * (1 + len(curves)), 4), layout="constrained")
    by_patients, *by_epoch = figure.subplots(1, 1 + len(curves), squeeze=False)[0]
    _plot_by_patients(by_patients, performance)
    for panel, (stage, history) in zip(by_epoch, curves.items(), strict=True):
        for values, label in zip(zip(*history, strict=True), ("Training loss", _SCORES[stage]), strict=True):
            panel.plot(range(1, len(values) + 1), values, ".-", label=label)
        panel.set(title=f"Stage {stage}", xlabel="Epoch")
        panel.xaxis.get_major_locator().set_params(integer=True)
        panel.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=120)
    return picture.getvalue()


def _plot_by_patients(panel: Axes, performance: Sequence[Performance]) -> None:
    patients = [point.patients for point in performance]
    for name, words in _RATES.items():
        rates = [getattr(point.by_label, name) for point in performance]
        panel.plot(patients, [rate.value for rate in rates], "o-", color=_COLOURS[name], label=words, clip_on=False)
        panel.fill_between(
            patients,
            [one.low for one in rates],
            [one.high for one in rates],
            color=_COLOURS[name],
            alpha=0.15,
            linewidth=0,
        )
    panel.set(
        title="On new patients, with 95% intervals",
        xlabel="Patients learnt from",
        xlim=(0, 1.05 * patients[-1]),
        ylim=(0, 1),
    )
    panel.yaxis.set_major_formatter(PercentFormatter(1))
    panel.legend(loc="upper left")
