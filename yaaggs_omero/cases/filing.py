"""Which rows of the lab's tables stand, and which case a scan is in."""

from collections.abc import Iterable, Mapping, Sequence

from yaaggs_omero.cases.facts import Fact, Filed, Row, Withdrawn, key_of_case, name_keys
from yaaggs_omero.cases.scans import ScanState
from yaaggs_omero.labels.facts import best_fitting
from yaaggs_omero.references import parse_reference

_SOON_S = 7 * 24 * 3600


def standing_rows(told: Iterable[Fact]) -> list[Row]:
    """Return every version of each row that has not been withdrawn, the oldest first.

    A new reading of the same cells replaces the old reading, and keeps its time.
    """
    rows: list[Row] = []
    last: dict[tuple[str, str, str], int] = {}
    withdrawn: dict[tuple[str, str, str], list[int]] = {}
    for fact in told:
        if isinstance(fact, Withdrawn):
            versions = (at for at, row in enumerate(rows) if row.identity == fact.identity)
            withdrawn[fact.identity] = [] if fact.is_undone else list(versions)
        elif isinstance(fact, Row):
            at = last.get(identity := fact.identity)
            if at is not None and rows[at].digest == fact.digest and at not in withdrawn.get(identity, ()):
                rows[at] = fact.model_copy(update={"time": rows[at].time, "is_ahead": rows[at].is_ahead})
            else:
                last[identity] = len(rows)
                rows.append(fact)
    gone = {at for versions in withdrawn.values() for at in versions}
    return [row for at, row in enumerate(rows) if at not in gone]


def names_of(scan: ScanState) -> list[tuple[str, str]]:
    """Return each place and name by which a row may call a scan, the most telling first.

    A rescan also goes by the name of its first scan. A file that was moved keeps its earlier rows, unless its name has
    changed to one that gives a case.
    """
    seen, described = scan.seen, scan.described
    former = [(one.slide, one.name) for one in scan.places[::-1] if one.name == seen.name or not described.accession]
    return list(dict.fromkeys([(seen.slide, seen.name), (seen.slide, described.first_name or seen.name), *former]))


def keys_of_rows_for(scan: ScanState) -> list[str]:
    return list(dict.fromkeys(key for slide, name in names_of(scan) for key in name_keys(slide, name)))


def rows_naming(scan: ScanState, rows: Sequence[Row]) -> list[Row]:
    """Return the rows that name a scan. A row that names it by its folder too outranks one that does not."""
    for slide, name in names_of(scan) if rows else ():
        if fitting := best_fitting([one for row in rows for one in row.slides], parse_reference(slide), name):
            return [row for row in rows if any(one in fitting for one in row.slides)]
    return []


def filing_of(scan: ScanState, rows: Sequence[Row], namesakes: Sequence[ScanState]) -> Filed:
    """Return where a scan belongs. A person outranks a table, and a table outranks the scan's own description.

    `rows` are those that name the scan, and `namesakes` the other scans that those rows name.
    """
    described, first_rows = scan.described, dict[str, Row]()
    claims = [row for row in rows if any(one.case for one in row.slides)]
    for row in claims or [row for row in rows if row.case and not described.accession]:
        first_rows.setdefault(key_of_case(row.case), row)
    namesakes = [one for one in namesakes if not one.described.first_name]
    chosen = _chosen_row(scan, first_rows, namesakes) if first_rows else None
    others = {key: row for key, row in first_rows.items() if row is not chosen}
    said = [one for row in rows[::-1] if key_of_case(row.case) not in others for one in row.slides]
    accession = next((one.case for one in said if one.case), described.accession)
    patient = next((one.patient for one in said if one.patient), described.patient)
    filed = Filed(
        scan=scan.number,
        accession=accession,
        patient="" if key_of_case(patient) == key_of_case(accession) else patient,  # as a manifest may have it
        part=next((one.part for one in said if one.part), described.part),
        listed_under=chosen.case if chosen else "",
    )
    if scan.assigned is not None:
        is_moved = accession and key_of_case(scan.assigned) != key_of_case(accession)
        by_hand = {"accession": scan.assigned, "is_alone": not scan.assigned, **({"patient": ""} if is_moved else {})}
        return filed.model_copy(update=by_hand)
    if chosen and any(row.time == chosen.time for row in others.values()):
        return filed.model_copy(update={"rivalry": "unresolved"})
    has_a_twin = not described.first_name and any(one.seen.slide != scan.seen.slide for one in namesakes)
    return filed.model_copy(update={"rivalry": "resolved"}) if chosen and (others or has_a_twin) else filed


def _chosen_row(scan: ScanState, rows: Mapping[str, Row], namesakes: Sequence[ScanState]) -> Row:
    """Return the row that is about this scan, among those of several cases. They come by case, the oldest first.

    Scanners use names again. So each row goes to one scan, in the order of arrival, and a graded scan keeps its own.
    A scan that finds no free row shares the latest, as a rescan does, unless a row of its own follows soon.
    """
    held = {key_of_case(one.filed.listed_under) for one in namesakes if one.number < scan.number}
    taken, free = ([row for key, row in rows.items() if (key in held) == is_held] for is_held in (True, False))
    own = rows.get(key_of_case(scan.filed.listed_under))
    if scan.described.first_name:
        return own or (taken or free)[-1]
    if own and own in free and scan.model:
        return own
    if taken:  # the rows' order tells which came later, since the clock may have been set back between them
        later = list(rows.values())[list(rows.values()).index(taken[-1]) :]
        free = [row for row in free if row in later or row.time == taken[-1].time]
        free = [row for row in free if row.time <= scan.places[0].time + _SOON_S]
    if not free:
        return own or taken[-1]
    return free[0] if any(one.number > scan.number for one in namesakes) else free[-1]
