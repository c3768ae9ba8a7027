"""What `grade` does: grade the named slides now, into a results folder."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from yaaggs_omero.app.assembly import workers_for
from yaaggs_omero.app.config import Config
from yaaggs_omero.app.corrections import declare_complete
from yaaggs_omero.app.opening import SlideOpener, server_for
from yaaggs_omero.app.records import writing
from yaaggs_omero.app.targets import file_reference, is_in_omero, omero_scans
from yaaggs_omero.cases.case import Case
from yaaggs_omero.cases.scans import ScanState
from yaaggs_omero.daemon.job import report_of
from yaaggs_omero.daemon.watched_folder import FolderSource
from yaaggs_omero.errors import UnavailableError, UsageError, YaaggsError
from yaaggs_omero.export import captions
from yaaggs_omero.export.files import WORKLIST
from yaaggs_omero.model.card import read_card_for_grading
from yaaggs_omero.readers.folders import state_of
from yaaggs_omero.record import outcomes
from yaaggs_omero.references import Scan
from yaaggs_omero.results import Answer, Result, notice_for

if TYPE_CHECKING:
    from yaaggs_omero.omero.session import Server

_NAMED_CASES = 5


class Tally(NamedTuple):
    all_graded: bool
    words: str


def grade(targets: Sequence[str], config: Config, say: Callable[[str], None], is_complete: bool = False) -> Tally:
    """Grade files, folders and OMERO objects, and `say` each answer. `is_complete` ends their cases' waits."""
    for target in targets:
        if not is_in_omero(target) and not (target and Path(target).exists()):
            raise UsageError(f"{target!r} is no file or folder, and no OMERO object such as Image:7.")
    model, out, grading, graded = config.required("model"), config.required("out"), config.grading, 0
    card = read_card_for_grading(model)
    with server_for(config.omero if any(map(is_in_omero, targets)) else None) as server:
        listed = list(dict.fromkeys(scan for target in targets for scan in _scans_in(target, server, out)))
        scans = [scan for scan in listed if not scan.passed_over]
        # A single slide gets one worker, with all the cores.
        grading = grading.model_copy(update={"workers": min(grading.workers, len(scans))})
        opener = SlideOpener(grading.mpp, server, grading.default_mpp)
        with closing(workers_for(model, card, grading, opener)) as workers, writing(config, server) as books:
            record = books.record
            books.look(with_tables=False)
            new = {scan.number for scan in books.take_in([books.arrivals(listed)])}
            books.erase_forgotten([])
            found = {scan: record.scan_at(scan.reference) for scan in scans}
            known = {
                scan: one
                for scan, one in found.items()
                if one and not one.gone and not record.forgotten.has_recorded(one)
            }
            books.describe_again([one for one in known.values() if one.number not in new])
            record.folder.remember_model(card.id, model)
            for scan in (scan for scan in scans if scan not in known):
                say(f"{scan.name}: Not graded. It belongs to a case that has been forgotten.")
            try:
                books.write(with_projects=False)  # their cases are incomplete from now on
                for scan, outcome in workers.outcomes(list(known)):
                    if isinstance(outcome, UnavailableError):  # no verdict, so any earlier result stays
                        say(f"{scan.name}: Not graded for now. {outcome}")
                        continue
                    report, number = report_of(scan, outcome, card), known[scan].number
                    about = {"given_mpp": grading.mpp or grading.default_mpp, "pixels": report.pixels}
                    outcomes.store(record, number, report.result, report.pictures, True, is_hidden=books.hides, **about)
                    books.write(with_projects=False)
                    graded += report.result.status == "graded"
                    say(f"{scan.name}: {_answer_words(report.result, record.scan(number))}")
                keys = dict.fromkeys(one.case_key for scan in known.values() if (one := record.scan(scan.number)))
                if is_complete:
                    list(declare_complete(books, keys))
                waiting = [case for case in record.cases(books.rules, keys) if case.waits]
            finally:
                books.write(at_once=True)
    worklists = ", ".join(sorted({str(record.folder.section_of(scan) / WORKLIST) for scan in scans}))
    where = f"with publish = {books.publish}, only `cases` shows every answer" if books.hides else f"see {worklists}"
    lines = [
        *_waiting_lines(waiting, out),
        f"{graded} of {len(scans)} graded; {where}. {notice_for(card.demonstration)}",
    ]
    return Tally(graded == len(scans), "\n".join(lines))


def _answer_words(result: Result, scan: ScanState | None) -> str:
    if result.status != "graded":
        return f"Not graded. {result.message}"
    if scan is None or scan.is_hidden:
        return "Graded. The answer is hidden."
    words = f"{captions.answer_words(result)}. {captions.review_sentence(result)}".strip()
    had_cancer = result.answer != Answer.CANCER and any(one.result.answer == Answer.CANCER for one in scan.results)
    return words + " An earlier grading found cancer, which counts until a verdict or `retract`." * had_cancer


def _waiting_lines(cases: Sequence[Case], out: Path) -> Iterator[str]:
    yield from (f"Case {case.name} is not complete. {case.waits[0].sentence}" for case in cases[:_NAMED_CASES])
    if len(cases) > _NAMED_CASES:
        yield f"Nor are {len(cases) - _NAMED_CASES} more. `yaaggs-omero cases` says why."
    if cases:
        command = shlex.join(["yaaggs-omero", "complete", cases[0].name, "--out", str(out)])
        yield (
            f"If a case has all its slides, run `{command}`. To skip the wait, give grade --complete, "
            "or set labels.case_quiet_s = 0."
        )


def _scans_in(target: str, server: "Server | None", out: Path) -> list[Scan]:
    if is_in_omero(target):
        scans = omero_scans(target, server)
    elif (path := file_reference(target)).is_dir():
        scans = FolderSource(path, settle_s=0, skip=out).scans()
    else:
        state = state_of(path)
        scans = [Scan(path, path.name, state.version, arrived=state.modified)]
    if all(scan.passed_over for scan in scans):
        raise YaaggsError(f"There are no slides in {target}.")
    return scans
