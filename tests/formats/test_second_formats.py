"""The model folder, the manifest and the ledger in format 2, with the record. Never change a file in `2/`."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from tests.cli.running import run
from tests.daemon.lab import Project
from tests.formats.test_formats import stripes
from tests.snapshots import files_with
from yaaggs_omero import grade_slide, load_model, open_slide, read_result
from yaaggs_omero.export.classes import answer_class
from yaaggs_omero.labels.manifest import read_previous

SECOND = Path(__file__).with_name("2")


@pytest.mark.parametrize("precision", ["fp32", "auto"])
def test_a_model_gives_the_answer_that_it_always_gave_also_in_int8(tmp_path, precision):
    with open_slide(stripes(tmp_path)) as slide:
        result = grade_slide(slide, load_model(SECOND / "model", precision=precision))
    assert np.log(result.probabilities) == pytest.approx([0, -21.79, -21.69, -21.76, -21.79, -21.87], abs=0.05)
    heat = [tile.cancer_probability * 1e4 for tile in result.tiles]
    assert heat == pytest.approx([16, 19, 17, 27, 16, 23, 24, 30], abs=1.5 if precision == "fp32" else 10)


def test_a_model_whose_outputs_are_not_saturated_gives_the_probabilities_of_its_first_look():
    """Every layer of stage 2 counts here. The values are those that the model's own release gave."""
    with open_slide(SECOND / "unsaturated/drawn.tiff") as slide:
        result = grade_slide(slide, load_model(SECOND / "unsaturated"))
    assert result.probabilities == pytest.approx([0, 0.5977, 0.2549, 0.0849, 0.0345, 0.0281], abs=0.002)
    heat = [tile.cancer_probability for tile in result.tiles]
    assert heat == pytest.approx([0.321, 0.9698, 0.9961, 0.3849, 0.944, 0.8018], abs=0.005)


def test_a_manifest_keeps_the_label_of_a_part_and_its_split():
    rows = read_previous(SECOND / "manifest.csv")
    assert [(row["accession"], row["label_level"], row["split"]) for row in rows] == [("B26-1", "part", "train")] * 2


def test_every_result_opens_whole():
    files = list((SECOND / "lab").rglob("result.json"))
    assert len(files) == 4
    for file in files:
        assert (
            json.loads(file.read_text()).items()
            <= read_result(file).model_dump(mode="json", exclude_unset=True).items()
        )


@pytest.mark.parametrize("has_ledger", [True, False], ids=["with its ledger", "from the journal alone"])
def test_a_record_keeps_its_shown_hidden_and_forgotten_cases(tmp_path, has_ledger):
    shutil.copytree(SECOND / "lab", tmp_path, dirs_exist_ok=True)
    if not has_ledger:
        (tmp_path / "results/ledger.sqlite").unlink()
    cases = json.loads(run("cases", "--out", tmp_path / "results", "--json", "--history").stdout)
    statuses = {case["case"]: case["status"] for case in cases}
    assert statuses == {"B26-1": "cancer", "B26-2": "no_cancer_detected", "B26-4": "incomplete"}
    shown = {case["case"] for case in cases for event in case["history"] if event["event"] == "shown"}
    assert shown == {"B26-1"}


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_a_benign_answer_with_a_doubt_is_written_and_published_again_as_suspicious(
    lab, tmp_path, monkeypatch, is_interrupted
):
    shutil.copytree(SECOND / "lab", tmp_path, dirs_exist_ok=True)
    lab.out, lab.project = tmp_path / "results", Project()
    before = {file: read_result(file) for file in lab.out.rglob("result.json")}
    scans = [one.scan for one in before.values()]
    source = SimpleNamespace(name="The folder /lab/scans", scans=lambda: scans, identity=lambda: None, is_ready=bool)
    file = lab.result_file("B26-1_A2")
    with monkeypatch.context() as patch:  # so that the destination holds the old answers
        patch.setattr("yaaggs_omero.record.outcomes.restate", lambda *_: None)
        lab.run(sources=[source], publish_demonstration=True)
    lab.project.received.clear()
    (lab.out / "ledger.sqlite").unlink()
    if is_interrupted:  # after the files were written, but before the journal said so
        journal = (lab.out / "record/journal.jsonl").read_bytes()
        lab.run(sources=[source], destinations=[])
        (lab.out / "record/journal.jsonl").write_bytes(journal)
        (lab.out / "ledger.sqlite").unlink()
    for _ in range(2):
        lab.run(sources=[source], publish_demonstration=True)
        assert (lab.project.received, lab.attempts) == ([("B26-1_A2.tiff", None)], [])
    assert (json.loads(file.read_text())["answer"], files_with(file.parent, "No cancer detected")) == ("suspicious", [])
    assert Image.open(file.with_name("overview.png")).getpixel((0, 0)) == answer_class(before[file]).color
    before[file] = before[file].model_copy(update={"message": "Suspicious"})
    assert {one: read_result(one) for one in before} == before
