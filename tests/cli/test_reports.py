import csv
import json
import os
import shutil

import pytest

from tests.cli.running import run, write_project
from tests.examples import write_verdict
from yaaggs_omero.labels.lab_tables import read_table
from yaaggs_omero.labels.vocabulary import Vocabulary
from yaaggs_omero.readers.folders import state_of
from yaaggs_omero.tissue.synthetic import write_biopsy

PATTERN = r"(?P<case>S-\d+)_(?P<part>[A-Z])\d"
REPORT = """History: Jane Doe's neighbour had Gleason 4+4.
Diagnosis:
A. Prostate, left: Adenocarcinoma, Gleason 3+4=7.
B. Prostate, right: Benign prostatic tissue.
C. Prostate, apex: Benign, with <b>melanosis</b>."""


def write_table(file, *rows):
    with file.open("w", encoding="utf-8", newline="") as table:
        csv.writer(table).writerows(rows)
    return file


def rows_of(file):
    with file.open(encoding="utf-8-sig") as table:
        return {row["name"].removesuffix(".svs"): row for row in csv.DictReader(table) if row["slide"]}


@pytest.fixture
def harvest(tmp_path):
    def harvested(*rows, slides="S-1_A1 S-1_A2 s-1_b1 S-1_B2 S-1_B2_PIN4 S-1_C1 S-1_D1", options=(), pattern=PATTERN):
        (scans := tmp_path / "scans").mkdir(exist_ok=True)
        for name in slides.split():
            (scans / f"{name}.svs").touch()
        table, out = write_table(tmp_path / "export.csv", *rows), tmp_path / "manifest.csv"
        ran = run("harvest", "--labels", table, "--slides", scans, "--case-pattern", pattern, "--out", out, *options)
        if not out.exists():
            return ran, {}
        labels = {name: f"{row['label_level']} {row['grade_group']}" for name, row in rows_of(out).items()}
        return ran, labels | {name: row["reason"] for name, row in rows_of(tmp_path / "manifest-left-out.csv").items()}

    return harvested


BY_PART = {"S-1_A1": "part 2", "S-1_A2": "part 2", "s-1_b1": "part 0", "S-1_B2": "part 0"}
LEFT_OUT = {"S-1_B2_PIN4": "out_of_scope", "S-1_C1": "ambiguous", "S-1_D1": "unlabelled"}


@pytest.mark.parametrize(
    "rows",
    [
        [("Accession", "Final diagnosis"), ("S-1", REPORT), ("S-2", REPORT)],
        [("Name", "Case", "Report"), *(("Jane Doe", "s/1", line) for line in REPORT.splitlines())],
        [
            ("Case", "Part", "Diagnosis"),
            ("S-1", "a", "3+4"),
            ("S-1", "B", "No tumour seen."),
            ("S-1", "C", "melanosis"),
        ],
        [("Case", "Part", "ISUP"), ("S-1", "A", "2"), ("S-1", "Part B", "0"), ("S-1", "C", "2-3")],
    ],
)
def test_a_table_of_cases_or_parts_labels_their_slides(harvest, tmp_path, rows):
    ran, labels = harvest(*rows)
    assert (ran.exit_code, labels) == (0, BY_PART | LEFT_OUT)
    assert not any("jane" in file.read_text().lower() for file in tmp_path.glob("manifest*"))
    run("harvest", "--labels", tmp_path / "manifest.csv", "--out", tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "manifest.csv").read_bytes()


