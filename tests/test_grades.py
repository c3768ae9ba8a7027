import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from yaaggs_omero.grades import full_name, group_of_score, kappa


def test_scores_fall_into_the_isup_groups():
    groups = {(3, 3): 1, (2, 3): 1, (3, 4): 2, (4, 3): 3, (4, 4): 4, (3, 5): 4, (5, 3): 4, (4, 5): 5, (5, 5): 5}
    assert {score: group_of_score(*score) for score in groups} == groups


def test_names_say_no_more_than_the_group_does():
    assert full_name(0) == "No cancer detected"
    assert full_name(3) == "Grade group 3 (Gleason score 4+3)"
    assert "+" not in full_name(4) + full_name(5)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5))), st.sampled_from(["none", "linear", "quadratic"]))
def test_kappa_agrees_with_scikit_learn_even_when_groups_are_absent(pairs, weights):
    truth, predicted = zip((0, 5), *pairs, strict=True)
    expected = cohen_kappa_score(truth, predicted, labels=range(6), weights=None if weights == "none" else weights)
    assert kappa(truth, predicted, weights) == pytest.approx(expected)


def test_kappa_is_undefined_for_one_class():
    assert kappa([2, 2], [2, 2]) is None
