import json

import pytest
from pydantic import ValidationError

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.results import Result, read_result

REFUSED = {"slide": "/a", "name": "a", "status": "not_graded", "reason": "no_tissue", "message": "", "model": "m"}
REFUSED |= {"notice": ""}


@pytest.mark.parametrize(
    "change", [{"grade_group": 0}, {"cancer_probability": 0}, {"reason": None}, {"status": "graded"}]
)
def test_a_result_cannot_be_half_graded(change):
    assert Result(**REFUSED).headline == "Not graded"
    with pytest.raises(ValidationError):
        Result(**REFUSED | change)


def test_a_newer_format_is_refused_by_name(tmp_path):
    (tmp_path / "result.json").write_text(json.dumps(REFUSED | {"format": 99}))
    with pytest.raises(YaaggsError, match=r"format 99.*Upgrade"):
        read_result(tmp_path / "result.json")
