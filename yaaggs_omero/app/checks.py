"""What `check` does. Each check returns what it found, or raises an error that says how to mend it."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from yaaggs_omero.app.assembly import require_fit_to_publish, workers_for
from yaaggs_omero.app.config import Config
from yaaggs_omero.app.opening import SlideOpener, server_for
from yaaggs_omero.app.operate import stuck_lines
from yaaggs_omero.app.records import bookkeeper_for, ledger_of
from yaaggs_omero.app.targets import omero_scans
from yaaggs_omero.app.working import device_here
from yaaggs_omero.daemon.job import Report
from yaaggs_omero.daemon.watched_folder import FolderSource
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.card import read_card_for_grading
from yaaggs_omero.plurals import counted
from yaaggs_omero.qupath.project import read_project
from yaaggs_omero.qupath.settings import QuPathSettings
from yaaggs_omero.record.results_folder import ResultsFolder
from yaaggs_omero.references import Scan
from yaaggs_omero.tissue.synthetic import write_biopsy

if TYPE_CHECKING:
    from yaaggs_omero.omero.session import Server

LEAST_FREE_GB = 1


@dataclass(frozen=True)
class Checks:
    config: Config
    attempt: Callable[[str, Callable[[], str]], bool]  # runs a check, reports it, and returns whether it passed

    def run(self, image: str | None) -> None:
        config = self.config
        if not config.grading.scheduler:
            self.attempt("Device", self._device)
        has_model = config.model is not None and self.attempt("Model", self._model)
        if config.model is None and (config.watch.folders or config.watches_omero or image):
            self.attempt("Model", lambda: str(config.required("model")))
        self.attempt("Results folder", lambda: _writable(config.required("out")))
        if self.attempt("Ledger", self._ledger):
            self.attempt("Cases", self._cases)
        for folder in config.watch.folders:
            self.attempt(str(folder), partial(self._watched, folder))
        for project in config.qupath:
            self.attempt(str(project.project_file), partial(_project, project))
        if config.omero or image:
            self._omero(image if has_model else None)

    def _device(self) -> str:
        device = device_here(self.config.grading.device)
        if device.problem:
            return f"the CPU, and not the GPU. {device.problem}"
        return "the CPU" if device.name == "cpu" else f"{device.model} ran a kernel, as {device.name}"

    def _model(self) -> str:
        card = read_card_for_grading(self.config.required("model"))
        require_fit_to_publish(card, self.config)
        # With a cluster, the drawing goes into the results folder, since the workers must be able to read it.
        shared = self.config.out if self.config.grading.scheduler else None
        if shared:
            shared.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=shared, prefix=".check-") as folder:
            drawing = write_biopsy(Path(folder, "drawing.tiff"), grade_group=3, seed=0, length_mm=2)
            result = self._graded(Scan(drawing, drawing.name), SlideOpener()).result
        return f"{card.id} grades a drawn biopsy, in {result.precision}"

    def _graded(self, scan: Scan, opener: SlideOpener) -> Report:
        folder = self.config.required("model")
        with closing(workers_for(folder, read_card_for_grading(folder), self.config.grading, opener)) as workers:
            [(_, outcome)] = workers.outcomes([scan])
        if isinstance(outcome, YaaggsError):
            raise outcome
        return outcome

    def _ledger(self) -> str:
        with bookkeeper_for(self.config, "read") as books:
            ledger = books.record.ledger
            if ledger.column("PRAGMA quick_check") != ["ok"]:
                raise YaaggsError("It is damaged. Remove it, and it will be rebuilt from the results folder.")
            books.record.catch_up()
            slides = counted(books.record.ledger.column("SELECT count(*) FROM slides")[0], "slide")
            return f"{slides}; {_writable(ledger_of(self.config).parent)}"

    def _cases(self) -> str:
        with bookkeeper_for(self.config, "read") as books:
            books.look()
            for file, why in books.tables.unread.items():
                if file in books.labels.tables:
                    raise YaaggsError(f"{file} cannot be read. {why}")
            stuck = Counter(reason for case in books.record.cases(books.rules) for reason in case.stuck)
        return " ".join(stuck_lines(stuck)) or "none waits for something that will not come by itself"

    def _watched(self, folder: Path) -> str:
        scans = FolderSource(folder, 0, skip=self.config.out).scans()
        return counted(sum(not scan.passed_over for scan in scans), "slide")

    def _omero(self, image: str | None) -> None:
        with ExitStack() as stack:
            servers = []

            def log_in() -> str:
                server = stack.enter_context(server_for(self.config.omero))
                if server is None:
                    raise YaaggsError("The configuration has no [omero] table.")
                from yaaggs_omero.omero import checks

                servers.append(server)
                return checks.log_in(server)

            if self.attempt("OMERO login", log_in):
                from yaaggs_omero.omero.checks import checks_after_login

                for title, work in checks_after_login(servers[0]):
                    self.attempt(title, work)
                if image:
                    self.attempt(f"Round trip on {image}", partial(self._round_trip, servers[0], image))

    def _round_trip(self, server: "Server", image: str) -> str:
        """Grade an image, publish its result twice and retract it, to show that this leaves nothing behind."""
        from yaaggs_omero.omero.publish import OmeroDestination

        [scan], omero = omero_scans(image, server), OmeroDestination(server)
        if omero.count_on(scan.reference):
            raise YaaggsError("It already has a result, which this would remove. Choose another image.")
        report = self._graded(scan, SlideOpener(self.config.grading.mpp, server, self.config.grading.default_mpp))
        with tempfile.TemporaryDirectory() as root:
            folder, counts = ResultsFolder(Path(root)).write(report.result, report.pictures), []
            try:
                for _ in range(2):
                    omero.publish(report.result, folder)
                    counts.append(omero.count_on(scan.reference))
                model = omero.holds(scan.reference)
            finally:
                omero.retract(scan.reference)
        left = omero.count_on(scan.reference)
        if model != report.result.model or counts[0] != counts[1] or left:
            raise YaaggsError(
                f"The image had {counts[0]} of our objects, {counts[1]} after publishing again, and {left} after "
                "removing them. Please report this, with the server's version."
            )
        return f"read {report.result.patches} patches, wrote {counts[0]} objects, read them back, and removed them"


def _writable(folder: Path) -> str:
    existing = next(one for one in (folder, *folder.absolute().parents) if one.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise YaaggsError(f"{existing} cannot be written to: {error.strerror}. Give this user the right.") from error
    if (free_gb := shutil.disk_usage(existing).free / 1e9) < LEAST_FREE_GB:
        raise YaaggsError(f"{existing} has only {free_gb:.1f} GB free. A slide's result takes about 1 MB.")
    return f"writable, with {free_gb:.0f} GB free"


def _project(settings: QuPathSettings) -> str:
    entries = read_project(settings).entries
    found = [
        one for one in entries if one.reference and (not isinstance(one.reference, Path) or one.reference.exists())
    ]
    if entries and not found:
        raise YaaggsError(f"None of its {len(entries)} images is on this machine. Say where they are with path_map.")
    images = counted(len(entries), "image")
    return f"{len(found)} of its {images} can be located; {_writable(settings.project_file.parent)}"