A_AND_B = "A. Left: benign.\nB. Right: adenocarcinoma, Gleason 3+4."
LINES = [("S-1", *one) for one in enumerate(["A. Left:", "Benign.", "B. Right:", "Adenocarcinoma,", "Gleason 3+4."], 1)]
EXPORTS = {
    "lines in any order": [("Case", "Line no", "Text"), *LINES[::-1]],
    "lines under a name that we do not know": [("Case", "Zeile", "Text"), *LINES[1:], LINES[0]],
    "a line twice": [("Case", "Line", "Text"), *LINES, LINES[1]],
    "lines counted in each section": [
        ("Case", "Section", "Line", "Text"),
        ("S-1", "CLIN_HX", 1, "A. Left: carcinoma, Gleason 4+4"),
        *((case, "FINAL_DX", *rest) for case, *rest in LINES[::-1]),
    ],
    "sections under a name that we do not know": [
        ("Case", "Kind", "Text"),
        ("S-1", "Diagnosis", A_AND_B),
        ("S-1", "Clinical details", "Gleason 4+4 carcinoma"),
    ],
    "a column for each section": [
        ("Case", "Addendum", "Final diagnosis"),
        ("S-1", "Part B is upgraded to Gleason 3+4.", A_AND_B.replace("3+4", "3+3")),
    ],
    "a row for each part and section": [
        ("Case", "Part", "Section", "Text"),
        ("S-1", "B", "Diagnosis", "Adenocarcinoma, Gleason 3+4"),
        ("S-1", "A", "Gross", "Tan and wispy"),
        ("S-1", "A", "Diagnosis", "Benign"),
    ],
    "a heading in each part's row": [
        ("Case", "Part", "Report"),
        ("S-1", "A", "Benign.\nGross: Tan and wispy"),
        ("S-1", "B", "Adenocarcinoma, Gleason 3+4"),
    ],
    "the whole report in each part's row": [("Case", "Part", "Report"), ("S-1", "A", A_AND_B), ("S-1", "B", A_AND_B)],
    "the whole report in each slide's row": [("Slide", "Diagnosis"), ("S-1_A1", A_AND_B), ("S-1_B1", A_AND_B)],
    "rich text": [("Case", "Report"), ("S-1", r"{\rtf1 A. Left: benign.\par B. Right: {\b carcinoma}, Gleason 3+4.}")],
    "a draft before its final version": [
        ("Case", "Status", "Report"),
        ("S-1", "Draft", A_AND_B),
        ("S-1", "F", A_AND_B),
    ],
}


@pytest.mark.parametrize("rows", EXPORTS.values(), ids=list(EXPORTS))
def test_an_export_is_taken_as_it_comes(harvest, rows):
    assert harvest(*rows, slides="S-1_A1 S-1_B1")[1] == {"S-1_A1": "part 0", "S-1_B1": "part 2"}


def test_each_slide_may_have_its_own_report_or_a_number_for_cancer(harvest):
    rows = ("q1", "Prostate core: no tumour is seen."), ("q2", "Prostate core: adenocarcinoma, Gleason 4+3, 5 mm.")
    for key in ("Report", "Diagnosis"):
        assert harvest(("Slide", key), *rows, slides="q1 q2")[1] == {"q1": "slide 0", "q2": "slide 3"}
    assert harvest(("Slide", "Cancer"), ("q1", "0.0"), ("q2", "1.0"), slides="")[1] == {"q1": "slide 0", "q2": "slide "}


def test_a_second_table_gives_the_cases_of_files(harvest, tmp_path):
    names = write_table(tmp_path / "names.csv", ("File name", "Case", "Part"), ("71", "s/001", "A"), ("72", "S1", "b"))
    _, labels = harvest(("Case", "Report"), ("S-1", A_AND_B), slides="71 72", options=("--labels", names))
    assert labels == {"71": "part 0", "72": "part 2"}


def test_no_label_comes_from_a_draft_or_from_a_number_that_two_patients_share(harvest):
    rows = ("S-1", "P1", "Draft"), ("S-2", "P2", "Final"), ("S-2", "P3", "Final"), ("S-3", "P4", "Final")
    header = "Case", "Patient", "Status", "Report"
    _, labels = harvest(header, *((*row, A_AND_B) for row in rows), slides="S-1_A1 S-2_A1 S-3_A1")
    assert labels == {"S-1_A1": "ambiguous", "S-2_A1": "conflict", "S-3_A1": "part 0"}


@pytest.mark.parametrize(("first", "expected"), [("Vorläufig", "ambiguous"), ("Freigegeben", "part 0")])
def test_no_label_is_taken_where_we_cannot_tell_which_of_several_statuses_is_final(harvest, first, expected):
    rows = ("S-1", first, A_AND_B), ("S-2", "Freigegeben", A_AND_B)
    assert set(harvest(("Case", "Status", "Report"), *rows, slides="S-1_A1 S-2_A1")[1].values()) == {expected}


