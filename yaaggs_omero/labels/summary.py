"""A harvest, and its summary in words: its counts, and what a researcher should know before training on it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from yaaggs_omero.grades import BENIGN, short_name
from yaaggs_omero.labels.manifest import Row
from yaaggs_omero.labels.readings import Problem
from yaaggs_omero.labels.reports.clauses import Answer
from yaaggs_omero.labels.splits import SHARES
from yaaggs_omero.labels.wordings import Wordings, wordings_in
from yaaggs_omero.plurals import counted

_FEWEST_CASES_TO_JUDGE = 3


@dataclass(frozen=True)
class Harvest:
    rows: list[Row]  # one for each slide, labelled or left out
    unmatched: list[Row]  # one for each report, part or row that has no slide
    answers: Mapping[str, Answer] = field(default_factory=dict)  # those to wordings that it was read with

    @cached_property
    def wordings(self) -> Wordings:
        """The wordings of the reports that have slides or, if none has, of all. An export may hold many other cases."""
        rows = [
            row for row in self.rows if row.clauses and row.reading.problem != Problem.OUT_OF_SCOPE
        ] or self.unmatched
        return wordings_in((row.name, row.clauses) for row in {row.bag or row.slide: row for row in rows}.values())


def unmatched_lines(harvest: Harvest) -> Iterator[str]:
    for why, count in Counter(row.reading.why for row in harvest.unmatched).most_common():
        kind = next(row.level for row in harvest.unmatched if row.reading.why == why)
        yield f"Also left out: {counted(count, {'case': 'report', 'part': 'part', 'slide': 'row'}[kind])} ({why})."


def wording_lines(wordings: Wordings, file: Path) -> Iterator[str]:
    if unknown := len(wordings.unknown):
        yield f"Wordings not understood: {unknown:,} of {len(wordings.met):,}."
        answers = "The next twenty answers" if unknown > 20 else "Answering"
        yield f"{answers} would gain up to {counted(wordings.gain, 'part')}."
        yield f"Fill in the column `answer` of {file}, and harvest again with --wordings {file}."


def count_lines(rows: Sequence[Row]) -> Iterator[str]:
    labelled = [row for row in rows if not row.reading.problem]
    yield f"{counted(len(labelled), 'labelled slide')} of {counted(len({row.case for row in labelled}), 'case')}"
    if labelled:
        counts = Counter((grade_name(row.reading.grade_group), row.split) for row in labelled)
        splits = list(SHARES) if any(row.split for row in labelled) else []
        yield f"  {'':22}" + "".join(f"{heading:>8}" for heading in ("all", *splits))
        for grade in sorted({grade for grade, _ in counts}):
            total = sum(counts[grade, split] for split in (None, *SHARES))
            yield f"  {grade:22}" + "".join(f"{one:8,}" for one in (total, *(counts[grade, split] for split in splits)))
        if (bags := {row.bag for row in labelled if row.bag}) and len(bags) < sum(bool(row.bag) for row in labelled):
            yield f"Parts and cases have {counted(len(bags), 'label')}. Each of their slides is counted above."
        yield f"By source: {_tally(row.origin.source for row in labelled)}"
        yield f"By site: {_tally(row.site or 'not given' for row in labelled)}"
    if problems := [row.reading.problem.value for row in rows if row.reading.problem]:
        yield f"Left out: {_tally(problems)}"


def warnings(rows: Sequence[Row]) -> Iterator[str]:
    """Yield what a researcher should know before training. No warning names a slide, so the daemon can log them."""
    labelled = [row for row in rows if not row.reading.problem]
    if missing := sum(not row.reachable for row in labelled):
        yield (
            f"{missing:,} of {len(labelled):,} labelled slides cannot be reached. Say where the files are with "
            "--slides or --path-map, and how to log in to OMERO with --config."
        )
    if copies := sum(bool(row.duplicate_of) for row in rows):
        yield f"Files that have the same bytes as another, and are left out: {copies:,}."
    if caseless := sum(not row.case_id for row in labelled):
        yield (
            f"{caseless:,} of {len(labelled):,} labelled slides have no patient or case. They are split by slide, so "
            "one patient can be in training and test, and the figures will be optimistic. Give a patient column or "
            "key, --case-pattern or --case-from-dataset."
        )
    groups: dict[str, list[int | None]] = defaultdict(list)
    for row in labelled:
        groups[row.case] += [] if row.bag else [row.reading.grade_group]
    cancers = [set(case) for case in groups.values() if len(case) > 1 and set(case) != {BENIGN}]
    uniform = sum(len(case) == 1 for case in cancers)
    if uniform >= _FEWEST_CASES_TO_JUDGE and uniform > len(cancers) / 2:
        yield (
            f"In {uniform:,} of the {len(cancers):,} cancer cases with several slides, all slides have one grade. "
            "Was the case's grade copied down? Most cores of a cancer case are benign: each slide needs its own label."
        )


def grade_name(group: int | None) -> str:
    return "Unknown group (cancer)" if group is None else "Benign" if group == BENIGN else short_name(group)


def _tally(names: Iterable[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in Counter(names).most_common(20))
