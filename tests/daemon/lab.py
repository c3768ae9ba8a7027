"""A daemon over a real folder, ledger and results folder, whose job is scripted and runs in place."""

import csv
import json
import re
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from types import SimpleNamespace

from tests.daemon.jobs import ScriptedJob
from tests.examples import write_verdict
from yaaggs_omero.app.cases import as_json, find_cases
from yaaggs_omero.app.config import Config
from yaaggs_omero.app.records import bookkeeper_for
from yaaggs_omero.daemon.faults import Faults
from yaaggs_omero.daemon.intake import Intake
from yaaggs_omero.daemon.loop import Daemon
from yaaggs_omero.daemon.publisher import Publisher
from yaaggs_omero.daemon.watched_folder import FolderSource
from yaaggs_omero.errors import NotGradableError, UnavailableError
from yaaggs_omero.labels.settings import LabelSettings
from yaaggs_omero.record.results_folder import ResultsFolder

PATTERN = r"(?P<case>S\d+)_(?P<part>[A-Z])(?P<block>\d+)(?:_(?P<stain>PIN4|HE))?(?P<rescan>_rescan\d*)?"


def by_pattern(**more):
    """Return settings under which names give cases, and a case waits only for what it is known to lack."""
    return {"labels": LabelSettings(**{"case_pattern": PATTERN, "case_quiet_s": 0} | more)}


@dataclass
class Project:
    """A destination that notes what it is given."""

    name: str = "project"
    place: str = "an entry"
    failures: dict = field(default_factory=dict)
    received: list = field(default_factory=list)

    def revision(self):
        return self.place

    def place_of(self, reference):
        return self.place

    def holds(self, reference):
        return None

    def publish(self, result, folder, verdicts):
        if result.name in self.failures:
            raise self.failures[result.name]
        self.received.append((result.name, result.reason))

    def retract(self, reference):
        return False


class Lab:
    def __init__(self, root):
        self.scans, self.out = root / "scans", root / "out"
        self.scans.mkdir()
        self.project = Project()
        self.config = {}
        self.attempts = []
        self.scripted = None  # what is to happen to every slide, whatever it holds
        self.before_grading = lambda: None

    def add(self, **contents):
        for name, content in contents.items():
            (self.scans / f"{name}.svs").write_text(content)

    def outcomes(self, scans):
        for scan in scans:
            self.before_grading()
            self.attempts.append(scan.reference.stem)
            try:
                yield scan, ScriptedJob(script=self.scripted)(scan)
            except (NotGradableError, UnavailableError) as error:
                yield scan, error

    @contextmanager
    def daemon(
        self, sources=None, destinations=None, publish_demonstration=False, config=None, access="daemon", **changes
    ):
        config, faults = Config(out=self.out, **self.config | (config or {})), Faults()
        sources = sources or [FolderSource(self.scans, settle_s=0)]
        destinations = [self.project] if destinations is None else destinations
        with bookkeeper_for(config, access, is_serving=True) as books:
            parts = {
                "intake": Intake(sources, books, faults, config.sweep_s, config.start_of_since),
                "admit": lambda reference: None,
                "workers": self,
                "books": books,
                "publisher": Publisher(destinations, books.record, faults, publish_demonstration),
                "faults": faults,
                "card": SimpleNamespace(id="first", demonstration=False),
            }
            yield Daemon(**parts | changes)

    def run(self, settle_s=0, **changes):
        with self.daemon(**changes) as daemon:
            return SimpleNamespace(**vars(daemon.run_once(settle_s)), all_done=daemon.all_done)

    def reasons(self):
        return {result.name: result.reason for result, _ in ResultsFolder(self.out).results()}

    def say(self, name, finding, reviewer="ada", **changes):
        """Give a verdict now, in the results folder's own QuPath project."""
        changes = {"time": datetime.now(UTC).isoformat(), "shown": "", **changes}
        return write_verdict(self.out, self.scans / f"{name}.svs", finding, reviewer, **changes)

    def result_file(self, name):
        return next(self.out.glob(f"by-slide/{name}-*")) / "result.json"

    def cases(self, with_history=False):
        """Return what `cases --json` prints when it is given only the results folder, by case."""
        return {one.case.name: as_json(one) for one in find_cases(Config(out=self.out), [], with_history)}

    def on_the_page(self):
        """Return each case's headline in the worklist."""
        summaries = re.search(r'id="summaries".*?>(.*?)</script>', (self.out / "index.html").read_text(), re.DOTALL)
        return {summary[0]: summary[2] for summary in json.loads(summaries[1]).values()}

    def table(self):
        with (self.out / "results.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["name"]: row for row in csv.DictReader(file)}
