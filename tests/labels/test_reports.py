"""The reports here are invented, and model-labelled."""

import csv
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from yaaggs_omero.labels.facts import Report, findings_of
from yaaggs_omero.labels.reports.report import Block, ReportReader
from yaaggs_omero.labels.settings import LabelSettings

READER = ReportReader()


def code(reading):
    """A grade group, `c` for cancer of unknown group, or `x` for a part that is left out."""
    return "x" if reading.problem else "c" if reading.grade_group is None else str(reading.grade_group)


def answers(report, parts, reader=READER):
    """The code that a slide of each part would get. A slide with no part gets its case's."""
    layouts = [{part: one.finding for part, one in layout.items()} for layout in reader.read([Block(report)])]
    found = findings_of([Report(case="S1", layouts=layouts)], parts)
    return {part: code(found.for_slide(part)[1].reading) for part in parts}


def expected_in(text, separator=" "):
    return dict(one.split("=") for one in text.split(separator))


DIAGNOSES = {
    "Benign prostatic tissue with focal atrophy and chronic inflammation.": "0",
    "No evidence of PIN or invasive malignancy.": "0",
    "Cores of benign prostate. Neither high grade PIN nor carcinoma is identified.": "0",
    "Prostatic glands and stroma, negative for high-grade PIN, ASAP and adenocarcinoma.": "0",
    "Adenocarcinoma: No\nHigh-grade PIN: Yes": "0",
    "Tumour: absent": "0",
    "Benign prostate tissue. No atypia/malignancy.": "0",
    "Bengin prostatic tissue.": "0",
    "No perineural invasion\nAdenocarcinoma, Gleason 3+3=6": "1",
    "Acinar adenocarcinoma; Gleason score 7 (3,4); 20% pattern 4.": "2",
    "Prostatic carcinoma. Primary Gleason pattern: 4. Secondary Gleason pattern: 3. Tertiary pattern 5: absent.": "3",
    "Adenocarcinoma, ISUP Grade IV, 12 mm (80%). Cribriform pattern present.": "4",
    "ADENOCARCINOMA, GLEASON 4 PLUS 5 = 9 OUT OF 10, WITH INTRADUCTAL CARCINOMA.": "5",
    "Adenocarcinoma (Gleason 3+4) in one of two cores. The other core is benign.": "2",
    "Adenocarcinoma, Gleason score 7.": "c",
    "Adenocarcinoma, Gleason 3+3 in one core and Gleason 4+4 in the other.": "c",
    "Adenocarcinoma, Gleason 3+4, with minor pattern 5.": "c",
    "Adenocarcinoma, grade group 2-3.": "c",
    "Chronic inflammation.": "x",
    "Not benign.": "x",
    "Benign?": "x",
    "Benign prostatic tissue and a focus of Prostatakarzinom.": "x",
    "Benign prostatic tissue. Adenocarcinoma, Gleason 3+3.": "x",
    "Benign prostatic tissue. Perineural invasion present.": "x",
    "Benign prostatic tissue. Previous slides reviewed\nAdenocarcinoma, Gleason 3+3": "x",
    "No HGPIN, adenocarcinoma present.": "x",
    "No carcinoma but a few atypical glands.": "x",
    "Carcinoma cannot be excluded.": "x",
    "Suspicious for adenocarcinoma, Gleason 3+3.": "x",
    "Benign fibromuscular stroma only.": "x",
    "Benign colonic mucosa.": "x",
    "Adenocarcinoma with hormonal effect, Gleason 4+4.": "x",
    "Adenocarcinoma, Gleason 3+4=7, grade group 3.": "x",
}
# Most of these describe a cancer without naming it, or call only a piece of their part benign.
NEAR_MISSES = {
    "Benign prostatic tissue. Focus of fused, poorly formed glands, 4 mm.": "x",
    "Benign prostatic tissue. Signet ring cells are present.": "x",
    "Benign prostatic tissue (deeper levels had carcinoma).": "x",
    "Benign prostatic tissue. (Carcinoma outside the capsule.)": "x",
    "Small acini between benign glands, 3 mm.": "x",
    "Benign glands are entirely replaced.": "x",
    "Mostly benign prostatic tissue.": "x",
    "No tumour necrosis.": "x",
    "No carcinoma in 5 of 6 cores.": "x",
    "No carcinoma in 6 of 6 cores.": "0",
    "Benign prostatic tissue with inflammation in 1 of 3 cores.": "0",
    "Poorly differentiated adenocarcinoma with fused glands between benign glands, Gleason 4+4.": "4",
}