def test_every_report_part_and_slide_is_used_or_listed_with_its_reason(harvest, tmp_path):
    (tmp_path / "scans").mkdir()
    for name in ("S-1_A1", "S-4_A1"):
        (tmp_path / "scans" / f"{name}.svs").write_bytes(b"the same scan" * 100)
    rows = ("S-1", A_AND_B), ("S-2", A_AND_B), ("", A_AND_B), ("S-4", "A. Left: benign.")
    assert harvest(("Case", "Report"), *rows, slides="S-3_A1 stray")[1]["S-1_A1"] == "part 0"
    with (tmp_path / "manifest-left-out.csv").open() as table:
        left_out = {(row["name"] or row["accession"] + row["part"], row["why"]) for row in csv.DictReader(table)}
    assert left_out == {
        ("S-1B", "no slide of this part was found"),
        ("S-2", "no slide of its case was found"),
        ("", "its row names no slide or case"),
        ("S-3_A1.svs", "no report of its case was found"),
        ("stray.svs", "its case is not known"),
        ("S-4_A1.svs", "it has the same bytes as S-1_A1.svs"),
    }


def test_slides_whose_names_give_no_part_share_the_label_of_their_case(harvest):
    rows = ("Case", "Report"), ("S-1", REPORT.rpartition("\n")[0]), ("S-2", "Prostate cores: no malignancy.")
    _, labels = harvest(*rows, slides="S-1_1 S-1_2 S-2_1", pattern=r"S-\d+")
    assert labels == {"S-1_1": "case 2", "S-1_2": "case 2", "S-2_1": "case 0"}


@pytest.mark.parametrize(("own", "other"), [("benign", "part 2"), ("3+3", "ambiguous")])
def test_a_slides_own_label_takes_it_out_of_its_part(harvest, tmp_path, own, other):
    table = write_table(tmp_path / "slides.csv", ("Slide", "Label"), ("S-1_A1", own))
    _, labels = harvest(("Case", "Report"), ("S-1", REPORT), options=("--labels", table))
    assert (labels["S-1_A1"].split()[0], labels["S-1_A2"]) == ("slide", other)


@pytest.mark.parametrize(("options", "expected"), [((), "conflict"), (("--prefer", "slides.csv"), "slide 0")])
def test_a_reported_cancer_is_not_lost_when_each_slide_of_its_part_is_labelled_benign(
    harvest, tmp_path, options, expected
):
    table = write_table(tmp_path / "slides.csv", ("Slide", "Label"), ("S-1_A1", "benign"), ("S-1_A2", "benign"))
    _, labels = harvest(("Case", "Report"), ("S-1", REPORT), options=("--labels", table, *options))
    assert (labels["S-1_A1"], labels["S-1_A2"]) == (expected, expected)


def test_a_verdict_outranks_a_report_only_until_its_file_changes(harvest, tmp_path):
    report, slide = (("Case", "Report"), ("S-1", REPORT)), tmp_path / "scans" / "S-1_A1.svs"
    harvest(*report, slides="S-1_A1")
    write_project(project := tmp_path / "project")
    write_verdict(project, slide, "benign", scan_version=state_of(slide).version)
    assert harvest(*report, slides="", options=("--qupath", project))[1] == {"S-1_A1": "slide 0"}
    slide.write_text("another slide, under the same name")
    assert harvest(*report, slides="", options=("--qupath", project))[1] == {"S-1_A1": "conflict"}


def test_the_scope_rules_are_obeyed(harvest, tmp_path):
    (tmp_path / "lab.toml").write_text('[scope]\nskip_names = ["*_A2*"]')
    _, labels = harvest(("Case", "Report"), ("S-1", REPORT), options=("--config", tmp_path / "lab.toml"))
    assert (labels["S-1_A1"], labels["S-1_A2"]) == ("part 2", "out_of_scope")


@pytest.mark.parametrize("header", [("Patient", "Case", "Report"), ("Name", "Case", "Report")])
def test_an_export_of_reports_lists_no_slide_for_a_case_to_wait_for(tmp_path, header):
    assert read_table(write_table(tmp_path / "a.csv", header, ("Jane Doe", "S-1", REPORT)), Vocabulary()).slides == []


def test_an_overlong_report_is_refused_by_name(harvest):
    ran, _ = harvest(("Case", "Report"), ("S-9", "benign." * 30_000))
    assert (ran.exit_code, "the report of S-9 has 210,000 characters" in ran.stderr) == (1, True)


def test_a_harvest_that_finds_nothing_fails(harvest):
    assert harvest(("Case", "Report"), ("S-7", REPORT))[0].exit_code == 1


