"""Whatever happens, in any order, each case is what a plain model of the lab's knowledge says that it is.

The rules are those of docs/architecture.md: a reassuring claim needs evidence, and what we were told is kept.
"""

import copy
import csv
import json
import os
import shutil
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from unittest.mock import patch

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from tests.cli.running import run
from tests.daemon.lab import Lab, by_pattern
from tests.examples import write_verdict
from tests.snapshots import files_with
from yaaggs_omero.readers.folders import state_of

DAY_S = 24 * 3600
CASES, PARTS = st.sampled_from(["S71", "S71", "S72"]), st.sampled_from("AB")
TISSUES = st.sampled_from(["benign", "benign", "benign", "cancer", "suspicious", "no_tissue", "away"])
SPELLINGS = st.sampled_from(["S{}", "s/{}", "S-00{}"])
ANY = st.integers(0, 50)


@dataclass
class Scan:
    """One file's bytes. The fields after `path` are what the daemon has been told of it."""

    id: int
    case: str
    part: str
    tissue: str
    path: Path
    glass: object = None
    date: float = 0
    answer: str | None = None
    had_cancer: bool = False
    verdict: str | None = None
    is_lost: bool = False
    may_be_lost: bool = False

    @property
    def finding(self):
        return self.verdict or ("cancer" if self.had_cancer else self.answer)


@dataclass
class Knowledge:
    """All that the lab has told the daemon."""

    scans: dict = field(default_factory=dict)  # by id, in the order of arrival
    listed: dict = field(default_factory=dict)  # at which poll each case and name was first listed
    listed_ahead: set = field(default_factory=set)  # the cases of which a slide was listed before it came
    reported_parts: set = field(default_factory=set)
    signed_out_parts: set = field(default_factory=set)  # as benign

    def status_of(self, case, now):
        """Return the statuses that the case may have."""
        scans, glasses = [one for one in self.scans.values() if one.case == case], {}
        for scan in sorted(scans, key=lambda one: "rescan" in one.path.name):
            glasses[scan.glass] = scan
        sure = {
            glass for glass, last in glasses.items() if last.finding == "benign" and (last.verdict or not last.is_lost)
        }
        if any(scan.finding == "cancer" for scan in scans):
            return {"cancer"}
        maybe = {"suspicious", "incomplete"} if any(scan.may_be_lost for scan in scans) else set()
        if any(scan.finding == "suspicious" and scan.glass not in sure for scan in scans):
            return {"suspicious"} | maybe
        names = {scan.path.stem.removesuffix("_rescan") for scan in scans}
        is_benign = (
            all(last.finding == "benign" and not last.is_lost for last in glasses.values())
            and all(scan.finding != "atypical" for scan in scans)
            and all(name in names for owner, name in self.listed if owner == case)
            and all(any(scan.part == part for scan in scans) for owner, part in self.reported_parts if owner == case)
        )
        if is_benign and now < max(scan.date for scan in scans) + DAY_S:
            polls = [poll for (owner, _), poll in self.listed.items() if owner == case]
            is_benign = case in self.listed_ahead and len(polls) > 1 and len(set(polls)) == 1
            has_grown = len({(owner, poll) for (owner, _), poll in self.listed.items()}) > len(dict(list(self.listed)))
            maybe |= {"incomplete"} if has_grown else set()  # the table may be taken for a log
        return ({"no_cancer_detected"} if is_benign else {"incomplete"}) | maybe


