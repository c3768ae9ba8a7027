"""Measure the three answers on the composed archive and at the other lab, on patients whom the model never saw.

    .venv/bin/python -m scripts.benchmark_accuracy WORK ARCHIVE OTHER_LAB [--only folds --only audits ...]

The archive's patients are dealt into four folds, three times over, and each fold is judged by a model of the other
three. Models are kept in WORK, and are not made again. The answers come from the cached features, which are those of
grading. Only `steadiness` grades files.
"""

import csv
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np
import tifffile
import torch
from sklearn.model_selection import StratifiedKFold

from yaaggs_omero import grade_slide, load_model, open_slide
from yaaggs_omero.app.harvesting import harvester_for
from yaaggs_omero.app.sources import Sources
from yaaggs_omero.grades import kappa
from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.card import Method
from yaaggs_omero.model.decision import Decision, decide
from yaaggs_omero.rates import Rate
from yaaggs_omero.readers.files import open_file
from yaaggs_omero.results import Answer
from yaaggs_omero.training.audit import TABLE_FILE, audit
from yaaggs_omero.training.calibration import roc_auc
from yaaggs_omero.training.run import adapt, train
from yaaggs_omero.training.start import EarlierModel, Options, frozen_features

FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)
SURE = {Answer.CANCER, Answer.NO_CANCER_DETECTED}

Slides = list[LabelledSlide]
Judged = list[tuple[LabelledSlide, Decision]]


@dataclass(frozen=True)
class Bench:
    work: Path
    archive: Slides
    other_lab: Slides
    options: Options
    splits: int
    folds: int  # how many of each split's four are run

    def model(self, name: str, slides: Slides, make: Callable[..., object] = train, **changes: object) -> Path:
        if not (out := self.work / name).joinpath("model.json").exists():
            make(slides, open_file, out, replace(self.options, **changes))
        return out

    def dealt(self, split: int) -> Iterator[tuple[Slides, Slides]]:
        """Yield each fold's slides to learn from, with a fifth of their patients for tuning, and those to test."""
        patients = sorted({slide.case_id for slide in self.archive})
        kinds = [len({one.grade_group for one in self.archive if one.case_id == patient}) for patient in patients]
        for rest, _ in list(StratifiedKFold(4, shuffle=True, random_state=split).split(patients, kinds))[: self.folds]:
            ranked = [patients[at] for at in sorted(rest, key=lambda at: -kinds[at])]
            splits = dict.fromkeys(ranked, "train") | dict.fromkeys(ranked[2::5], "tune")
            learning = [replace(one, split=splits[one.case_id]) for one in self.archive if one.case_id in splits]
            yield learning, [one for one in self.archive if one.case_id not in splits]

    def cross_judged(
        self, name: str, split: int, relabel: Callable[[Slides], Slides] = list, **changes: object
    ) -> Judged:
        return [
            pair
            for fold, (learning, test) in enumerate(self.dealt(split))
            for pair in judged(self.model(f"{name}-{split}-{fold}", relabel(learning), **changes), test)
        ]


def slides_in(table: Path, **sources: object) -> Slides:
    with harvester_for(Sources(tables=(table,), **sources)) as harvester:
        return [row.labelled() for row in harvester.rows(invent_splits=False) if not row.reading.problem]


def judged(model: Path, slides: Slides) -> Judged:
    stored = EarlierModel.read(model)
    features, scorer = frozen_features(open_file, Options(), torch.device("cpu"), stored), stored.scorer
    encoded = features.encoded(slides, "Encoding the test slides")
    maps = (encoded[slide].feature_map(scorer.layers.head) for slide in slides)
    return [
        (slide, decide(scorer.evidence(one), stored.card.calibration)) for slide, one in zip(slides, maps, strict=True)
    ]


def likeliest_kappa(pairs: Judged) -> float | None:
    given = [int(np.argmax(one.probabilities[1:])) + 1 if one.cancer_probability >= 0.5 else 0 for _, one in pairs]
    return kappa([slide.grade_group for slide, _ in pairs], given, "quadratic")