def test_the_page_shows_each_label_beside_its_words(harvest, tmp_path, page):
    harvest(("Case", "Report"), ("S-1", REPORT), ("S-2", "A. Left: Benign, melanosis."), slides="S-1_A1 S-1_A2 S-2_A1")
    page.goto((tmp_path / "manifest-check.html").as_uri())
    assert page.locator("#labels td").all_inner_texts() == ["Grade group 2", "adenocarcinoma; 3+4=7", "1", "S-1 A"]
    assert "benign, melanosis" in page.locator("#wordings tr", has_text="unknown").inner_text()


@pytest.mark.parametrize(("site", "kept"), [("Left apex", ""), ("R mid, lateral", ""), ("Mid Essex", "Mid Essex")])
def test_a_site_in_the_prostate_is_no_hospital(harvest, tmp_path, site, kept):
    harvest(("Slide", "Site", "Gleason"), ("S-1_A1", site, "3+3"))
    assert rows_of(tmp_path / "manifest.csv")["S-1_A1"]["site"] == kept


@pytest.mark.parametrize(
    ("group", "text", "expected"),
    [
        ("2", "Adenocarcinoma in 2 of 3 cores, 40%", "slide 2"),
        ("0", "Benign prostatic tissue with atrophy in 2 cores", "slide 0"),
        ("0", "Adenocarcinoma in 2 of 3 cores", "conflict"),
        ("0", "Karzinom", "ambiguous"),
    ],
)
def test_free_text_beside_a_grade_counts_only_if_it_contradicts_it(harvest, group, text, expected):
    assert harvest(("Slide", "ISUP", "Diagnosis"), ("S-1_A1", group, text), slides="S-1_A1")[1] == {"S-1_A1": expected}


@pytest.mark.slow
def test_a_label_in_a_table_that_was_saved_after_our_prediction_may_be_biased(tmp_path, tiny_model):
    slide = write_biopsy(tmp_path / "a.tiff", 0, seed=0, length_mm=1)
    run("grade", slide, "--model", tiny_model, "--out", tmp_path / "results")
    (tmp_path / "lab.toml").write_text('out = "results"')
    table = write_table(tmp_path / "grades.csv", ("Slide", "Label"), ("a.tiff", "benign"))
    for expected in "maybe", "no":
        run("harvest", "--labels", table, "--config", tmp_path / "lab.toml", "--out", tmp_path / f"{expected}.csv")
        assert rows_of(tmp_path / f"{expected}.csv")["a.tiff"]["after_prediction"] == expected
        os.utime(table, (0, 0))


@pytest.mark.slow
def test_a_model_learns_from_parts_and_is_scored_on_them(tmp_path):
    """Each cancer part has a benign slide too, and it comes first."""
    (scans := tmp_path / "scans").mkdir()
    splits = ["train"] * 5 + ["tune"] * 2 + ["test"] * 2
    for case in range(len(splits)):
        for at, (name, group) in enumerate([("A1", 0), ("A2", 4), ("B1", 0)]):
            write_biopsy(scans / f"S-{case}_{name}.tiff", group, seed=3 * case + at, length_mm=1.2)
    report = "A. Left: Adenocarcinoma, Gleason 4+4. B. Right: Benign."
    table = write_table(
        tmp_path / "export.csv",
        ("Case", "Report", "Split"),
        *((f"S-{case}", report, split) for case, split in enumerate(splits)),
    )
    shutil.copy(table, scans / "S-0_A3.tiff")  # it cannot be read, so its part cannot be learnt from
    sources, model = ("--labels", table, "--slides", scans, "--case-pattern", PATTERN), tmp_path / "model"
    small = "--backbone", "test_resnet", "--no-pretrained", "--method", "frozen", "--stage2-epochs", 12
    assert run("train", *sources, *small, "--out", model).exit_code == 0
    assert json.loads((model / "model.json").read_text())["training"]["train"]["slides_by_group"] == [5, 0, 0, 0, 4, 0]

    run("evaluate", *sources, "--model", model, "--out", tmp_path / "scores")
    metrics = json.loads((tmp_path / "scores" / "metrics.json").read_text())
    assert (metrics["slides"], metrics["by_case"]["slides"], metrics["roc_auc"]["value"]) == (4, 2, 1)
    with (tmp_path / "scores" / "predictions.csv").open(encoding="utf-8-sig") as table:
        cancer = {row["slide"][-9:-5]: float(row["cancer_probability"]) for row in csv.DictReader(table)}
    assert max(cancer["7_A1"], cancer["8_A1"]) < min(cancer["7_A2"], cancer["8_A2"])
