"""What `audit`, `train` and `adapt` do: harvest the labels, and then learn from the slides."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from yaaggs_omero.app.config import GradingSettings, overridden
from yaaggs_omero.app.confounds import confounds_in
from yaaggs_omero.app.harvesting import harvester_for, labelled_rows, sources_config
from yaaggs_omero.app.opening import SlideOpener
from yaaggs_omero.app.sources import Sources
from yaaggs_omero.app.working import workers_of
from yaaggs_omero.cache import digest
from yaaggs_omero.daemon.job import EncodingJob
from yaaggs_omero.errors import UsageError
from yaaggs_omero.labels.manifest import Row
from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.card import CARD_FILE, ModelCard
from yaaggs_omero.model.folder import write_weights
from yaaggs_omero.model.processors import chosen_device
from yaaggs_omero.references import Opener, Scan
from yaaggs_omero.storage import write_whole
from yaaggs_omero.training import audit as auditing
from yaaggs_omero.training import run
from yaaggs_omero.training.encoding import Encoding
from yaaggs_omero.training.features import FeatureCache, Outcomes
from yaaggs_omero.training.model_card import MODEL_CARD_FILE, summary_lines
from yaaggs_omero.training.start import Options

_UNFINISHED_FILE = ".unfinished"  # names the command that may carry on in a model folder without --overwrite
_LARGE_ENCODERS_SLOWNESS = 24  # without a GPU, one of them may need hours for a slide

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Archive:
    """Where the labels are, and how to read the slides."""

    sources: Sources
    mpp: float | None = None
    default_mpp: float | None = None
    scheduler: str | None = field(default=None, repr=False)  # an interrupted command may carry on elsewhere
    seed: int | None = None  # of the splits, if the user gave one


@dataclass(frozen=True)
class _Harvested:
    rows: Sequence[Row]
    slides: list[LabelledSlide]  # those that can be learnt from
    opener: Opener
    options: Options  # with the warnings about these slides


def train(archive: Archive, out: Path, options: Options, overwrite: bool) -> list[str]:
    """Train a model into `out`, and return the lines that describe it. Under `torchrun`, only one process has any."""
    _begin(out, overwrite, digest(archive, options))
    with _harvested(archive, options, out, invent_splits=True) as found:
        card = run.train(found.slides, found.opener, out, found.options)
    return _finish(out, card) if card else []


def adapt(archive: Archive, out: Path, options: Options, overwrite: bool) -> list[str]:
    """Adapt the model in `options.init` into `out`. Tens of cases are too few to set a test split aside unasked."""
    if options.init and out.resolve() == options.init.resolve():
        raise UsageError("--out is the model that is to be adapted. Give a new folder.")
    _begin(out, overwrite, digest(archive, options))
    with _harvested(archive, options, out, invent_splits=False) as found:
        return _finish(out, run.adapt(found.slides, found.opener, out, found.options))


def audit(archive: Archive, out: Path, options: Options) -> list[str]:
    """Audit the archive into `out`, and return the findings."""
    table, page = out / auditing.TABLE_FILE, out / auditing.PAGE_FILE
    is_ours = table.is_file() and ",".join(auditing.COLUMNS).encode() in table.read_bytes()[:200]
    if not is_ours and (table.exists() or page.exists()):
        raise UsageError(f"{out} has a {table.name} or a {page.name} that is not from an audit. Give a new folder.")
    out.mkdir(parents=True, exist_ok=True)
    with _harvested(archive, options, out, invent_splits=False) as found:
        usable = {slide.scan.reference for slide in found.slides}
        left_out = [_problem_of(row) for row in found.rows if row.scan.reference not in usable]
        findings = auditing.audit(found.slides, left_out, found.opener, out, found.options)
    return [*findings, f"See {page}, which shows the labels to read again."]


def _problem_of(row: Row) -> auditing.Problem:
    if row.reading.problem:
        why = f"It is left out: {row.reading.why}."
        return auditing.Problem(row.scan, row.reading.problem.value, why, Path(row.duplicate_of).name)
    if not row.reachable:
        return auditing.Problem(row.scan, "not_found", "It has a label, but its scan was not found.")
    return auditing.Problem(row.scan, "part_incomplete", "Its part's cancer may be on a scan that was not found.")


def _begin(out: Path, overwrite: bool, command: str) -> None:
    """Make the model's folder now, rather than fail after hours."""
    unfinished = out / _UNFINISHED_FILE
    is_resumed = unfinished.is_file() and unfinished.read_text() == command
    if (out / CARD_FILE).exists() and not (overwrite or is_resumed):
        raise UsageError(f"{out} already holds a model. Choose another --out, or add --overwrite.")
    if not (out / CARD_FILE).exists() and (out / MODEL_CARD_FILE).exists() and not is_resumed:
        raise UsageError(f"{out} has a README.md, which the model card would replace. Give a new folder.")
    write_whole({unfinished: command.encode()})


def _finish(out: Path, card: ModelCard) -> list[str]:
    (out / _UNFINISHED_FILE).unlink(missing_ok=True)
    qwk = card.tuning_metrics["quadratic_kappa"]
    return [*summary_lines(card), f"Model {card.id} is in {out}." + ("" if qwk is None else f" Tuning QWK: {qwk:.3f}.")]


@contextmanager
def _harvested(archive: Archive, options: Options, out: Path, invent_splits: bool) -> Iterator[_Harvested]:
    config = sources_config(archive.sources)
    grading = overridden(config.grading, scheduler=archive.scheduler, device=options.device)
    # The GPU is tried before the labels and the backbone, which may take minutes. A cluster's GPUs need none here.
    device = chosen_device("auto" if grading.scheduler and options.device == "cuda" else options.device)
    with harvester_for(archive.sources, archive.seed, config) as harvester:
        labelled = labelled_rows(rows := harvester.rows(invent_splits))
        broken = {row.bag for row in labelled if row.bag and row.reading.is_cancer and not row.reachable}
        slides = [row.labelled() for row in labelled if row.reachable and row.bag not in broken]
        opener = SlideOpener(archive.mpp, harvester.server, archive.default_mpp)
        warnings = confounds_in([row for row in labelled if row.split != "test"], opener)
        for warning in warnings:
            log.warning("Warning: %s", warning)
        # This process holds the backbone on its GPU already, and workers would each need room for another copy.
        has_workers = grading.scheduler or device == "cpu"
        grading = grading if grading.scheduler else overridden(grading, device=device)
        workers = partial(_encoded_by_workers, grading, opener, out) if has_workers else None
        yield _Harvested(
            rows, slides, opener, replace(options, device=device, workers=workers, confounds=tuple(warnings))
        )


def _encoded_by_workers(
    grading: GradingSettings, opener: SlideOpener, out: Path, features: FeatureCache, scans: Sequence[Scan]
) -> Outcomes:
    """Hand the workers the backbone in `out`, since they may have no network. They read a model folder the same way."""
    detector, file = features.detector, out.absolute() / f".backbone-{os.environ.get('RANK', 0)}.safetensors"
    job = EncodingJob(
        opener.visit, Encoding(detector.description, file, features.detector_key, features.patching), grading.device
    )
    deadline_s = grading.deadline_s * (_LARGE_ENCODERS_SLOWNESS if detector.is_large else 1)
    try:
        write_weights(file, detector.weights())
        with closing(workers_of(job, overridden(grading, deadline_s=deadline_s))) as workers:
            yield from workers.outcomes(scans)
    finally:
        file.unlink(missing_ok=True)