def show(title: str, pairs: Judged) -> None:
    def rate(answers: set[Answer], kinds: set[bool]) -> Rate:
        chosen = [(slide, one) for slide, one in pairs if slide.is_cancer in kinds]
        return Rate.of((one.answer in answers for _, one in chosen), (slide.case_id for slide, _ in chosen))

    of_patient = defaultdict(list)
    for pair in pairs:
        of_patient[pair[0].case_id].append(pair)
    patients = list(of_patient.values())
    draws = np.random.default_rng(0).integers(len(patients), size=(500, len(patients)))
    low, high = np.quantile(
        [likeliest_kappa([one for at in draw for one in patients[at]]) or 0 for draw in draws], [0.025, 0.975]
    )
    auc = roc_auc([slide.is_cancer for slide, _ in pairs], [one.cancer_probability for _, one in pairs])
    of_sure = likeliest_kappa([pair for pair in pairs if pair[1].answer in SURE])
    print(f"\n{title}\n  Cancers missed: {rate({Answer.NO_CANCER_DETECTED}, {True})}")
    print(f"  False alarms: {rate({Answer.CANCER}, {False})}\n  Sure answers: {rate(SURE, {True, False})}")
    print(f"  ROC AUC {auc:.3f}. QWK {likeliest_kappa(pairs) or 0:.3f} ({low:.2f} to {high:.2f}).")
    print(f"  QWK of the sure answers: {'undefined' if of_sure is None else format(of_sure, '.3f')}", flush=True)


def folds(bench: Bench) -> None:
    each = [bench.cross_judged("fold", split) for split in range(bench.splits)]
    for split, pairs in enumerate(each):
        show(f"Split {split}", pairs)
    show("All splits", [pair for pairs in each for pair in pairs])


def seeds(bench: Bench) -> None:
    first, second = bench.cross_judged("fold", 0), bench.cross_judged("seed", 0, seed=1)
    same = sum(one.answer == other.answer for (_, one), (_, other) in zip(first, second, strict=True))
    print(f"\nTwo seeds give the same answer on {same} of {len(first)} slides.")


def steadiness(bench: Bench) -> None:
    """Grade the first fold's test slides as they might have lain on the glass, and in the fastest precision."""
    learning, test = next(bench.dealt(0))
    folder = bench.model("with-trials", learning, tries_precisions=True)
    exact, fast, answers = load_model(folder, precision="fp32"), load_model(folder), defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        for index, (slide, decision) in enumerate(judged(folder, test)):
            way, pixels = list(_LAYINGS)[index % len(_LAYINGS)], tifffile.imread(slide.scan.reference)
            file, size = Path(scratch, "laid.tiff"), {"resolution": (10_000, 10_000), "resolutionunit": "CENTIMETER"}
            tifffile.imwrite(file, _LAYINGS[way](pixels), tile=(256, 256), **size)
            for name, path, model in ((way, file, exact), (f"In {fast.precision}", slide.scan.reference, fast)):
                with open_slide(path) as opened:
                    answers[name].append({decision.answer, grade_slide(opened, model).answer})
    for name, pairs in answers.items():
        same = sum(len(pair) == 1 for pair in pairs)
        print(f"\n{name}: {same} of {len(pairs)} keep their answer, and {pairs.count(SURE)} swap the two sure ones.")


def _with_one_end_cut(pixels: np.ndarray) -> np.ndarray:
    """Cut 150 microns off the tissue along each axis. The grid is centred on the tissue, so glass would not move it."""
    is_tissue = np.ptp(pixels, axis=2) > 20
    top, left = (np.flatnonzero(is_tissue.any(axis=axis))[0] + 150 for axis in (1, 0))
    return np.pad(pixels[top:, left:], ((300, 0), (300, 0), (0, 0)), constant_values=pixels[0, 0, 0])


_LAYINGS = {"Mirrored": lambda pixels: pixels[:, ::-1], "Turned": np.rot90, "On a shifted grid": _with_one_end_cut}


def shuffled(bench: Bench) -> None:
    def shuffle(slides: Slides) -> Slides:
        others = (slides[at] for at in np.random.default_rng(0).permutation(len(slides)))
        return [
            replace(one, grade_group=other.grade_group, gleason_score=other.gleason_score)
            for one, other in zip(slides, others, strict=True)
        ]

    show("With shuffled labels", bench.cross_judged("shuffled", 0, shuffle))
    print(" ", *load_model(bench.work / "shuffled-0-0").card.calibration.caveats)


