"""A case is benign, signed out or forgotten only on evidence, and what we were told is kept."""

import csv
import errno
import json
import os
import shutil
import time
from datetime import UTC, date, datetime, timedelta

import pytest

from tests.cli.running import run
from tests.daemon.lab import PATTERN, by_pattern
from tests.examples import graded_result
from tests.record.steps import BENIGN, CANCER, INCOMPLETE, answer, briefly, discordances, grade, leaks
from tests.snapshots import files_with, snapshot
from yaaggs_omero.labels.settings import LabelSettings
from yaaggs_omero.record.journal import Journal
from yaaggs_omero.record.record import Record
from yaaggs_omero.record.results_folder import ResultsFolder
from yaaggs_omero.results import Core

pytestmark = pytest.mark.usefixtures("own_cache")

DAY_S = 24 * 3600
SO_FAR = "No cancer in the 1 slide so far"
SEVEN = "Adenocarcinoma, Gleason score 4+3=7."


def table(lab, header, *rows, publish=None, **labels):
    with (file := lab.scans.parent / "table.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([header.split(","), *rows])
    lab.config = by_pattern(tables=[file], **labels) | ({"publish": publish} if publish else {})
    return file


def do(lab, *command):
    finished = run(*command, "--out", lab.out)
    assert finished.exit_code == 0, finished.output
    return finished.stdout


def in_folder(lab, folder, **contents):
    (lab.scans / folder).mkdir(exist_ok=True)
    lab.add(**{f"{folder}/{name}": content for name, content in contents.items()})


# Complete


def test_a_part_that_the_report_names_must_have_a_scan(lab):
    table(lab, "case,report", ("S1", f"A. Benign.\nB. {SEVEN}"))
    lab.add(S1_A1="benign")
    lab.run()
    case = lab.cases()["S1"]
    assert (answer(lab), case["why_incomplete"]) == (INCOMPLETE, ["The report names part B, which has no scan."])
    assert [(one["part"], one["status"]) for one in case["parts"]] == [("A", "no_cancer_detected"), ("B", "incomplete")]
    assert (briefly(lab), "1 case, because a slide or part has not arrived" in do(lab, "status")) == ([], True)


def test_a_case_with_no_list_waits_a_day_and_the_daemon_ends_the_wait(lab, monkeypatch):
    lab.config = by_pattern(case_quiet_s=DAY_S)
    lab.add(S1_A1="benign", alone="benign too")
    with lab.daemon() as daemon:
        daemon.poll()
        case = lab.cases()["S1"]
        assert (answer(lab), case["status"], lab.cases()["alone.svs"]["complete"]) == (SO_FAR, "incomplete", True)
        ends = datetime.fromisoformat(case["waits_until"])
        assert (ends - datetime.now(UTC)).total_seconds() == pytest.approx(DAY_S, abs=300)
        assert f"{ends.astimezone():%Y-%m-%d %H:%M}" in case["why_incomplete"][0]
        monkeypatch.setattr(time, "time", lambda: ends.timestamp() + 1)
        daemon.poll()
    assert (answer(lab), lab.cases()["S1"]["notes"]) == (BENIGN, ["It covers part A."])


@pytest.mark.parametrize(("is_ahead", "expected"), [(True, BENIGN), (False, "No cancer in the 2 slides so far")])
def test_a_list_ends_the_wait_only_if_it_named_a_slide_before_that_came(lab, is_ahead, expected):
    table(lab, "slide,case", ("S1_A1", "S1"), ("S1_B1", "S1"), case_quiet_s=DAY_S)
    lab.add(S1_A1="benign")
    if is_ahead:
        lab.run()
    lab.add(S1_B1="benign 2")
    lab.run()
    assert answer(lab) == expected


@pytest.mark.parametrize(
    "batches",
    [["S1_A1", "S1_B1", "S1_C1"], ["S1_A1", "S1_B1 S1_C1"], ["S2_A1", "S2_B1", "S1_A1 S1_B1"]],
    ids=["one by one", "one and then two", "two at once in a table that has grown before"],
)
def test_a_scanners_log_whose_rows_come_before_its_files_is_no_list(lab, batches):
    rows = []
    for names in map(str.split, batches):
        rows += [(name, name[:2]) for name in names]
        table(lab, "slide,case", *rows, case_quiet_s=DAY_S)
        lab.run()
        lab.add(**{name: f"benign {name}" for name in names})
        lab.run()
        assert {case["status"] for case in lab.cases().values()} == {"incomplete"}


def test_a_person_declares_a_case_complete_until_another_slide_comes(lab):
    lab.add(S1_A1="benign", S1_A2="benign 2", S1_A3="benign 3")
    assert "yaaggs-omero complete S1 --out" in grade(lab, "S1_A1", more=["--case-pattern", PATTERN]).stderr
    assert (answer(lab), do(lab, "complete", "s01"), answer(lab)) == (SO_FAR, "S1 waits for no more slides.\n", BENIGN)
    grade(lab, "S1_A2")
    assert answer(lab) == "No cancer in the 2 slides so far"
    assert ("not complete" in grade(lab, "S1_A3", more=["--complete"]).stderr, answer(lab)) == (False, BENIGN)


@pytest.mark.parametrize("how", ["rolls", "is deleted", "leaves the configuration"])
def test_a_listed_slide_is_awaited_until_a_person_withdraws_its_row(lab, how):
    file = table(lab, "slide,case", ("S1_A1", "S1"), ("S1_B1", "S1"))
    lab.add(S1_A1="benign")
    lab.run()
    table(lab, "slide,case", ("S2_A1", "S2")) if how == "rolls" else file.unlink()
    lab.config = by_pattern() if how == "leaves the configuration" else lab.config
    (lab.out / "ledger.sqlite").unlink()
    lab.run()
    assert (answer(lab), lab.cases()["S1"]["notes"]) == (INCOMPLETE, [f"{SO_FAR}."])
    assert (do(lab, "withdraw", file, "S1_B1.svs").startswith("Withdrew 1 row"), answer(lab)) == (True, BENIGN)
    do(lab, "withdraw", file, "S1_B1", "--undo")
    assert answer(lab) == INCOMPLETE


def test_the_daemon_takes_no_half_row_from_a_table_that_is_being_written(lab):
    file = table(lab, "case,slide", ("S1", "S1_A1"))
    lab.add(S1_A1="benign", S1_B1="benign 2")
    with lab.daemon() as daemon:
        daemon.books.tables.are_kept = True
        for piece in ("S1,S1_", "B1\n"):
            file.write_text(file.read_text() + piece)
            daemon.poll()
    assert answer(lab) == BENIGN


def test_a_withdrawn_table_counts_again_only_where_it_changes(lab):
    rows = [("S1", "A. Benign."), ("S2", "A. Benign.")]
    file = table(lab, "case,report", *rows)
    lab.add(S1_A1="cancer", S2_A1="cancer 2")
    lab.run()
    assert run("withdraw", file, "S3", "--out", lab.out).exit_code == 1
    do(lab, "withdraw", file, "--all")
    table(lab, "case,report", rows[0], ("S2", "A. Benign prostatic tissue."))
    lab.run()
    assert briefly(lab) == [("S2", "A", "cancer_not_reported", 0, 3)]


@pytest.mark.parametrize("how", ["unfinished", "hidden", "dead link", "before since"])
def test_a_file_that_is_passed_over_keeps_its_case_incomplete_and_is_named(lab, how):
    name = {"unfinished": "S1_B1.svs.part", "hidden": ".S1_B1.svs.x7Yq"}.get(how, "S1_B1.svs")
    file = lab.scans / name
    file.symlink_to("nowhere") if how == "dead link" else file.write_text("cancer")
    os.utime(file, (0, 0), follow_symlinks=False)
    lab.add(S1_A1="benign")
    (lab.scans / "S1_report.pdf").touch()
    lab.config |= {"since": date.today() - timedelta(days=2)}
    lab.run()
    assert (answer(lab), [why.split(":")[0] for why in lab.cases()["S1"]["why_incomplete"]]) == (INCOMPLETE, [name])
    file.unlink()
    lab.run()
    assert answer(lab) == INCOMPLETE
    lab.add(S1_B1="benign after all")
    lab.run()
    assert answer(lab) == BENIGN


@pytest.mark.parametrize("stain", ["HE_block2", "HE_Bergmann"])
def test_a_stain_is_matched_as_a_whole_word(lab, stain):
    lab.config = by_pattern(case_pattern=r"(?P<case>S\d+)_(?P<part>[A-Z])\d_(?P<stain>\w+)")
    lab.add(**{"S1_A1_HE": "benign", f"S1_B1_{stain}": "cancer", "S1_B1_p63": "no_tissue"})
    lab.run()
    assert (answer(lab), "S1_B1_p63.svs" in lab.cases()["S1"]["notes"][0]) == (CANCER, True)


# One scan, one case


def test_spellings_of_a_number_are_one_case_but_its_boundaries_count(lab):
    table(lab, "slide,case", ("b", "s26/0101"), case_pattern=r"(?P<case>S\d+-\d+)")
    lab.add(**{"S26-101": "benign", "b": "cancer", "S2-6101": "benign 2"})
    lab.run()
    assert {name: one["result"] for name, one in lab.cases().items()} == {"S2-6101": BENIGN, "S26-101": CANCER}


def test_a_slide_of_the_same_name_in_another_folder_is_not_taken_for_one_that_was_removed(lab):
    in_folder(lab, "monday", S1_A1="crashed")
    lab.run()
    (lab.scans / "monday/S1_A1.svs").unlink()
    in_folder(lab, "tuesday", S1_A1="benign")
    lab.run()
    assert answer(lab) == INCOMPLETE


@pytest.mark.parametrize("folder", ["old", "new"], ids=["over the old file", "in another folder"])
@pytest.mark.parametrize("first", ["row", "scan", "both"])
def test_a_name_that_a_scanner_uses_again_moves_no_graded_slide(lab, first, folder):
    table(lab, "slide,case", ("scan001", "S1"), ("scan002", "S1"))
    in_folder(lab, "old", scan001="benign", scan002="cancer")
    lab.run()
    for step in ("scan", "row") if first == "scan" else ("row", "scan"):
        table(lab, "slide,case", ("scan002", "S2")) if step == "row" else in_folder(lab, folder, scan002="benign 2")
        if first != "both":
            lab.run()
            assert answer(lab, "S1") == CANCER
    lab.run()
    assert (answer(lab, "S1"), answer(lab, "S2")) == (CANCER, BENIGN)
    assert "fits two scans" in do(lab, "cases", "S1")


def test_two_rows_and_two_scans_of_one_name_that_come_at_once_wait_for_a_person(lab):
    table(lab, "slide,case", ("scan002", "S1"), ("scan002", "S2"))
    in_folder(lab, "old", scan002="benign")
    in_folder(lab, "new", scan002="benign 2")
    lab.run()
    assert (answer(lab, "S1"), answer(lab, "S2")) == (INCOMPLETE, INCOMPLETE)
    do(lab, "reassign", lab.scans / "old", "--case", "S1")
    assert answer(lab, "S1") == BENIGN


def test_two_patients_of_one_number_are_kept_apart_and_forgotten_apart(lab):
    table(lab, "slide,case,patient", ("a", "S1", "Quill"), ("b", "S1", "Other"))
    lab.add(a="cancer", b="benign")
    lab.run()
    cases = json.loads(do(lab, "cases", "--json"))
    assert [(one["patient"], one["status"]) for one in cases] == [("Quill", "cancer"), ("Other", "incomplete")]
    assert ("two patients" in cases[1]["why_incomplete"][0], lab.table()["b.svs"]["case_result"]) == (True, INCOMPLETE)
    assert "--patient" in run("forget", "S1", "--out", lab.out).stderr
    do(lab, "forget", "--patient", "quill")
    lab.run()
    assert (answer(lab), files_with(lab.out, "Quill"), len(lab.attempts)) == (BENIGN, [], 2)


def test_a_copy_of_a_scan_is_the_same_slide_and_has_its_verdict(lab):
    lab.add(S1_A1="benign")
    lab.run()
    do(lab, "verdict", "S1_A1.svs", "3+3")
    in_folder(lab, "copies", S1_A1="benign")
    lab.run()
    assert (lab.cases()["S1"]["slides_received"], {one["grade_group"] for one in lab.cases()["S1"]["slides"]}) == (
        1,
        {1},
    )
    (lab.scans / "S1_A1.svs").unlink()
    lab.run()
    assert (answer(lab), len(lab.cases()["S1"]["slides"])) == ("Grade group 1", 1)


def test_a_reassignment_and_a_forget_go_with_the_bytes(lab):
    lab.add(S1_A1="cancer", S2_A1="cancer 2")
    lab.run()
    do(lab, "reassign", "S1_A1.svs", "--case", "S7")
    do(lab, "forget", "S2")
    (lab.scans / "moved").mkdir()
    shutil.move(shutil.copyfile(lab.scans / "S1_A1.svs", lab.scans / "copy"), lab.scans / "moved/S1_A1.svs")
    shutil.copyfile(lab.scans / "S2_A1.svs", lab.scans / "teaching.svs")
    lab.add(S1_A1="benign")
    lab.run()
    assert {name: one["result"] for name, one in lab.cases().items()} == {"S1": BENIGN, "S7": CANCER}


# A cancer stays


@pytest.mark.parametrize("later", ["benign", "suspicious"])
@pytest.mark.parametrize("how", ["touched", "moved", "regraded"])
def test_a_cancer_outlasts_a_new_model_until_a_person_takes_it_back(lab, how, later):
    table(lab, "case,report", ("S1", "A. Benign."))
    lab.add(S1_A1="cancer")
    lab.run()
    file, lab.scripted = lab.scans / "S1_A1.svs", later
    if how == "moved":
        file = file.rename(lab.scans / "S1_A2.svs")
    do(lab, "retry", "--regrade") if how == "regraded" else os.utime(file, (1, 1))
    lab.run()
    lab.run()
    assert (answer(lab), briefly(lab), len(lab.attempts)) == (CANCER, [("S1", "A", "cancer_not_reported", 0, 3)], 2)
    [(stored, _)] = ResultsFolder(lab.out).results()
    assert (stored.answer == "cancer", stored.slide) == (how != "regraded", str(file))
    (config := lab.out.with_name("config.toml")).write_text('out = "out"')
    assert (run("retract", file, "--config", config).exit_code, answer(lab), briefly(lab)) == (0, INCOMPLETE, [])


def test_the_verdict_that_reached_us_later_counts_whatever_its_clock_said(lab):
    lab.add(S1_A1="benign")
    lab.run()
    fast = lab.say("S1_A1", "benign", time=(datetime.now(UTC) + timedelta(days=1)).isoformat())
    os.utime(fast, (time.time() + DAY_S,) * 2)
    time.sleep(0.02)
    lab.say("S1_A1", "4+4")
    lab.run()
    assert answer(lab) == "Grade group 4"


# Sign-out


@pytest.mark.parametrize("later", [[], [("S1", "Addendum: Slides sent to the archive.")]], ids=["rolls", "addendum"])
@pytest.mark.parametrize("is_graded_first", [True, False])
def test_a_report_outlasts_its_export(lab, later, is_graded_first):
    table(lab, "case,report", ("S1", "A. Benign."), ("S2", "A. Zebra crossing."))
    lab.add(**{"S1_A1": "cancer"} if is_graded_first else {})
    lab.run()
    table(lab, "case,report", *later, ("S3", "A. Benign."))
    lab.add(**{} if is_graded_first else {"S1_A1": "cancer"})
    lab.run()
    assert briefly(lab) == [("S1", "A", "cancer_not_reported", 0, 3)]
    assert files_with(lab.out, "zebra") == []  # no text is kept of a report that has no scan


@pytest.mark.parametrize(
    ("header", "cells", "final"),
    [
        ("report", ["In progress"], ["A. Benign."]),
        ("report", ["\\N"], ["A. Atypical small acinar proliferation."]),
        ("report", ["GROSS DESCRIPTION\nA. Two cores of 12 mm."], ["A. Benign."]),
        ("report", ["A. Benign.\nB. Pending."], ["A. Benign.\nB. Benign."]),
        ("report,Status", ["A. Benign.", "Draft"], ["Siehe Befund.", "Final"]),
        ("report,Status", ["A. Benign.", "Vidiert 2"], ["A. Benign.", "Final"]),
        ("report,signed_out", ["A. Benign.", ""], ["A. Benign.", "2026-03-04"]),
    ],
)
def test_answers_stay_hidden_until_the_lab_signs_out(lab, header, cells, final):
    lab.add(S1_A1="cancer")
    table(lab, f"case,{header}", ("S1", *cells), publish="after_sign_out")
    lab.run()
    assert (lab.project.received, leaks(lab), lab.cases()["S1"]["signed_out"]) == ([], [], False)
    table(lab, f"case,{header}", ("S1", *final), publish="after_sign_out")
    lab.run()
    assert (len(lab.project.received), lab.on_the_page()) == (1, {"S1": CANCER})


@pytest.mark.parametrize(
    ("row", "cure"),
    [(("S1", "A. Benign.", "Vidiert 2"), "final_statuses"), (("26-1", "A. Benign.", "Final"), "pattern")],
)
def test_a_case_that_would_wait_for_ever_is_counted_and_its_cancer_listed(lab, row, cure):
    lab.add(S1_A1="cancer")
    table(lab, "case,report,status", row, publish="after_sign_out")
    lab.run()
    for command in ("status", "check"):
        [line] = [one for one in do(lab, command).splitlines() if "Waiting: 1 case" in one]
        assert cure in line
    assert briefly(lab) == [("S1", "A", "not_compared", None, 3)]


def test_a_hidden_case_whose_report_never_comes_is_counted_after_a_month(lab, monkeypatch):
    lab.add(S1_A1="cancer", S2_A1="benign")
    table(lab, "case,report", ("S2", "A. Benign."), publish="after_sign_out")
    lab.run()
    assert (briefly(lab), "Waiting:" in do(lab, "status")) == ([], False)
    later = time.time() + 31 * DAY_S
    monkeypatch.setattr(time, "time", lambda: later)
    assert (briefly(lab), "Waiting: 1 case" in do(lab, "status")) == ([("S1", "A", "not_compared", None, 3)], True)


@pytest.mark.parametrize(
    ("model", "report", "finding", "kind", "settled"),
    [
        ("cancer", None, "benign", "cancer_not_reported", "diagnosis_upheld"),
        ("benign", None, "3+4", "cancer_not_found", "diagnosis_upheld"),
        ("benign", "Benign.", "Gleason 3 + 4 = 7", "cancer_not_reported", None),
        ("cancer", SEVEN, "benign", "cancer_not_found", None),
        ("cancer", "Benign.", "grade group 3", "cancer_not_reported", "model_upheld"),
    ],
)
def test_a_verdict_against_the_model_is_listed_and_is_open_if_against_the_report_too(
    lab, model, report, finding, kind, settled
):
    if report:
        table(lab, "case,report", ("S1", f"A. {report}"))
    lab.add(S1_A1=model)
    lab.run()
    assert "by ada" in do(lab, "verdict", "S1_A1.svs", finding, "--reviewer", "ada")
    assert [(one["kind"], one["settled"]) for one in discordances(lab, "--all")] == [(kind, settled)]
    assert len(discordances(lab)) == (settled is None)


def test_a_verdict_from_the_command_line_is_published_and_harvested_and_a_mistyped_one_is_refused(lab, tmp_path):
    lab.add(S1_A1="benign")
    lab.run()
    assert [run("verdict", "1", words, "--out", lab.out).exit_code for words in ("3", "3+7", "cancer", "fine")] == [
        2
    ] * 4
    do(lab, "verdict", lab.scans / "S1_A1.svs", "4+4")
    lab.run()
    assert (answer(lab), len(lab.project.received)) == ("Grade group 4", 2)
    run("harvest", "--qupath", lab.out, "--out", tmp_path / "manifest.csv")
    assert "4+4" in (tmp_path / "manifest.csv").read_text()


# Three answers, and parts


def test_a_suspicious_slide_shows_no_group_and_is_listed_apart_from_the_discordances(lab):
    table(
        lab, "case,report", ("S1", "A. Benign.\nB. Benign."), ("S2", f"A. {SEVEN}"), ("S3", f"A. Benign.\nB. {SEVEN}")
    )
    lab.add(S1_A1="suspicious", S1_B1="no_tissue", S2_A1="suspicious 2", S3_A1="suspicious 3", S3_B1="cancer")
    lab.run()
    case = lab.cases()["S1"]
    assert (answer(lab), case["status"], case["grade_group"], answer(lab, "S3")) == (
        "Suspicious",
        "suspicious",
        None,
        CANCER,
    )
    slide, row = case["slides"][0], lab.table()["S1_A1.svs"]
    assert (slide["answer"], slide["grade_group"], slide["needs_review"]) == ("suspicious", None, ["possible_cancer"])
    assert (row["answer"], row["grade_group"], case["parts"][0]["grade_group"]) == ("suspicious", "", None)
    assert (briefly(lab), [one["case"] for one in discordances(lab, "--suspicious")]) == ([], ["S1"])
    assert "suspicious: 3" in do(lab, "status")
    assert "roup" not in grade(lab, "S1_A1").stdout


def test_levels_of_one_block_are_the_same_cores_and_blocks_add_up(lab):
    def store(name, *lengths, **more):
        cores = [Core(length_mm=12, cancer_length_mm=length, sections=1) for length in lengths]
        found = {"cores": cores, "cancer_length_mm": max(lengths), **more}
        ResultsFolder(lab.out).write(graded_result(lab.scans / f"{name}.svs", 3 * any(lengths), **found))

    store("S1_A1_L1", 4, 0), store("S1_A1_L2", 3, 0), store("S1_A2", 1)
    store("S1_B1", 0, 0), store("S1_C1", 2, 0, core_count_in_doubt=True)
    lab.run()
    columns = ("part", "grade_group", "cores", "positive_cores", "cancer_length_mm")
    expected = [("A", 3, 3, 2, 4.0), ("B", 0, 2, 0, 0), ("C", 3, None, None, 2.0)]
    assert [tuple(part[key] for key in columns) for part in lab.cases()["S1"]["parts"]] == expected
    with (lab.out / "parts.csv").open() as file:
        rows = [tuple(row[key] for key in columns) for row in csv.DictReader(file)]
    assert rows == [tuple("" if cell is None else str(cell) for cell in row) for row in expected]


# Silence


@pytest.mark.parametrize("harm", [None, "settings", "no settings", "no settings or ledger"])
def test_only_an_explicit_setting_ends_the_silence(lab, harm):
    lab.add(S1_A1="cancer")
    lab.run(config={"publish": "never"})
    settings = lab.out / "record/settings.json"
    if harm:
        settings.write_text("{") if harm == "settings" else settings.unlink()
    if harm == "no settings or ledger":
        (lab.out / "ledger.sqlite").unlink()
    lab.add(S2_A1="cancer 2", S3_A1="cancer 3")
    printed = [grade(lab, "S2_A1").output, do(lab, "status"), json.loads(do(lab, "status", "--json"))]
    lab.run()
    assert (lab.project.received, leaks(lab), "group" in printed[0] + printed[1]) == ([], [], False)
    assert (printed[2]["recent_grade_groups"], printed[2]["hidden"]) == ([0] * 6, 2)
    lab.run(config={"publish": "always"})
    assert len(lab.project.received) == 3


# The disk


def test_what_a_full_disk_leaves_out_of_date_is_withdrawn_and_says_so(lab, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    lab.add(S1_A1="benign")
    with lab.daemon() as daemon:
        daemon.poll()
        lab.add(S1_B1="cancer")
        with monkeypatch.context() as patch:
            patch.setattr(Journal, "append", full)
            daemon.poll()
        assert not (lab.out / "results.csv").exists()
        assert "out of date" in (lab.out / "index.html").read_text()
        assert ("FAULT" in do(lab, "status"), lab.cases()["S1"]["status"]) == (True, "incomplete")
        daemon.poll()
    assert (answer(lab), "FAULT" in do(lab, "status")) == (CANCER, False)


@pytest.mark.parametrize("name", ["results.csv", "parts.csv", "index.html"])
def test_a_persons_own_file_in_the_results_folder_is_never_overwritten(lab, name):
    lab.add(S1_A1="benign")
    lab.out.mkdir()
    (lab.out / name).write_text("mine")
    before, refused = snapshot(lab.out), grade(lab, "S1_A1")
    assert (refused.exit_code, f"{name} is not ours" in refused.stderr, snapshot(lab.out)) == (1, True, before)


@pytest.mark.parametrize("heading", ["My notes", ""])
def test_notes_that_a_person_adds_to_our_table_are_kept_and_forget_names_them(lab, heading):
    lab.add(S1_A1="benign")
    lab.run()
    header, row = (file := lab.out / "results.csv").read_text().splitlines()
    file.write_text(f"{header},{heading}\n{row},ask Ada\n")
    lab.add(S2_A1="cancer")
    lab.run()
    (kept,) = files_with(lab.out, "ask Ada")
    assert (answer(lab, "S2"), len(list(lab.out.glob("*-edited-*")))) == (CANCER, 1)
    assert kept in do(lab, "forget", "S1")


def test_reading_changes_no_file_though_it_sees_what_no_daemon_has_recorded(lab):
    lab.config = {"labels": LabelSettings(tables=[table(lab, "case,report")], case_pattern=PATTERN)}
    lab.add(S1_A1="benign")
    lab.run()
    table(lab, "case,report", ("S1", "A. Benign."))
    lab.say("S1_A1", "4+4")
    before = snapshot(lab.out.parent)
    assert (briefly(lab), do(lab, "status") != "") == ([("S1", "A", "cancer_not_reported", 0, 0)], True)
    assert snapshot(lab.out.parent) == before


# Forgetting


@pytest.mark.parametrize("is_ledger_apart", [False, True])
def test_a_forgotten_case_stays_forgotten_when_a_backup_is_restored(lab, own_cache, is_ledger_apart):
    table(lab, "case,report", ("S7701", "A. Benign."))
    lab.config |= {"ledger": lab.out.with_name("ledger.sqlite")} if is_ledger_apart else {}
    lab.add(S7701_A1="cancer", S2_A1="benign")
    lab.run()
    backup = shutil.copytree(lab.out, lab.out.with_name("backup"))
    do(lab, "forget", "S7701")
    shutil.rmtree(lab.out), shutil.rmtree(own_cache)
    backup.rename(lab.out)
    assert list(lab.cases()) == ["S2"]
    lab.run()
    assert (files_with(lab.out, "S7701"), len(lab.attempts)) == ([], 2)


@pytest.mark.parametrize("step", [(ResultsFolder, "remove"), (Record, "erase"), (Journal, "rewrite")])
def test_a_forget_that_was_killed_is_finished_by_running_it_again(lab, monkeypatch, step):
    def killed(*_):
        raise SystemExit(137)

    lab.add(S7701_A1="cancer", S2_A1="benign")
    lab.run()
    with monkeypatch.context() as patch:
        patch.setattr(*step, killed)
        assert run("forget", "S7701", "--out", lab.out).exit_code == 137
    assert "Training's cache" in do(lab, "forget", "S7701")
    assert (files_with(lab.out, "S7701"), list(lab.cases())) == ([], ["S2"])


def test_forget_takes_a_copy_that_has_no_case_and_names_one_that_is_in_another(lab):
    lab.add(S7701_A1="cancer", teaching="cancer", S2_A1="cancer")
    lab.run()
    assert "S2_A1.svs stays in case S2" in do(lab, "forget", "S7701")
    lab.run()
    assert (list(lab.cases()), files_with(lab.out, "teaching")) == (["S2"], [])


def test_a_verdict_on_a_forgotten_scan_does_not_pass_to_the_next_scan_at_its_place(lab):
    table(lab, "slide,case", ("scan002", "S1"))
    lab.add(scan002="cancer")
    lab.run()
    [(result, _)] = ResultsFolder(lab.out).results()
    lab.say("scan002", "4+4", scan_version=result.scan_version)
    do(lab, "forget", "S1")
    table(lab, "slide,case", ("scan002", "S2"))
    lab.add(scan002="benign")
    lab.run()
    lab.run()
    assert (answer(lab, "S2"), list(lab.cases())) == (BENIGN, ["S2"])
