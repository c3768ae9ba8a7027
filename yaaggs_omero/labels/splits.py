"""Put whole cases into train, tune and test: stratified by grade, seeded, and stable as the archive grows."""

import hashlib
import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.labels.manifest import Cells, Row
from yaaggs_omero.labels.slide import Split

SHARES: dict[Split, float] = {"train": 0.7, "tune": 0.15, "test": 0.15}  # in order of how much a model sees of them
_UNKNOWN_GROUP = 0.5  # sorts above benign and below every grade

log = logging.getLogger(__name__)


@dataclass
class _Case:
    rows: list[Row] = field(default_factory=list)
    split: Split | None = None
    allowed: Sequence[Split] = tuple(SHARES)

    @property
    def stratum(self) -> float | None:
        """The case's highest grade group, or None if it has no labelled slide."""
        groups = (row.reading.grade_group for row in self.rows if not row.reading.problem)
        return max((_UNKNOWN_GROUP if group is None else group for group in groups), default=None)


def assign_splits(rows: Sequence[Row], previous: Sequence[Cells], seed: int, test_site: str | None) -> None:
    """Set the split of every labelled row.

    `test_site` outranks the splits that the sources give, and those outrank the splits of the previous manifest.
    """
    cases: dict[str, _Case] = defaultdict(_Case)
    for row in rows:
        cases[row.case].rows.append(row)
    _keep_places(cases, previous, tuning_is_given=any(row.split == "tune" for row in rows))
    if test_site is not None:
        _hold_out(list(cases.values()), test_site)

    strata = defaultdict(list)
    for name in sorted(cases, key=lambda name: hashlib.sha256(f"{seed} {name}".encode(errors="replace")).digest()):
        strata[cases[name].stratum].append(cases[name])
    strata.pop(None, None)
    free = [[case for case in stratum if case.split is None] for stratum in strata.values()]
    for stratum in strata.values():
        _fill(stratum)
    _ensure_tuning(list(strata.values()), free)
    for case in cases.values():
        for row in case.rows:
            row.split = case.split


def _keep_places(cases: dict[str, _Case], previous: Sequence[Cells], tuning_is_given: bool) -> None:
    """Set the splits that each case may go to, and keep it in the one that it was given or had before."""
    by_case = {stored["case_id"]: stored["split"] for stored in previous if stored["case_id"] and stored["split"]}
    by_slide = {stored["slide"]: stored["split"] for stored in previous}
    joined = 0
    for name, case in cases.items():
        given = sorted({row.split for row in case.rows if row.split})
        if len(given) > 1:
            raise YaaggsError(
                f"Case {name} has slides in {' and '.join(given)}, so the figures would flatter the model. "
                "Put all of a patient's slides into one split, or leave the splits to us."
            )
        if given:
            case.allowed = ("train", "tune") if given == ["train"] and not tuning_is_given else given
        elif any(row.origin.after_prediction != "no" for row in case.rows if not row.reading.problem):
            case.allowed = ("train", "tune")
        before = {by_case.get(name), *(by_slide.get(row.slide) for row in case.rows)}
        earlier = [split for split in (case.allowed if given else SHARES) if split in before]
        joined += len(earlier) > 1
        case.split = earlier[0] if earlier else case.allowed[0] if len(case.allowed) == 1 else None
    if joined:
        log.warning("Cases that join slides from different splits, and so are no test cases now: %d.", joined)


def _hold_out(cases: Sequence[_Case], site: str) -> None:
    sites = {row.site for case in cases for row in case.rows} - {""}
    if site.casefold() not in map(str.casefold, sites):
        known = f"The sites are: {', '.join(sorted(sites)[:20])}." if sites else "No source gives a site."
        raise YaaggsError(f"No slide is from the test site {site!r}. {known}")
    for case in cases:
        if any(row.site.casefold() == site.casefold() for row in case.rows):
            case.split = "test"
        else:
            case.split, case.allowed = None if case.split == "test" else case.split, ("train", "tune")


def _fill(stratum: Sequence[_Case]) -> None:
    """Put each case that has no split yet into the one that is furthest below its share."""
    counts = Counter(case.split for case in stratum if case.split)
    for case in stratum:
        if case.split is None:
            total = sum(counts[split] for split in case.allowed) + 1
            scale = total / sum(SHARES[split] for split in case.allowed)
            case.split = max(case.allowed, key=lambda split: SHARES[split] * scale - counts[split])
            counts[case.split] += 1


def _ensure_tuning(strata: Sequence[Sequence[_Case]], new: Sequence[Sequence[_Case]]) -> None:
    """If tune has no case of known group, move to it a new benign and a new cancer case that train can spare."""
    graded = [case for stratum in strata for case in stratum if case.stratum != _UNKNOWN_GROUP]
    if any(case.split == "tune" for case in graded):
        return
    movable = [case for stratum in new for case in stratum if case.split == "train" and "tune" in case.allowed]
    for is_cancer in (False, True):
        training = Counter(case.stratum for case in graded if case.split == "train" and bool(case.stratum) == is_cancer)
        spare = [case for case in movable if case.stratum in training]
        if spare and training.total() > 1:
            max(spare, key=lambda case: training[case.stratum]).split = "tune"
