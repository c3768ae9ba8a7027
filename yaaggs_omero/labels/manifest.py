"""Read a manifest: a CSV table of slides and their grades."""

import csv
from pathlib import Path
from typing import cast

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.grades import BENIGN, GRADE_GROUPS, group_of_score
from yaaggs_omero.labels.slide import LabelledSlide, Split
from yaaggs_omero.slides.folders import state_of
from yaaggs_omero.slides.references import Scan

_SCORES = {f"{first}+{second}": group_of_score(first, second) for first in (3, 4, 5) for second in (3, 4, 5)}
_GROUPS = {str(group): group for group in GRADE_GROUPS} | _SCORES | {"0+0": BENIGN}


def read_manifest(table: Path, slides: Path | None) -> list[LabelledSlide]:
    labelled = []
    with table.open(encoding="utf-8-sig", newline="") as file:
        for line, row in enumerate(csv.DictReader(file), start=2):
            grade, score = row.get("grade_group") or row.get("gleason_score"), row.get("gleason_score")
            if not row.get("slide") or grade not in _GROUPS or row.get("split") not in ("train", "tune", "test"):
                raise YaaggsError(f"{table}, line {line}: needs a slide, a grade_group or gleason_score, and a split.")
            path = ((slides or table.parent) / row["slide"]).resolve()
            scan = Scan(path, path.name, state_of(path).version if path.exists() else "")
            case, split = row.get("case_id") or path.name, cast(Split, row["split"])
            labelled.append(LabelledSlide(scan, case, _GROUPS[grade], split, score if score in _SCORES else None))
    return labelled
