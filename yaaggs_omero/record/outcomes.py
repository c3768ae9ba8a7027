"""Store results, and keep their files where the record says that they belong."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from yaaggs_omero.cases import facts
from yaaggs_omero.cases.scans import ScanState
from yaaggs_omero.export.files import RESULT, SPOTS
from yaaggs_omero.export.pictures import redrawn
from yaaggs_omero.export.regions import top_spots
from yaaggs_omero.readers.folders import fingerprint_of
from yaaggs_omero.record.record import Record
from yaaggs_omero.record.results_folder import HIDDEN
from yaaggs_omero.results import SUSPICIOUS, Answer, Result, Summary
from yaaggs_omero.storage import stamp_of


def store(
    record: Record, number: int, result: Result, pictures: Mapping[str, bytes], is_asked: bool, **more: Any
) -> None:
    """Write a scan's new result in place of its last. `more` holds other fields of `Graded`.

    A cancer's files give way to another answer only if a person `is_asked` for it. The cancer counts in any case.
    """
    with record.writing():
        refile(record, number)
        if (scan := record.scan(number)) is None or record.forgotten.has_recorded(scan):
            return
        if not scan.seen.fingerprint and isinstance(file := result.reference, Path):
            record.add(scan.seen.model_copy(update={"fingerprint": fingerprint_of(file), "time": 0}))
        result = result.model_copy(update=scan.filing)
        is_kept = scan.has_cancer_on_file and result.answer != Answer.CANCER and not is_asked
        if is_kept and (cancer := record.folder.read(scan.stored.folder)):
            place = {"slide": result.slide, "name": result.name, "scan_version": result.scan_version}
            kept, kept_pictures = cancer[0].model_copy(update=place), record.folder.pictures_in(cancer[1])
            record.add(
                facts.Graded(scan=number, result=Summary(**dict(result)), is_set_aside=True, **more),
                facts.Stored(**_written(record, scan, kept, kept_pictures, scan.is_hidden)),
            )
        else:
            record.add(facts.Graded(**_written(record, scan, result, pictures, more.get("is_hidden", False)), **more))


def found_in(record: Record, scan: ScanState, result: Result, folder: Path) -> dict[str, Any]:
    """Return the fields of `Stored` for a result that lies in a folder."""
    close_ups = zip(SPOTS, top_spots(result), strict=False)
    return {
        "scan": scan.number,
        "folder": record.folder.relative(folder),
        "stamp": stamp_of(folder / RESULT),
        "result": Summary(**dict(result)),
        "spots": tuple(tile.cancer_probability for name, tile in close_ups if (folder / name).exists()),
    }


def refile(record: Record, number: int) -> None:
    """Move and amend a scan's stored result, if its group or case has changed, or it is no longer hidden."""
    scan = record.scan(number)
    if scan and scan.result and _is_misfiled(scan):
        before = record.folder.root / (scan.stored.folder or "")
        # If someone has changed the file, its new stamp must not be recorded, or the audit would not read it.
        is_known = stamp_of(before / RESULT) == scan.stored.stamp
        amended = scan.result.model_copy(update=scan.filing)
        folder = record.folder.move(before, amended.scan, scan.is_hidden)
        record.folder.amend(folder, scan.filing)
        stamp, place = stamp_of(folder / RESULT) if is_known else "unknown", record.folder.relative(folder)
        record.add(facts.Stored(scan=number, folder=place, stamp=stamp, result=amended, spots=scan.spots))


def restate(record: Record, number: int) -> None:
    """Write a suspicious slide's files again if they still say "No cancer detected". It is then published again."""
    scan = record.scan(number)
    if scan and scan.result and scan.result.is_misworded and not (scan.is_lost or scan.is_overwritten):
        stored = record.folder.read(scan.stored.folder)
        if stored and stored[0].is_misworded:
            result = stored[0].model_copy(update={"message": SUSPICIOUS})
            pictures = redrawn(result, record.folder.pictures_in(stored[1]))
            record.add(facts.Stored(**_written(record, scan, result, pictures, scan.is_hidden)))


def remove_result(record: Record, scan: ScanState) -> bool:
    """Remove our files from a scan's folder, and return whether it still held a result."""
    with record.writing():
        folder = scan.stored.folder
        was_there = folder is not None and record.folder.remove(record.folder.root / folder)
        record.add(facts.Stored(scan=scan.number))
    return was_there


def _is_misfiled(scan: ScanState) -> bool:
    """Return whether a stored result is hidden or shown when it should not be, or names another group, case or part.

    A result with no accession number is not rewritten just for that or its part, unless a person chose its case.
    """
    if not (scan.result and scan.stored.folder) or scan.is_lost or scan.is_overwritten:
        return False
    differing = {key for key, value in scan.filing.items() if getattr(scan.result, key) != value}
    if not (scan.result.accession or scan.assigned):
        differing -= {"accession", "part"}
    return bool(differing) or scan.stored.folder.startswith(HIDDEN) != scan.is_hidden


def _written(
    record: Record, scan: ScanState, result: Result, pictures: Mapping[str, bytes], is_hidden: bool
) -> dict[str, Any]:
    """Write a result, and then clear the folders that it makes out of date. Return the fields of `Stored`."""
    folder = record.folder.write(result, pictures, is_hidden)
    for one in record.scans_under(f"slide {result.slide}"):
        is_outdated = one.number == scan.number or (one.result and one.result.slide == result.slide)
        if is_outdated and one.stored.folder:
            if one.stored.folder != record.folder.relative(folder):
                record.folder.remove(record.folder.root / one.stored.folder)
            record.add(*[facts.Stored(scan=one.number)] * (one.number != scan.number))
    return found_in(record, scan, result, folder)
