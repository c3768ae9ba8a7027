"""Taking results back. Every step can be done twice, so an interrupted retraction is finished by repeating it."""

from collections.abc import Sequence
from contextlib import suppress

from yaaggs_omero.daemon.filing import Filing
from yaaggs_omero.daemon.ledger import Entry, Ledger
from yaaggs_omero.daemon.protocols import Destination
from yaaggs_omero.daemon.recognition import recognise
from yaaggs_omero.errors import DamagedError
from yaaggs_omero.export.folder import RESULT, ResultsFolder
from yaaggs_omero.progress import track
from yaaggs_omero.results import read_result
from yaaggs_omero.slides.references import Scan


def learn_of(
    scans: Sequence[Scan], ledger: Ledger, results: ResultsFolder, destinations: Sequence[Destination]
) -> None:
    """Enter the results that the ledger lacks, as when it was lost: the folder's, and those of these scans."""
    known = {results.folder_of(entry.scan) for entry in ledger.entries("model IS NOT NULL")}
    for folder in set(results.folders()) - known:
        with suppress(DamagedError):
            result = read_result(folder / RESULT)
            ledger.enter([result.scan], source=None)
            if entry := ledger.find(result.reference):
                ledger.record_result(entry, result, given_mpp=None)
    ledger.enter([scan for scan in scans if not ledger.find(scan.reference)], source=None)
    for entry in filter(None, (ledger.find(scan.reference) for scan in scans)):
        recognise(entry, ledger, results, destinations)


def is_published(entries: Sequence[Entry], ledger: Ledger) -> bool:
    published = {number for (number,) in ledger.rows("SELECT slide FROM publications WHERE place != ''")}
    return any(entry.number in published for entry in entries)


def retract(entries: Sequence[Entry], ledger: Ledger, filing: Filing, destinations: Sequence[Destination]) -> None:
    filing.refile()
    filing.collect_verdicts()
    ledger.record_retraction(entries)  # first, so that no daemon publishes them again
    try:
        for entry in track(entries, "Retracting", len(entries)):
            for destination in destinations:
                if destination.place_of(entry.scan.reference):
                    destination.retract(entry.scan.reference)
            filing.results.remove(entry.scan)
            ledger.unpublish([entry.number])
    finally:
        filing.write_listings()