class AnyHistory(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root, self.running, self.patches = Path(tempfile.mkdtemp()), ExitStack(), ExitStack()
        self.lab, self.ids, self.ledger = Lab(self.root), count(1), self.root / "ledger.sqlite"
        self.files, self.known, self.forgotten, self.backup = {}, Knowledge(), set(), None
        self.slide_rows, self.reports, self.spelling, self.has_tables = {}, {}, "S{}", True
        self.now = time.time() + 100 * DAY_S
        self.patches.enter_context(patch("time.time", lambda: self.now))
        self.patches.enter_context(patch.dict(os.environ, XDG_DATA_HOME=str(self.root / "data")))
        self.patches.enter_context(patch("os.fsync", lambda _: None))
        self.lab.outcomes = self.noting(self.lab.outcomes)

    def teardown(self):
        self.running.close()
        self.patches.close()
        shutil.rmtree(self.root)

    @initialize(publish=st.sampled_from(["always", "always", "after_sign_out"]))
    def start(self, publish):
        self.publish = publish
        self.arrive("S71", "A", "", "benign", then_poll=False)
        self.restart(loses_ledger=False, has_tables=True, says_publish=True)
        self.use_a_name_again("cancer", is_row_first=False)

    # Scans

    @rule(case=CASES, part=PARTS, mark=st.sampled_from(["", "", "_rescan"]), tissue=TISSUES, then_poll=st.booleans())
    def arrive(self, case, part, mark, tissue, then_poll):
        """A late slide, or a rescan under a new name or over the old file."""
        self.add(case, part, tissue, f"{case}_{part}1{mark}.svs", glass=part)
        if then_poll:
            self.poll()

    @rule(case=CASES, tissue=TISSUES)
    def arrive_under_an_equal_name(self, case, tissue):
        self.add(case, "C", tissue, f"{next(self.ids)}/{case}_C1.svs")
        self.poll()

    @precondition(lambda self: self.has_tables)
    @rule(tissue=TISSUES, is_row_first=st.booleans())
    def use_a_name_again(self, tissue, is_row_first):
        """The scanner's counter starts again, and the export gives the name to a new case."""
        self.slide_rows["scan2"] = case = f"S{900 + next(self.ids)}"
        if is_row_first:
            self.poll()
        self.add(case, "", tissue, f"{next(self.ids)}/scan2.svs")
        self.poll()

    @rule(at=ANY)
    def take_away(self, at):
        if scan := pick(self.files.values(), at):
            self.files.pop(scan.path).path.unlink()
            self.poll()

    @rule(at=ANY)
    def move(self, at):
        if scan := pick((one for one in self.files.values() if one.part == "C" and one.tissue != "away"), at):
            (folder := self.lab.scans / str(next(self.ids))).mkdir()
            scan.path = self.files.pop(scan.path).path.rename(folder / scan.path.name)
            self.files[scan.path] = scan
            self.poll()

    @rule(at=ANY, new_answer=st.sampled_from(["benign", "suspicious"]))
    def touch_under_a_new_model(self, at, new_answer):
        self.poll()
        if scan := pick((one for one in self.files.values() if one.tissue == "cancer"), at):
            os.utime(scan.path, (self.now + 1, self.now + 1))
            self.lab.scripted = new_answer
            self.poll()
            self.lab.scripted = None

    @rule(at=ANY, finding=st.sampled_from(["benign", "3+4", "atypical"]), clock_s=st.sampled_from([-DAY_S, 0, DAY_S]))
    def give_a_verdict(self, at, finding, clock_s):
        self.poll()
        scan = pick((one for one in self.files.values() if one.id in self.known.scans and one.tissue != "away"), at)
        if scan and (self.lab.out / "project.qpproj").exists():
            given = datetime.fromtimestamp(self.now + clock_s, UTC).isoformat()
            write_verdict(self.lab.out, scan.path, finding, time=given, scan_version=state_of(scan.path).version)
            self.known.scans[scan.id].verdict = {"3+4": "cancer"}.get(finding, finding)
            self.poll()

    # Tables

    @rule(case=CASES, part=PARTS, then_poll=st.booleans())
    def list_a_slide(self, case, part, then_poll):
        self.slide_rows[f"{case}_{part}1"] = case
        if then_poll:
            self.poll()

    @rule(case=CASES, parts=st.sampled_from(["A", "AB", ""]), status=st.sampled_from(["Final", "Final", "Draft"]))
    def report(self, case, parts, status):
        """A report of benign parts, or an addendum that names none."""
        self.reports[case] = parts, status
        self.poll()

    @rule(spelling=SPELLINGS, rolls=st.booleans())
    def roll_or_respell_the_tables(self, spelling, rolls):
        self.spelling = spelling
        if rolls:
            self.slide_rows, self.reports = {}, {}
        self.poll()

    # The daemon and its machine

    @rule(hours=st.sampled_from([2, 25, 25, -30]))
    def let_the_clock_run_or_jump(self, hours):
        self.now += hours * 3600
        self.poll()

    @rule(loses_ledger=st.booleans(), has_tables=st.sampled_from([True, True, False]), says_publish=st.booleans())
    def restart(self, loses_ledger, has_tables, says_publish):
        self.running.close()
        self.has_tables = has_tables
        if loses_ledger:
            self.ledger.unlink(missing_ok=True)
        tables = [self.root / "slides.csv", self.root / "reports.csv"]
        self.lab.config = by_pattern(tables=tables, case_quiet_s=DAY_S) | {"ledger": self.ledger}
        self.lab.config |= {"publish": self.publish} if says_publish else {}
        self.daemon = self.running.enter_context(self.lab.daemon(destinations=[]))
        self.poll()

    @rule(at=ANY)
    def lose_a_result(self, at):
        self.poll()
        if file := pick(sorted(self.lab.out.rglob("result.json")), at):
            slide = json.loads(file.read_text())["slide"]
            [one for one in self.known.scans.values() if str(one.path) == slide and one.answer][-1].is_lost = True
            file.unlink()
            self.poll()

    @rule(share=st.sampled_from(["scans", "out"]))
    def poll_during_an_outage(self, share):
        self.poll()
        away = (self.root / share).rename(self.root / "away")
        (self.root / share).mkdir()
        self.daemon.poll()
        (self.root / share).rmdir()
        away.rename(self.root / share)
        self.poll()

    @rule(loses_ledger=st.booleans())
    def back_up_or_restore(self, loses_ledger):
        self.poll()
        if self.backup is None:
            shutil.copytree(self.lab.out, self.root / "backup")
            self.backup = copy.deepcopy(self.known)
            return
        self.running.close()
        shutil.rmtree(self.lab.out)
        shutil.copytree(self.root / "backup", self.lab.out)
        self.known = copy.deepcopy(self.backup) if loses_ledger else self.known
        for scan in self.known.scans.values():
            scan.may_be_lost = not loses_ledger or scan.may_be_lost
        self.restart(loses_ledger, self.has_tables, says_publish=False)

    @precondition(lambda self: any(scan.case == "S72" for scan in self.known.scans.values()))
    @rule()
    def forget(self):
        self.poll()
        assert run("forget", "s-072", "--out", self.lab.out).exit_code == 0
        self.forgotten.add("S72")
        self.poll()

    # The model

    def add(self, case, part, tissue, name, glass=None):
        scan = Scan(number := next(self.ids), case, part, tissue, self.lab.scans / name, glass or number)
        scan.path.parent.mkdir(exist_ok=True)
        scan.path.write_text(f"{tissue} {number}")
        os.utime(scan.path, (self.now + number / 1000, self.now + number / 1000))
        self.files[scan.path] = scan

    def noting(self, grade):
        def noted(scans):
            for scan, outcome in grade(scans):
                known = self.known.scans[self.files[scan.reference].id]
                if (answer := self.lab.scripted or known.tissue) != "away":
                    known.answer, known.is_lost, known.may_be_lost = answer, False, False
                    known.had_cancer |= answer == "cancer"
                yield scan, outcome

        return noted

    def poll(self):
        self.now += 1
        self.write_the_tables()
        self.learn()
        self.daemon.faults.clear("Grading")
        self.daemon.faults.clear(self.daemon.intake.sources[0].name)
        self.daemon.intake.sweep_s = 0
        self.daemon.poll()
        self.check()

    def write_the_tables(self):
        slides = [(name, self.spelling.format(case[1:])) for name, case in self.slide_rows.items()]
        texts = {"": "Addendum: Slides sent to the archive.", "A": "A. Benign.", "AB": "A. Benign.\nB. Benign."}
        reports = [(self.spelling.format(case[1:]), texts[parts], it) for case, (parts, it) in self.reports.items()]
        for name, rows in (
            ("slides", [("slide", "case"), *slides]),
            ("reports", [("case", "report", "status"), *reports]),
        ):
            (file := self.root / f"{name}.csv").unlink(missing_ok=True)
            if self.has_tables:
                with file.open("w", newline="") as stream:
                    csv.writer(stream).writerows(rows)
                os.utime(file, (tick := next(self.ids), tick))

    def learn(self):
        """Add to the knowledge what is in the folder and the tables now."""
        known, poll = self.known, next(self.ids)
        for name, case in self.slide_rows.items() if self.has_tables else ():
            arrived = any(one.path.stem == name for one in (*self.files.values(), *known.scans.values()))
            if (case, name) not in known.listed and not arrived:
                known.listed_ahead.add(case)
            known.listed.setdefault((case, name), poll)
        for case, (parts, status) in self.reports.items() if self.has_tables else ():
            known.reported_parts |= {(case, part) for part in parts}
            known.signed_out_parts |= {(case, part) for part in (*parts, "") if status == "Final"}
        for scan in self.files.values():
            if scan.id not in known.scans:
                unanswered = [one.id for one in known.scans.values() if one.path == scan.path and not one.answer]
                known.scans = {number: one for number, one in known.scans.items() if number not in unanswered}
                known.scans[scan.id] = copy.copy(scan)
                known.scans[scan.id].date = min(scan.path.stat().st_mtime, self.now)
            known.scans[scan.id].path = scan.path
        known.scans = {number: one for number, one in known.scans.items() if one.case not in self.forgotten}

    def check(self):
        known = self.known
        cases = {f"S{int(name.upper().strip('S/-'))}": case for name, case in self.lab.cases().items()}
        numbered = {scan.case for scan in known.scans.values() if scan.part or (scan.case, "scan2") in known.listed}
        assert cases.keys() == numbered
        page, table = self.lab.on_the_page(), self.lab.table().values()
        unreported = json.loads(run("discordances", "--json", "--all", "--out", self.lab.out).stdout)
        unreported = {(one["case"], one["part"]) for one in unreported if one["kind"] == "cancer_not_reported"}
        for name, case in cases.items():
            assert case["status"] in known.status_of(name, self.now), case
            shown = {page.get(case["case"]), *(row["case_result"] for row in table if row["accession"] == case["case"])}
            if self.publish == "always":
                assert shown == {case["result"]}
            elif (name, "") not in known.signed_out_parts:
                assert shown == {None}
            else:
                assert "No cancer detected" not in shown - {case["result"]}
            for scan in known.scans.values():
                if scan.case == name and scan.had_cancer and scan.part and (name, scan.part) in known.signed_out_parts:
                    assert (case["case"], scan.part) in unreported
        if self.forgotten:
            assert [file for file in files_with(self.lab.out, "S72") if "verdicts/" not in file] == []
            assert b"S72" not in self.ledger.read_bytes()


def pick(things, at):
    things = list(things)
    return things[at % len(things)] if things else None


# Shrinking would take many minutes. ANY_HISTORY_EXAMPLES=300 makes a longer search.
AnyHistory.TestCase.settings = settings(
    max_examples=int(os.environ.get("ANY_HISTORY_EXAMPLES", 12)), stateful_step_count=20, phases=[Phase.generate]
)
TestAnyHistory = AnyHistory.TestCase


def test_a_name_that_is_used_again_after_the_clock_was_set_back_goes_to_its_new_case():
    history = AnyHistory()
    try:
        history.start("always")
        history.let_the_clock_run_or_jump(-5)
        history.use_a_name_again("benign", is_row_first=True)
        assert [len(case["slides"]) for case in history.lab.cases().values()] == [1, 1, 1]
    finally:
        history.teardown()
