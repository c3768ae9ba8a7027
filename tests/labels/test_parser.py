import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.labels.harvesting import outcome
from yaaggs_omero.grades import group_of_score
from yaaggs_omero.labels.parser import Scale, read_label, read_patterns
from yaaggs_omero.labels.readings import of_regions, together
from yaaggs_omero.labels.settings import Field, LabelSettings
from yaaggs_omero.labels.vocabulary import USUAL_KEYS, Vocabulary

DOCS = Path(__file__).parents[2] / "docs"
WHAT_IS_UNDERSTOOD = (DOCS / "labels.md").read_text().partition("| You write |")[2].partition("\n\n")[0]
MEANINGS = {"Benign": 0, "Cancer of unknown group": "cancer", "Neither class": "neither_class"}
DOCUMENTED = [
    (words, int(meaning[-1]) if meaning[-1].isdigit() else MEANINGS.get(meaning, meaning.lower()))
    for examples, meaning in re.findall(r"^\| (`.*`) \| ([\w ]+) \|$", WHAT_IS_UNDERSTOOD, re.M)
    for words in re.findall("`(.*?)`", examples)
]
MORE = {
    0: ["No evidence of malignancy", "non-cancerous", "Benign prostatic tissue", "tumor-free", "grade group 0"],
    1: ["3+3=6", "Gleason score: <=6", "Gleason 3+3 with HGPIN", "2+3", "GG1", "6 (3+3)", "ISUP1"],
    2: ["Acinar adenocarcinoma, Gleason score 3+4=7 (grade group 2)", "3+4=7a", "7a (3+4)", "Gleason_3+4", "3\uff0b4"],
    3: ["4+3 (7)", "7=4+3", "7b", "Gleason 4+3; ISUP 3", "4+3+5, GG3"],
    5: ["5+5=10", "Gleason 10", "Gleason 9 (4+5)", "GG V", "ISUP grade 5"],
    "cancer": ["Tumor", "G4", "Gleason 3", "4+3=7 with tertiary pattern 5", "positive for malignancy"],
    "unlabelled": ["", " ", "'--", "#N/A", "?"],
    "neither_class": ["benign with ASAP", "Suspicious for carcinoma", "awaiting stains"],
    "ambiguous": [
        *("not benign", "benign?", "no", "cancer cannot be excluded", "0", "7", "2026-03-04", "04.03.2026", "46085"),
        *("GG2-3", "GG 2/3", "GG 2.5", "GG6", "3+6", "3+0", "13+4", "3+44", "Gleason 7-8", "> Gleason 6", "grade 2"),
    ],
    "conflict": ["4+5=10", "3+4=7b", "3+3; 4+4", "4+4 and 3+5", "benign, 3+3", "Gleason 8 (3+4)"],
}
PATTERNS = st.integers(3, 5)
LABELS = st.sampled_from([words for words, _ in DOCUMENTED]).map(read_label)


def test_the_page_for_pathologists_is_tested():
    assert len(DOCUMENTED) > 35


@pytest.mark.parametrize(("words", "meaning"), DOCUMENTED + [(one, key) for key in MORE for one in MORE[key]])
def test_words_mean_what_the_page_for_pathologists_says(words, meaning):
    assert outcome(read_label(words)) == outcome(read_label(f" {words.upper()}\u00a0")) == meaning


@pytest.mark.parametrize(
    ("scale", "meanings"),
    [
        (Scale.GLEASON_SCORE, {"6": 1, "<=6": 1, "7": "cancer", "8.0": 4, "10": 5, "0": 0, "4": "ambiguous"}),
        (Scale.GRADE_GROUP, {"0": 0, "2.0": 2, "2,0": 2, "IV": 4, "7": "ambiguous", "-1": "ambiguous", "3+4": 2}),
        (Scale.CANCER, {"yes": "cancer", "0": 0, "FALSE": 0, "2": "ambiguous", "": "unlabelled"}),
    ],
)
def test_a_bare_number_counts_what_its_column_says(scale, meanings):
    assert {words: outcome(read_label(words, scale)) for words in meanings} == meanings