@pytest.mark.parametrize(("diagnosis", "expected"), (DIAGNOSES | NEAR_MISSES).items())
def test_a_diagnosis(diagnosis, expected):
    assert code(READER.read_part(diagnosis).reading) == expected


CANCER, CLEAR = "Adenocarcinoma, Gleason 3+4=7", "Benign prostatic tissue"
TWO_PARTS = f"A. Prostate, left: {CANCER}.\nB. Prostate, right: {CLEAR}.\n"
REPORTS = {
    f"1. Left: {CLEAR}.\n2. Target (PIRADS 1): left base: {CANCER}.": "1=0 2=2",
    f"Part A\nLocation: Left\nType: {CANCER}\nPart B\nLocation: Right\nDiagnosis: {CLEAR}": "A=2 B=0",
    f"A. Left\nB. Right\nDiagnosis: {CANCER}": "A=x B=x",
    f"Zu 1.-2.: {CLEAR}\nZu 3 und 4: {CANCER}": "1=0 2=0 3=2 4=2",
    f"A. Left: {CLEAR}.\nSNOMED: prostate T77100, no evidence of malignancy M09450": "A=0",
    f"A. Left: {CLEAR}.\nSNOMED T77100 M81403": "A=x",
    f"Microscopy 1. There is {CLEAR}. 2. Two of three cores show {CANCER}.": "1=0 2=2",
    "A) RPZ: Features suggestive of benign hyperplasia. B) LPZ: Features suggestive of carcinoma.": "A=0 B=x",
    f"SPECIMEN 1 (Left apex)\n{CANCER}\nSPECIMEN 2 (Right apex)\n{CLEAR}": "1=2 2=0",
    f"1 Left apex\n{CLEAR}\n2 Right apex\n{CANCER}": "1=0 2=2",
    f"[A] LLB: {CLEAR}\n[B] LLM: {CANCER}": "A=0 B=2",
    f"A - Left base - {CLEAR}\nB - Right base - {CANCER}": "A=0 B=2",
    f"Jar #1: {CLEAR}. Jar #2: {CANCER}.": "1=0 2=2",
    f"Specimens 1, 2 and 4 show {CLEAR}. Specimen 3 shows {CANCER}.": "1=0 2=0 3=2 4=0",
    f"1 to 3. Right prostate: {CLEAR}.\n4 & 5. Left prostate: {CANCER}.": "1=0 2=0 3=0 4=2 5=2",
    f"1. Left apex\nMacro: Two cores.\nMicro: {CLEAR}.\n2. Right apex\nMacro: One core.\nMicro: {CANCER}.": "1=0 2=2",
    f"MICROSCOPY\n1. Left: Levels disclose bland glands.\nDIAGNOSIS\n1. Left: {CLEAR}.": "1=0",
    f"MICROSCOPY\n1. Left: {CANCER}.\nDIAGNOSIS\n1. Left: {CLEAR}.": "1=x",
    f"A. Left: {CANCER}. Note: PIN4 supports this.\nB. Right: {CLEAR}.\nReported by Dr A. Nother": "A=2 B=0",
    f"A.&#x20;Left: {CLEAR}.<br>B. Right: {CANCER}.": "A=0 B=2",
    f"A. Left: {CLEAR}.\nB. Right: {CLEAR}.\nCONCLUSION: {CANCER}.": "A=x B=x",
    f"A. Left: {CLEAR}. In part B there is {CANCER}.": "A=x",
    TWO_PARTS + "Comment: Part B also has a few atypical glands.": "A=2 B=x",
    f"A. Left: {CLEAR}.\nComment: One core is positive.": "A=x",
    f"A. Left: {CLEAR}.\nGross description: Two cores.\nCONSULTATION\nAdenocarcinoma, grade group 1.": "A=x",
    f"A. Left: {CLEAR}.\nGross description: Two cores, labelled 'rule out carcinoma'.": "A=0",
    "A. Left: Tumour length: 0 mm (core 1), 4 mm (core 2).": "A=x",
    TWO_PARTS + "Comment: Immunostains are pending.": "A=2 B=x",
    TWO_PARTS + f"Addendum: Deeper levels of part B show {CANCER}.": "A=2 B=2",
    TWO_PARTS + "Addendum: Deeper levels from the right show carcinoma too.": "A=2 B=x",
    TWO_PARTS + "Addendum: The grade of part A is changed from Gleason 3+4 to Gleason 4+3.": "A=3 B=0",
    TWO_PARTS + "Addendum: The specimens were mislabelled.": "A=x B=x",
    TWO_PARTS + "Addendum: On review, part A is benign.": "A=x B=0",
    TWO_PARTS + "ADDENDUM\nA. Prostate, left: Deeper levels show no tumour.": "A=x B=0",
    TWO_PARTS + f"AMENDED DIAGNOSIS\nA. Prostate, left: {CLEAR}.": "A=0 B=0",
    TWO_PARTS + "ADDENDUM\nA. Prostate, left: PTEN is retained.": "A=2 B=0",
    TWO_PARTS + "ADDENDUM\nB. Prostate, right: Atypical glands on deeper levels.": "A=2 B=x",
}


