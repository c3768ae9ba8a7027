"""From facts and the time to a `Case`: which slides it has, what it waits for, and whether it is signed out."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from string import ascii_uppercase

from yaaggs_omero.cases.case import Case, Wait, case_of
from yaaggs_omero.cases.facts import Completed, Fact, Row, key_of_case, key_of_patient
from yaaggs_omero.cases.filing import rows_naming, standing_rows
from yaaggs_omero.cases.scans import ScanState
from yaaggs_omero.cases.sign_out import sign_out_of
from yaaggs_omero.cases.slides import NoResult, Received, glass_slides, natural_order, received
from yaaggs_omero.labels.slide_names import folded, forms_of

_UNRECORDED = Wait("unrecorded", "", "The record is out of date, so it may lack slides. See `status`.")
_REPORT_WAIT_S = 30 * 24 * 3600  # after this, a hidden case that is not signed out counts as stuck
_MOST_PARTS = 99  # a part with a higher number is ignored when looking for gaps


@dataclass(frozen=True)
class Circumstances:
    """All that a case depends on beside its own facts."""

    now: float
    quiet_s: float = 0  # how long a case with no list waits after its newest scan
    tables_match: bool = True  # False if the lab's tables hold diagnoses, and none is of a case that we have
    is_behind: bool = False  # there is news that could not be recorded
    as_published: bool = False  # leave out the answers that are hidden


def cases_of(scans: Sequence[ScanState], told: Sequence[Fact], given: Circumstances) -> list[Case]:
    """Return the case of the scans that share a number, or one for each patient if that number has several.

    `told` holds the facts about that number, and about the rows that may name these scans.
    """
    rows, key = standing_rows(told), scans[0].case_key
    own_rows = [row for row in rows if key_of_case(row.case) == key]
    named = [*{row.identity: row.patient for row in own_rows}.values(), *(scan.filed.patient for scan in scans)]
    patients = {key_of_patient(one): one for one in named if one and key_of_case(one) != key}
    declared = [fact for fact in told if isinstance(fact, Completed) and key_of_case(fact.case) == key]
    if len(patients) < 2:
        case = _case(scans, rows, own_rows, declared, given, [])
        return [replace(case, patient=min(patients.values() or filter(None, named), default=None))] if case else []
    sentence = "This number has two patients, whose answers are kept apart. Check which slides are whose."
    cases = []
    for patient in dict.fromkeys(key_of_patient(one.filed.patient) for one in scans):
        own = [one for one in scans if key_of_patient(one.filed.patient) == patient]
        his_rows = [row for row in own_rows if key_of_patient(row.patient) == patient]  # no other can be placed
        conflict = Wait("conflict", " ".join(sorted(patients)), sentence)
        if case := _case(own, rows, his_rows, declared, given, [conflict]):
            cases.append(replace(case, patient=patients.get(patient)))
    return cases


def _case(
    scans: Sequence[ScanState],
    rows: Sequence[Row],
    own: Sequence[Row],
    declared: Sequence[Completed],
    given: Circumstances,
    conflicts: Sequence[Wait],
) -> Case | None:
    """Return the case of one patient's scans, or None if none of them counts. `own` are the rows about that case."""
    waived = {key for one in declared for key in one.waits}
    counting = [one for one in scans if one.counts and not _is_let_go(one, waived)]
    if not (glasses := glass_slides(counting)):
        return None
    awaited = [wait for wait in _awaited(own, scans) if wait.key not in waived]
    report_is_due = max((one.found + _REPORT_WAIT_S for one in counting if one.is_hidden), default=math.inf)
    obstacle = "conflict" if conflicts else None if given.tables_match else "tables_match_no_case"
    obstacle = obstacle or ("overdue" if given.now >= report_is_due else None)
    sign_out = sign_out_of(glasses, rows, own, not awaited, any(one.is_signed_out for one in declared), obstacle)
    slides = (received(scan, glass, given.as_published) for glass in glasses for scan in glass)
    name = Counter(sorted(one.filed.case or one.seen.name for one in counting)).most_common(1)[0][0]
    case = case_of(name, (replace(one, diagnoses=sign_out.diagnoses[one.number]) for one in slides))

    waits = [*conflicts, *_unsure_filings(counting), *awaited, *_passed_over(scans)]
    waits += _unscanned(sign_out.named_parts, case.slides)
    quiet_ends = max(one.date for one in counting) + given.quiet_s
    if counting[0].filed.case and given.now < quiet_ends and not _has_a_list(own):
        until = f"{datetime.fromtimestamp(quiet_ends).astimezone():%Y-%m-%d %H:%M %Z}"
        sentence = f"No table listed all its slides ahead, so more may follow. The wait for them ends at {until}."
        waits.append(Wait("quiet", str(counting[-1].number), sentence, until=quiet_ends))
    waits = [wait for wait in waits if wait.key not in waived] + [_UNRECORDED] * given.is_behind

    kinds = {wait.kind for wait in waits}
    is_late = given.now >= quiet_ends and not kinds.isdisjoint(("slide", "part"))
    is_absent = "file" in kinds or any(slide.no_result == NoResult.GONE and slide.doubt for slide in case.slides)
    stuck = ["slides_missing" if is_late or is_absent else None, "conflict" if "conflict" in kinds else None]
    changes = [time for time in (quiet_ends if waits else 0, report_is_due) if given.now < time < math.inf]
    return replace(
        case,
        waits=waits,
        remarks=list(_remarks(scans, case.slides, waits)),
        findings=sign_out.findings,
        is_signed_out=sign_out.is_signed_out,
        stuck=list(dict.fromkeys(filter(None, [*stuck, sign_out.stuck]))),
        changes_at=min(changes, default=None),
    )


