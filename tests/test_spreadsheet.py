import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yaaggs_omero.spreadsheet import csv_bytes, escape_cell, unescape_cell


@given(st.lists(st.text("'=+-@\t\r\n ,\"aé", max_size=5), min_size=1, max_size=4))
def test_any_text_reads_back_unchanged_and_is_never_a_formula(cells):
    _, row = csv.reader(io.StringIO(csv_bytes(["header"], [cells]).decode("utf-8-sig"), newline=""))
    assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for cell in row)
    assert [unescape_cell(cell) for cell in row] == cells


@pytest.mark.parametrize("text", ["3+4", "'t Hart", "007", ""])
def test_ordinary_text_is_left_alone_both_ways(text):
    assert escape_cell(text) == unescape_cell(text) == text


def test_numbers_stay_numbers_and_none_is_empty():
    assert csv_bytes(["a", "b", "c"], [[-1.5, None, "-1.5"]]) == b"a,b,c\r\n-1.5,,'-1.5\r\n"


def test_accents_get_the_mark_that_excel_needs():
    assert csv_bytes(["é"], []).startswith(b"\xef\xbb\xbf")