@pytest.mark.parametrize(("report", "expected"), REPORTS.items())
def test_a_report(report, expected):
    assert answers(report, expected_in(expected)) == expected_in(expected)


def test_a_case_has_the_label_of_its_worst_part_and_is_benign_only_if_all_are():
    reports = [TWO_PARTS, f"A. Left: {CLEAR}. B. Right: ASAP.", f"Prostate biopsies: {CLEAR}.", ""]
    assert [answers(report, [""])[""] for report in reports] == ["2", "x", "0", "x"]


def test_a_lab_adds_its_own_phrases_and_headings():
    report = f"Anamnese {CANCER}. Befund A. Left: kein Tumor. B. Right: {CLEAR} with melanosis."
    own = LabelSettings(
        words={"kein Tumor": "benign"},
        harmless_phrases=("melanosis",),
        headings={"Anamnese": "history", "Befund": "diagnosis"},
    )
    assert answers(report, "AB") == {"A": "x", "B": "x"}
    assert answers(report, "AB", ReportReader(own)) == {"A": "0", "B": "0"}


def test_the_shared_reports(shared):
    with (shared / "labels" / "reports.csv").open(encoding="utf-8") as table:
        reports = [(row["text"], expected_in(row["expected"], ";")) for row in csv.DictReader(table)]
    pairs = [
        pair for text, right in reports for pair in zip(right.values(), answers(text, right).values(), strict=True)
    ]
    assert [found for right, found in pairs if found not in (right, "x")] == []
    assert sum(right == found for right, found in pairs) >= 420


def test_reports_in_other_house_styles():
    """Each report follows a line of its answers. A `?` marks one that is true, but that we may leave out."""
    for block in (Path(__file__).parent / "house_styles.txt").read_text(encoding="utf-8").split("## ")[1:]:
        line, _, report = block.partition("\n")
        for part, found in answers(report, right := expected_in(line)).items():
            assert found in right[part].replace("?", "x"), (part, report)