@pytest.mark.parametrize(
    ("patterns", "meaning"),
    [
        (("3", "4"), 2),
        (("Pattern 4", "Pattern 3"), 3),
        (("0.0", "0"), 0),
        (("4", ""), "cancer"),
        (("3", "4", "5"), "cancer"),
        (("", "N/A"), "unlabelled"),
        (("benign", ""), 0),
        (("0", "4"), "ambiguous"),
    ],
)
def test_patterns_in_columns_of_their_own(patterns, meaning):
    assert outcome(read_patterns(*patterns)) == meaning


@given(
    PATTERNS,
    PATTERNS,
    st.sampled_from(["{a}+{b}", "{a} + {b} = {s}", "Gleason {s} ({a}+{b})", "GS {s}({a},{b})", "GG{g}: {a}+{b}={s}"]),
)
def test_every_score_in_every_spelling_keeps_its_patterns(a, b, spelling):
    reading = read_label(spelling.format(a=a, b=b, s=a + b, g=group_of_score(a, b)))
    assert (reading.grade_group, reading.gleason_score) == (group_of_score(a, b), f"{a}+{b}")


@given(st.text(max_size=20), PATTERNS, PATTERNS, st.text(max_size=20), st.sampled_from(Scale))
def test_no_words_round_a_score_make_it_benign(before, a, b, after, scale):
    assert read_label(f"{before}{a}+{b}{after}", scale).grade_group != 0


@given(st.lists(LABELS, max_size=4).flatmap(lambda some: st.tuples(st.just(some), st.permutations(some))))
def test_the_order_of_labels_never_matters(orders):
    assert outcome(together(orders[0])) == outcome(together(orders[1]))


@pytest.mark.parametrize(
    ("classes", "meaning"),
    [
        (["Benign", "Negative"], "unlabelled"),
        (["Gleason 4+5", "Tumor", "Benign"], 5),
        (["Gleason 3", "Pattern 4"], "cancer"),
        (["3+3", "4+4"], "cancer"),
    ],
)
def test_a_region_is_not_a_slide(classes, meaning):
    assert outcome(of_regions(map(read_label, classes))) == meaning


def test_tags_about_something_else_say_nothing_and_nor_do_ours():
    silent = ["Prostate cancer study", "2024", "3", "To do", "YAAGGS Grade group 2", "yaaggs: No cancer detected"]
    assert {outcome(Vocabulary().read_name(tag)) for tag in silent} == {"unlabelled"}
    assert outcome(Vocabulary().read_name("Gleason 3+4 or 4+3?")) == "ambiguous"


def test_a_free_diagnosis_is_ignored_beside_a_grade_but_not_beside_benign():
    diagnosis = {Field.LABEL: ["Adenocarcinoma with perineural invasion"]}
    assert outcome(Vocabulary().read_values({Field.GLEASON_SCORE: ["3+4"], **diagnosis})) == 2
    assert outcome(Vocabulary().read_values({Field.GLEASON_SCORE: ["0+0"], **diagnosis})) == "conflict"


@pytest.mark.parametrize(
    ("tags", "expected"),
    [(["HGPIN"], 0), (["HGPIN", "Krebs"], "ambiguous"), (["benign", "scanned"], 0), (["benign", "PCa"], "ambiguous")],
)
def test_an_unknown_tag_that_may_name_a_cancer_keeps_a_slide_from_being_benign(tags, expected):
    assert outcome(together(map(Vocabulary().read_name, tags))) == expected


def test_a_labs_word_must_stand_for_a_label():
    with pytest.raises(ValueError, match="must stand for a label"):
        LabelSettings(words={"Tumorfrei": "bening"})


def test_each_usual_name_of_a_column_stands_for_its_own_field():
    for field in Field:
        names = USUAL_KEYS[field].split(", ")
        assert {known: len(at) for known, at in Vocabulary().places(names).items()} == {field: len(names)}
