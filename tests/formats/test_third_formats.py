"""A model of format 3, and a lab that harvested, graded and validated with it. Never change a file in `3/`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.cli.running import run
from yaaggs_omero import grade_slide, load_model, open_slide, read_result
from yaaggs_omero.app.config import load_config
from yaaggs_omero.evaluation.table import is_our_table
from yaaggs_omero.export.geojson import detections_geojson
from yaaggs_omero.labels.manifest import read_previous
from yaaggs_omero.labels.verdicts import verdicts_in
from yaaggs_omero.labels.wordings import read_answers
from yaaggs_omero.model.seen import read_seen
from yaaggs_omero.qupath.project import read_project
from yaaggs_omero.qupath.settings import QuPathSettings

THIRD = Path(__file__).with_name("3")
LAB = THIRD / "lab"


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 0.05), ("auto", 2)])
def test_a_model_gives_the_answer_that_it_always_gave(precision, tolerance):
    with open_slide(THIRD.parent / "2/unsaturated/drawn.tiff") as slide:
        result = grade_slide(slide, load_model(THIRD / "model", precision=precision))
    assert (result.answer, result.grade_group) == ("cancer", 4)
    assert np.log(result.probabilities) == pytest.approx([-6.35, -6.62, -6.96, -4.77, -0.02, -4.77], abs=tolerance)


def test_a_model_knows_whom_it_learnt_from():
    seen = read_seen(THIRD / "model")
    assert (seen.has_case("P1"), seen.has_case("P21")) == (True, False)


def test_every_result_opens_whole_and_its_objects_in_qupath_are_sealed_as_they_were():
    def seals(content):
        return [feature["properties"]["metadata"] for feature in json.loads(content)["features"]]

    files = list(LAB.rglob("result.json"))
    assert len(files) == 3
    for file in files:
        result = read_result(file)
        assert json.loads(file.read_text()).items() <= result.model_dump(mode="json").items()
        assert seals(detections_geojson(result)) == seals(file.with_name("detections.geojson").read_bytes())


@pytest.mark.parametrize("lost", ["nothing", "ledger.sqlite", "record/journal.jsonl"])
def test_a_record_keeps_its_answers_its_verdict_and_its_validation(tmp_path, lost):
    out = shutil.copytree(LAB / "results", tmp_path / "results")
    (out / lost).unlink(missing_ok=True)
    cases = json.loads(run("cases", "--out", out, "--json").stdout)
    slides = {one["name"]: (one["grade_group"], case["signed_out"]) for case in cases for one in case["slides"]}
    assert slides == {"B26-1_A1.tiff": (0, True), "B26-1_B1.tiff": (5, True), "B26-2_A1.tiff": (0, False)}
    status = run("status", "--out", out).stdout
    assert "with 1 case: too few cases" in status


def test_a_manifest_keeps_its_labels_what_it_left_out_and_the_answers_to_its_wordings():
    rows = [(row["part"], row["grade_group"], row["split"]) for row in read_previous(LAB / "manifest.csv")]
    assert rows[:2] == [("A", "0", "train"), ("B", "4", "train")]
    assert sorted(row[:2] for row in rows[2:]) == [("A", ""), ("C", "")]
    assert read_answers(LAB / "manifest-wordings.csv") == {"geen maligniteit": "benign"}


def test_the_qupath_project_and_a_verdict_from_the_command_line_open():
    (verdict,) = verdicts_in(LAB / "results/yaaggs/verdicts")
    entries = read_project(QuPathSettings(project=LAB / "results")).entries
    assert (verdict.finding, verdict.slide in [str(one.reference) for one in entries]) == ("4+5", True)


def test_the_table_of_a_validation_is_known_as_ours():
    assert is_our_table(LAB / "validation/table.csv")


def test_a_configuration_with_every_key_loads():
    assert load_config(THIRD / "config.toml").labels.final_statuses == ("freigegeben",)