def key_of_absence(slide: Received | ScanState) -> str:
    """Return the key by which `Completed` ends the wait for a scan that was taken away before it was graded."""
    return f"scan {slide.number}"


def _is_let_go(scan: ScanState, waived: set[str]) -> bool:
    """Return whether a scan went before anything was said of it, and has no case, or one that need not wait for it."""
    is_blank = scan.gone and not (scan.model or scan.judged)
    return bool(is_blank) and (not scan.filed.case or key_of_absence(scan) in waived)


def _awaited(rows: Sequence[Row], scans: Sequence[ScanState]) -> Iterator[Wait]:
    """Yield a wait for each listed slide that has not arrived. A name that is listed for two parts needs two scans."""
    listed = [row for row in {row.identity: row for row in rows}.values() if row.is_awaited]
    arrived = Counter(row.identity for scan in scans for row in rows_naming(scan, listed))
    for row in sorted(listed, key=lambda row: natural_order(row.slide)):
        parts = {one.part for one in row.slides if one.part}
        if arrived[row.identity] < max(1, len(parts)):
            yield Wait.for_slide(row.slide, min(parts) if len(parts) == 1 else None)


def _has_a_list(rows: Sequence[Row]) -> bool:
    """Return whether a table named several of a case's slides at once, before they had all come, and none later.

    To name a slide early is not enough. A scanner's log does so too, and knows nothing of the slides that will follow.
    """
    firsts = {row.identity: row for row in reversed(rows) if row.is_awaited}.values()
    lists = ([row for row in firsts if row.table == table] for table in {row.table for row in firsts if row.is_ahead})
    return any(len(listed) > 1 and len({row.time for row in listed}) == 1 for listed in lists)


def _unscanned(named: Sequence[str], slides: Sequence[Received]) -> list[Wait]:
    """Return a wait for each part that the report names, and that has no scan. A slide with no part may be any one."""
    missing = [part for part in named if all(slide.part != part for slide in slides)]
    if len(missing) <= len({slide.glass for slide in slides if not slide.part}):
        return []
    if any(slide.part for slide in slides):
        return [Wait("part", part, f"The report names part {part}, which has no scan.", part) for part in missing]
    return [Wait("part", ", ".join(missing), f"The report names {len(missing)} parts, and there are fewer scans.")]


def _passed_over(scans: Sequence[ScanState]) -> Iterator[Wait]:
    """Yield a wait for each file that we pass over, unless it is a draft of a scan that we have."""
    proper = [one for one in scans if not one.seen.passed_over]
    stems = [min(forms_of(seen.name), key=len) for one in proper for seen in one.places]
    for scan in scans:
        name = folded(scan.seen.name).lstrip("._~")
        is_a_draft = scan.gone or name != folded(scan.seen.name) or len(forms_of(name)) == 1
        later_parts = {one.filed.part for one in proper if one.number > scan.number} - {""}
        was_renamed = scan.gone and scan.filed.part in later_parts
        is_explained = was_renamed or (is_a_draft and any(name.startswith(f"{stem}.") for stem in stems))
        if scan.seen.passed_over and scan.described.in_scope and not scan.counts and not is_explained:
            sentence = f"{scan.seen.name}: It belongs to this case, but was passed over. {scan.seen.passed_over}"
            yield Wait("file", str(scan.number), sentence, scan.filed.part or None)


def _unsure_filings(scans: Sequence[ScanState]) -> Iterator[Wait]:
    for scan in scans:
        if scan.filed.rivalry == "unresolved":
            sentence = "A table gives this name to two cases, so a row fits two scans. Check which case it is in."
            yield Wait("conflict", str(scan.number), f"{scan.seen.name}: {sentence}")


def _remarks(scans: Sequence[ScanState], slides: Sequence[Received], waits: Sequence[Wait]) -> Iterator[str]:
    if skipped := sorted({one.seen.name for one in scans if not (one.counts or one.described.in_scope or one.gone)}):
        yield f"Skipped as another stain, or by the scope rules: {', '.join(skipped)}."
    for name in sorted({one.seen.name for one in scans if one.filed.rivalry == "resolved"}):
        yield f"A table's row for {name} fits two scans, or two cases have such a row. No graded slide was moved."
    for slide in slides:
        if slide.earlier_cancer and slide.result and not slide.verdict:
            yield f"{slide.name}: Its cancer is from an earlier grading, and stays until a verdict or `retract`."
    if gaps := _gaps({one.part or "" for one in slides} | {wait.part or "" for wait in waits}):
        yield f"No slide of part {', '.join(gaps)} has been received."


def _gaps(parts: set[str]) -> list[str]:
    """Return the parts that have no slide, though a later part has one. Many labs skip I and O, so we do too."""
    letters = [letter for letter in ascii_uppercase if letter not in "IO"]
    last_letter = max((part for part in parts if len(part) == 1 and part in letters), default="")
    numbers = {int(part) for part in parts if part.isdecimal() and len(part) < 5 and int(part) <= _MOST_PARTS}
    return [
        *(letter for letter in letters if letter < last_letter and letter not in parts),
        *(str(number) for number in range(1, max(numbers, default=0)) if number not in numbers),
    ]
