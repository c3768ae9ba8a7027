"""What `forget` does: remove all that we hold of some cases, and list the work of people that it leaves alone.

The record's own lines go last, so a run that was interrupted is finished by repeating it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from yaaggs_omero import cache
from yaaggs_omero.app.assembly import destinations_for
from yaaggs_omero.app.config import Config, overridden
from yaaggs_omero.app.opening import server_for
from yaaggs_omero.app.records import (
    FolderSettings,
    bookkeeper_for,
    forgotten_by_this_user,
    known_models,
    require_record,
)
from yaaggs_omero.cases.facts import key_of_case, key_of_patient
from yaaggs_omero.cases.scans import ScanState
from yaaggs_omero.daemon.bookkeeper import Bookkeeper
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.labels import manifest
from yaaggs_omero.labels.slide_names import parts_of_scan
from yaaggs_omero.plurals import counted
from yaaggs_omero.qupath.forget import traces_in
from yaaggs_omero.qupath.results_project import ready_projects
from yaaggs_omero.qupath.settings import QuPathSettings
from yaaggs_omero.record import forgotten
from yaaggs_omero.record.record import Record
from yaaggs_omero.references import OmeroImage, Scan, parse_reference


@dataclass(frozen=True)
class Request:
    cases: Sequence[str]
    patients: Sequence[str] = ()
    manifests: Sequence[Path] = ()  # beside those that the configuration and the record name
    models: Sequence[Path] = ()
    dry_run: bool = False


class _Mention(NamedTuple):
    """A slide or a report, as the record or a manifest has it."""

    case: str  # a slide with no case is a case of its own, under its name
    patient: str
    scan: Scan | None = None
    accession: str = ""
    state: ScanState | None = None
    manifest: Path | None = None


class _Found(NamedTuple):
    mentions: list[_Mention]
    marks: list[str]  # by which `Forgotten` recognises these cases and scans if they come again
    doubts: list[str]  # about the slides that stay, though they may be a forgotten patient's

    @property
    def scans(self) -> dict[str, Scan]:
        return {str(one.scan.reference): one.scan for one in self.mentions if one.scan}

    @property
    def states(self) -> list[ScanState]:
        return [one.state for one in self.mentions if one.state]

    def rows(self, are_edited: bool) -> Counter[Path]:
        files = (one.manifest for one in self.mentions if one.manifest)
        return Counter(file for file in files if manifest.is_edited_copy(file) == are_edited)


def forget(config: Config, request: Request) -> Iterator[str]:
    """Forget the requested cases, and yield the lines that tell the user what was removed and what was left."""
    require_record(config)
    rules = FolderSettings.of(config.required("out")).rules
    projects = list({one.project_file: one for one in (*rules.qupath, *config.qupath)}.values())
    with server_for(config.omero) as server, bookkeeper_for(config, "read" if request.dry_run else "shared") as books:
        books.look(at_everything=True)
        if request.patients and books.tables.unread:  # none of a patient's cases may be missed
            file, why = next(iter(books.tables.unread.items()))
            if file.exists():
                raise YaaggsError(f"{file} may hold more of this patient's cases, but cannot be read. {why}")
        record, destinations = books.record, destinations_for(overridden(config, qupath=projects), server)
        named = [*request.manifests, config.labels.manifest, rules.labels.manifest, *books.labels.tables]
        found = _find(record, request, list(_mentions(books, [*filter(None, named)])))
        if not server and any(isinstance(one.scan.reference, OmeroImage) and one.model for one in found.states):
            raise YaaggsError("These slides are in OMERO. Give --config, to remove our results there too.")

        yield from _summary(found, request.dry_run)
        files = [str(file) for scan in found.states for file in _peoples_files(record, scan)]
        edited = (file for section in record.folder.sections() for file in sorted(section.glob("*-edited-*.csv")))
        files += [f"{file}: a table that someone has edited" for file in edited]
        lines = list(_model_lines(record, found, [*request.models, *filter(None, [config.model])]))
        if not request.dry_run:
            cache.remove_entries_of({*found.scans, *(seen.slide for scan in found.states for seen in scan.places)})
            forgotten_by_this_user().add(_place_marks(found.mentions))
            record.forgotten.add(found.marks)  # from now on, a running daemon neither grades nor publishes them
            for file in found.rows(are_edited=False):
                manifest.remove_rows(file, lambda stored: stored["slide"] in found.scans)
            record.ledger.set("erased", None)
            books.erase_forgotten(destinations)
        work = dict.fromkeys([*files, *_other_work(found, [*projects, *ready_projects(record.folder.root)])])
    yield "People's work is left alone:" if work else "We know of no work of people on these slides."
    yield from (f"  {line}" for line in work)
    if work and request.dry_run:
        yield "The real run may list less, since it removes entries from a project that QuPath has never saved."
    yield from lines
    yield f"Training's cache in {cache.cache_folder('')} is cleared of them. Any other user's or machine's is not."
    yield "The scans themselves, the lab's own tables, evaluation reports and backups are not changed."


def _mentions(books: Bookkeeper, manifests: Sequence[Path]) -> Iterator[_Mention]:
    record, pattern = books.record, books.labels.case_pattern
    for one in record.scans():
        yield _Mention(one.filed.case or one.seen.name, one.filed.patient, one.scan, one.filed.accession, one)
    yield from (_Mention(row.case, row.patient) for row in record.rows() if row.case)
    paths = (path.resolve() for path in (*manifests, *record.folder.remembered_manifests()))
    for file in dict.fromkeys(file for path in paths for file in manifest.files_of(path)):
        for stored in manifest.stored_rows(file):
            scan = Scan(parse_reference(stored["slide"]), stored["name"] or Path(stored["slide"]).name)
            accession, patient = stored["accession"] or parts_of_scan(scan, pattern).case, stored["case_id"]
            patient = "" if key_of_case(patient) == key_of_case(accession) else patient
            yield _Mention(
                accession or patient or scan.name, patient, scan if stored["slide"] else None, accession, manifest=file
            )


def _find(record: Record, request: Request, mentions: Sequence[_Mention]) -> _Found:
    """Return all that we hold of the requested cases and patients.

    A name that matches nothing raises `YaaggsError`, since a mistyped one must not pass for forgotten.
    """
    patients_of: dict[str, set[str]] = defaultdict(set)
    for one in mentions:
        patients_of[key_of_case(one.case)] |= {key_of_patient(one.patient)} - {""}
    cases, patients = set(map(key_of_case, request.cases)), set(map(key_of_patient, request.patients))
    for name in request.cases:
        if key_of_case(name) not in patients_of and not record.forgotten.has_case(name, None):
            hint = "Give a patient's id with --patient. `yaaggs-omero cases` lists the cases."
            raise YaaggsError(f"We hold nothing of a case {name!r}, so nothing was forgotten. {hint}")
        if len(patients_of.get(key_of_case(name), ())) > 1:
            raise YaaggsError(f"{name} has two patients, so nothing was forgotten. Name the right one with --patient.")
    for name in request.patients:
        if not any(key_of_patient(name) in some for some in patients_of.values()) and not record.forgotten.has_case(
            None, name
        ):
            raise YaaggsError(f"We hold nothing of a patient {name!r}, so nothing was forgotten.")
    own = {key for key, some in patients_of.items() if some and some <= patients}
    shared = {key for key, some in patients_of.items() if some & patients} - own

    def is_chosen(one: _Mention) -> bool:
        is_forgotten = one.state and record.forgotten.has_recorded(one.state)  # by a run that was interrupted
        return key_of_case(one.case) in cases | own or key_of_patient(one.patient) in patients or bool(is_forgotten)

    found = [one for one in mentions if not one.manifest and is_chosen(one)]
    contents = {one.state.seen.fingerprint for one in found if one.state and one.state.filed.case} - {None}
    copies = [one for one in mentions if one.state and one.state.seen.fingerprint in contents and not is_chosen(one)]
    found += [one for one in copies if one.state and not one.state.filed.case]
    # The record knows better than a manifest whose a slide is, since a person may have moved it to another case.
    numbers = {one.state.number for one in found if one.state}
    for one in (one for one in mentions if one.manifest):
        scan = one.scan and record.scan_at(one.scan.reference)
        found += [one] if (scan.number in numbers if scan else is_chosen(one)) else []

    marks = [*map(forgotten.patient_mark, request.patients), *_place_marks(found)]
    for one in found:
        marks += forgotten.scan_marks(one.state.scan, one.state.seen.fingerprint) if one.state else []
        if (key := key_of_case(one.case)) in cases | own:
            marks.append(forgotten.case_mark(one.case) if key in cases else forgotten.patients_case_mark(one.case))
    doubts = [
        f"{one.state.seen.name} stays in case {one.case}, though its file is a copy of one of these."
        for one in copies
        if one.state and one.state.filed.case
    ]
    doubts += [
        f"{one.state.seen.name} stays, since {one.case} has another patient too, and nothing says whose this slide is. "
        "If it is his, `reassign` it with --no-case, and forget it by its name."
        for one in mentions
        if one.state and not one.patient and key_of_case(one.case) in shared
    ]
    return _Found(found, marks, doubts)


def _place_marks(mentions: Sequence[_Mention]) -> list[str]:
    scans = [(one.scan, one.accession) for one in mentions if one.scan]
    images = [str(scan.reference) for scan, _ in scans if isinstance(scan.reference, OmeroImage)]
    return [*images, *(forgotten.place_mark(scan, case) for scan, accession in scans for case in (accession, ""))]


def _summary(found: _Found, dry_run: bool) -> Iterator[str]:
    cases = counted(len({key_of_case(one.case) for one in found.mentions}), "case")
    yield f"{'Would forget' if dry_run else 'Forgetting'} {cases}, with {counted(len(found.scans), 'slide')}."
    for name, count in sorted(Counter(scan.name for scan in found.scans.values()).items()):
        yield f"  {name}" + (f", in {count} places" if count > 1 else "")
    yield from (f"  {counted(count, 'row')} in {file}" for file, count in found.rows(are_edited=False).items())
    yield from found.doubts


def _peoples_files(record: Record, scan: ScanState) -> Iterator[Path]:
    """Yield the verdicts on a slide, and whatever people have put into its folders."""
    yield from (file for one in scan.judged.values() if (file := Path(one.file)).exists())
    for folder in record.folders_of(scan):
        yield from record.folder.others_files(folder)


def _other_work(found: _Found, projects: Sequence[QuPathSettings]) -> Iterator[str]:
    """Yield a line for each place in QuPath, OMERO or an edited manifest where people's work may remain."""
    references = [scan.reference for scan in found.scans.values()]
    for project in projects:
        yield from traces_in(project, references)
    for image in references:
        if isinstance(image, OmeroImage):
            yield f"{image}: any verdict, label or annotation of people, and any object of ours that someone has edited"
    yield from (f"{file}: a manifest that someone has edited" for file in found.rows(are_edited=True))


def _model_lines(record: Record, found: _Found, folders: Sequence[Path]) -> Iterator[str]:
    """Yield a line for each known model, which says whether it learnt from the forgotten slides."""
    pixels = {scan.seen.slide: one.pixels for scan in found.states for one in scan.results if one.pixels}
    ids = {name for one in found.mentions for name in (one.case, one.patient) if name}
    for model, seen in sorted(known_models(record, folders).items()):
        if seen is None:
            yield f"We cannot tell whether model {model} learnt from them. Name its folder with --model."
            continue
        slides = sum(seen.has_slide(scan.reference, pixels.get(slide)) for slide, scan in found.scans.items())
        if slides or any(map(seen.has_case, ids)):
            what = f"{slides} of these slides" if slides else "other slides of this patient"
            yield f"Model {model} learnt from {what}. Only training a new model without --init undoes that."
        else:
            yield f"Model {model} did not learn from them."