def reports(bench: Bench) -> None:
    """Learn from one written report for each case, in which up to three slides make a part."""

    def from_reports(slides: Slides) -> Slides:
        cases, rows = defaultdict(list), [["Case", "Report", "Split"]]
        for slide in slides:
            cases[slide.accession].append(slide)
        with tempfile.TemporaryDirectory() as scratch:
            originals = {}
            for case, own in cases.items():
                lines = ["FINAL DIAGNOSIS"]
                for letter, part in zip("ABC", (own[at : at + 3] for at in range(0, len(own), 3)), strict=False):
                    score = max(part, key=lambda slide: slide.grade_group).gleason_score
                    finding = f"Adenocarcinoma, Gleason score {score}" if score else "Benign prostatic tissue"
                    lines.append(f"{letter}. Prostate, needle biopsy: {finding}.")
                    originals |= {f"{case}_{letter}{level}.tiff": slide for level, slide in enumerate(part, 1)}
                rows.append([case, "\n".join(lines), own[0].split])
            for name, slide in originals.items():
                Path(scratch, name).symlink_to(slide.scan.reference)
            with Path(scratch, "reports.csv").open("w", newline="") as file:
                csv.writer(file).writerows(rows)
            found = slides_in(
                Path(scratch, "reports.csv"), case_pattern=re.compile(r"(?P<case>S\d+-\d+)_(?P<part>[A-Z])")
            )
        return [replace(one, scan=originals[one.scan.name].scan) for one in found]  # whose features are cached

    show("From reports, judged by slide", bench.cross_judged("reports", 0, from_reports))


def other_lab(bench: Bench) -> None:
    whole = bench.model("whole", [replace(slide, split="train") for slide in bench.archive])
    own, test = ([one for one in bench.other_lab if (one.split == "test") == is_test] for is_test in (False, True))
    ungraded = [replace(one, grade_group=None, gleason_score=None) if one.is_cancer else one for one in own]
    show("The other lab, as the model comes", judged(whole, test))
    show("After adapt", judged(bench.model("adapted", own, adapt, init=whole), test))
    show("After adapt, with no grades", judged(bench.model("adapted-ungraded", ungraded, adapt, init=whole), test))


def audits(bench: Bench) -> None:
    """Turn round four benign labels and four of cancer, and count those among the first sixteen doubts."""
    for seed in range(5):
        rng, kinds = (
            np.random.default_rng(seed),
            ([one for one in bench.archive if one.is_cancer == kind] for kind in (0, 1)),
        )
        turned = {alike[at].scan.name for alike in kinds for at in rng.choice(len(alike), 4, replace=False)}
        slides = [
            replace(one, grade_group=0 if one.is_cancer else 1, gleason_score=None) if one.scan.name in turned else one
            for one in bench.archive
        ]
        audit(slides, [], open_file, out := bench.work / f"audit-{seed}", bench.options)
        with (out / TABLE_FILE).open(newline="") as file:
            ranks = sorted(int(row["doubt_rank"]) for row in csv.DictReader(file) if row["name"] in turned)
        print(
            f"\nAudit {seed}: {sum(rank <= 16 for rank in ranks)} of 8 are in the first 16. Their ranks: {ranks}",
            flush=True,
        )


PARTS = {part.__name__: part for part in (folds, seeds, shuffled, reports, other_lab, audits, steadiness)}


@click.command(help=__doc__)
@click.argument("work", type=FOLDER)
@click.argument("archive", type=FOLDER)
@click.argument("other_lab", type=FOLDER)
@click.option("--only", "parts", type=click.Choice(list(PARTS)), multiple=True, default=list(PARTS))
@click.option("--backbone", default="resnet18.a1_in1k", show_default=True)
@click.option("--method", type=click.Choice(list(Method), case_sensitive=False), help="[default: auto]")
@click.option("--splits", default=3, show_default=True)
@click.option("--folds", default=4, show_default=True, help="Run only this many folds of each split.")
def main(
    work: Path, archive: Path, other_lab: Path, parts: Sequence[str], backbone: str, method: Method | None, **size: int
) -> None:
    options = Options(backbone, method=method, tries_precisions=False)
    bench = Bench(work, slides_in(archive / "labels.csv"), slides_in(other_lab / "labels.csv"), options, **size)
    for part in parts:
        PARTS[part](bench)


if __name__ == "__main__":
    main()