def test_the_slides_choose_between_layouts():
    report = f"I. Left: {CLEAR}.\nII. Right: {CANCER}."
    assert (answers(report, ["I", "II"]), answers(report, "12")) == ({"I": "0", "II": "2"}, {"1": "0", "2": "2"})
    report = f"A. Left: high-grade PIN.\nE. Extra core\n{CANCER}."
    assert (answers(report, "AE"), answers(report, "A")) == ({"A": "0", "E": "2"}, {"A": "x"})


UNKNOWN_CLAUSES = st.builds(
    "{} {} {}".format,
    st.sampled_from(["", "No", "Not", "Benign", "Carcinoma", "Gleason 4+4", "In part B", "Left:", "Previously"]),
    st.sampled_from(["zzyzx", "Verdacht", "ei", "не", "疑い", "retracted", "qwop-9"]),
    st.sampled_from(["", "carcinoma", "Gleason 5+5=10", "benign", "not seen", ": no", "?"]),
)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(list(DIAGNOSES)), min_size=1, max_size=4), UNKNOWN_CLAUSES, st.data())
def test_an_unknown_clause_anywhere_can_take_a_label_away_but_never_change_it(diagnoses, unknown, data):
    parts = "ABCD"[: len(diagnoses)]
    clauses = [
        (part, clause)
        for part, text in zip(parts, diagnoses, strict=True)
        for clause in (f"{part}. Prostate, left:", *re.split(r"(?<=\.) |\n", text))
    ]
    before = answers("\n".join(clause for _, clause in clauses), parts)
    at = data.draw(st.integers(0, len(clauses)))
    texts = [clause for _, clause in clauses]
    after = answers("\n".join([*texts[:at], f"{unknown}.", *texts[at:]]), parts)
    assert all(after[part] in (before[part], "x") for part in parts)
    assert at == 0 or after[clauses[at - 1][0]] == "x"


@pytest.mark.parametrize(
    "piece", ["no ", "a, ", "1. ", "(", "no PIN, ", "left ", "3+", "[ ] ", "grade ", "<s>", "A. x\n"]
)
def test_a_report_of_one_piece_repeated_gives_no_label(piece):
    assert answers(piece * (3000 // len(piece)), "A") == {"A": "x"}


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(list(DIAGNOSES)), min_size=1, max_size=5),
    st.sampled_from(["{letter}. Prostate, left: ", "{number}) Right apex - ", "Part {letter}: Prostate\n"]),
    st.sampled_from([str, str.upper, str.lower, str.title]),
    st.randoms(use_true_random=False),
)
def test_letter_case_spacing_and_the_order_of_parts_never_change_a_label(diagnoses, heading, recase, random):
    parts = [heading.format(letter="ABCDE"[at], number=at + 1) + text for at, text in enumerate(diagnoses)]
    names = "12345" if "{number}" in heading else "ABCDE"
    random.shuffle(parts)
    report = re.sub(r"\s+", lambda _: random.choice([" ", "  ", "\n", "\r\n\r\n", "\t"]), recase("\n".join(parts)))
    found = answers(report, names[: len(diagnoses)])
    assert all(found[name] in (DIAGNOSES[text], "x") for name, text in zip(names, diagnoses, strict=False)), report


PIECES = [
    *[
        "A.",
        "B)",
        "(1)",
        "2.",
        "II.",
        "(A)",
        "Part B",
        "Core 1:",
        "A-C.",
        "Left:",
        "\n",
        "\n\n",
        ".",
        ",",
        "(",
        ")",
        ":",
    ],
    *["Diagnosis:", "Gross:", "Comment:", "Addendum", "History:", "[x]", "[ ]", "no", "0", "benign", "PIN", "zzz"],
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from([[""], ["A", "B"], ["1", "2"]]))
def test_no_jumble_gives_a_cancer_that_it_does_not_name(pieces, parts):
    assert set(answers(" ".join(pieces), parts).values()) <= {"0", "x"}
