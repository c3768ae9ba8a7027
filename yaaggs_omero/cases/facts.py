"""All that the record can be told. Each fact is one line of the journal, so no class or field is ever renamed.

Times are in seconds since 1970. Which of two facts is the later is decided by their order, since clocks can be wrong.
"""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, PlainSerializer

from yaaggs_omero.labels.facts import Finding, Report, SlideRow, keys_of
from yaaggs_omero.labels.slide import LabelLevel
from yaaggs_omero.labels.slide_names import folded
from yaaggs_omero.labels.verdicts import Verdict
from yaaggs_omero.references import OmeroImage, case_key, parse_reference
from yaaggs_omero.results import Summary

# A summary is stored with its defaults, since those of a later release may differ.
_WholeSummary = Annotated[Summary, PlainSerializer(lambda summary: summary.model_dump(mode="json"))]
_FOLDERS_IN_A_KEY = 2


class Fact(BaseModel, frozen=True):
    time: float = 0  # `Record.add` sets it
    scan: int = 0  # the number of the scan that it is about, as the log gives it; 0 for a fact about a row or a case

    @property
    def keys(self) -> list[str]:
        """The keys under which the index finds this fact, or its scan."""
        return []


class Seen(Fact):
    """The scan lies at this place. A later `Seen` says that it was moved, touched or renamed."""

    slide: str
    name: str
    version: str = ""
    fingerprint: str | None = None  # of a file's bytes
    group_id: int | None = None
    arrived: float = 0  # the file's date, or the time of the import
    requested: float = 0  # when a person last tagged it for grading
    source: str | None = None  # None if no source lists it, as when `grade` was given it
    passed_over: str = ""  # why we do not take the file for a scan to grade

    @property
    def keys(self) -> list[str]:
        contents = [f"bytes {self.fingerprint}"] * bool(self.fingerprint) + [f"version {self.version}"]
        return [f"slide {self.slide}", *contents, *name_keys(self.slide, self.name)]


class Gone(Fact):
    """The scan is no longer at its place."""

    replaced_by: int = 0  # the scan that lies there now


class Described(Fact):
    """What the scan's name, folder, DICOM tags or key-values in OMERO say of it. Empty text says nothing."""

    accession: str = ""
    patient: str = ""
    part: str = ""
    block: str = ""
    first_name: str = ""  # of the glass slide's first scan, if the name marks this one as a rescan
    in_scope: bool = True


class Assigned(Fact):
    """A person put the scan in a case. Empty text is a case of its own, and None takes the choice back."""

    case: str | None = None
    by: str = ""


class Filed(Fact):
    """The case that the scan is in from now on, by its description, the lab's tables and `Assigned`."""

    accession: str = ""
    patient: str = ""
    part: str = ""
    is_alone: bool = False  # a person has taken it out of every case
    listed_under: str = ""  # the case of the row that it has taken
    rivalry: Literal["", "resolved", "unresolved"] = ""  # whether that row fits two scans, or it fits two cases' rows

    @property
    def case(self) -> str:
        return "" if self.is_alone else self.accession or self.patient

    @property
    def keys(self) -> list[str]:
        return [key_of_case(self.case), key_of_patient(self.patient)]


class Requested(Fact):
    """The scan is to be graded again, or else its result is to be offered again where it was refused."""

    by_a_person: bool = False
    only_to_publish: bool = False


class Stalled(Fact):
    """Our software failed on the scan, which goes on waiting."""


class Stored(Fact):
    """The scan's result lies in this folder, or in none."""

    folder: str | None = None  # from the top of the results folder
    stamp: str | None = None  # of its `result.json`
    result: _WholeSummary | None = None  # as that file has it, if that is news
    spots: tuple[float, ...] = ()  # the cancer probability of each of that result's close-ups


class Graded(Stored):
    """A model gave the scan a result. The record keeps it, so that losing `result.json` cannot lose a cancer."""

    result: _WholeSummary
    is_hidden: bool = False
    is_found: bool = False  # we came upon it in the folder, so it does not answer a request to grade again
    is_set_aside: bool = False  # it is no cancer, and so has not replaced the files of the scan's cancer
    pixels: str | None = None  # a fingerprint, by which a model knows a slide that it learnt from
    given_mpp: float | None = None


class Lost(Fact):
    """The scan's `result.json` is missing or damaged."""

    stamp: str | None = None
    is_to_be_remade: bool = False


class Shown(Fact):
    """People may now see the scan's hidden results."""


class Elsewhere(Fact):
    """A destination shows a grade for the scan, though the record has none."""

    model: str


class Published(Fact):
    destination: str
    place: str
    refusal: str | None = None


class Retracted(Fact):
    """A person took back all that the models have said of the scan."""

    by: str = ""
    model: str | None = None  # whose result it was


class Judged(Fact):
    """A verdict on the scan has reached us."""

    file: str
    verdict: Verdict | None = None  # None while its file cannot be read
    is_removed: bool = False  # a person has removed the file that could not be read
    is_published: bool = False  # it was published before the record was made

    @property
    def keys(self) -> list[str]:
        return [f"verdict {Path(self.file).name}"]


class Diagnosed(Fact):
    """What OMERO or the QuPath projects say of the scan, in place of what they said before."""

    source: str
    findings: dict[LabelLevel, Finding] = {}
    case: str = ""  # with `part`, where the scan was filed then. Only a finding of the slide itself goes along with it
    part: str = ""


class Noted(Fact):
    """An event that only the history needs, such as how a verdict settled a discordance."""

    event: str
    by: str = ""
    words: str = ""


class AboutRow(Fact):
    table: str
    case: str = ""
    patient: str = ""
    slide: str = ""  # as it is written; empty for a report

    @property
    def identity(self) -> tuple[str, str, str]:
        """A value that is equal for the facts about one row, however that row is respelt or amended."""
        return self.table, key_of_case(self.case), folded(self.slide) or key_of_patient(self.patient)

    @property
    def keys(self) -> list[str]:
        return [key_of_case(self.case), key_of_patient(self.patient), *(row_keys(self.slide) if self.slide else ())]


class Row(AboutRow):
    """What a table says of one slide, or the report that it holds for one case. Either may take several lines of it."""

    digest: str = ""  # changes with the cells
    rules: str = ""  # changes with the rules by which the cells are read
    slides: tuple[SlideRow, ...] = ()
    reports: tuple[Report, ...] = ()
    lacks_words: bool = False  # its text is left out, since it has no scan in scope
    is_awaited: bool = False  # its slide is in scope, so the case is incomplete without it
    is_ahead: bool = False  # it was awaited and had not arrived, and its table did not look like a log

    @property
    def has_diagnosis(self) -> bool:
        return bool(self.reports or any(one.finding for one in self.slides))


class Withdrawn(AboutRow):
    """A row was wrong, and counts for nothing."""

    by: str = ""
    is_corrected: bool = False  # the table itself now gives its slide another case
    is_undone: bool = False


class Completed(Fact):
    """A person declared that a case need not wait for these things."""

    case: str
    waits: tuple[str, ...] = ()  # the `key` of each
    is_signed_out: bool = False
    by: str = ""

    @property
    def keys(self) -> list[str]:
        return [key_of_case(self.case)]


def key_of_case(name: str) -> str:
    return name and f"case {case_key(name) or name}"


def key_of_patient(name: str) -> str:
    return name and f"patient {case_key(name) or name}"


def name_keys(slide: str, name: str) -> list[str]:
    """Return the keys of the rows that may name a scan.

    A file's keys hold its folders, so that a lookup stays quick where every case's folder has an `HE.svs`.
    """
    reference = parse_reference(slide)
    keys = keys_of(reference, name)
    if isinstance(reference, OmeroImage):
        return [f"image {key}" for key in keys]
    folders = [folded(folder) for folder in reference.parent.parts[1:][-_FOLDERS_IN_A_KEY:]]
    return [f"file {'/'.join([*folders[start:], keys[0]])}" for start in range(len(folders) + 1)]


def row_keys(written: str) -> list[str]:
    """Return the keys of the scans that a row may name. Only the last folder of another machine's path must agree."""
    name = SlideRow(slide=written).key
    folders = [one for one in re.split(r"[\\/]", folded(written))[:-1] if one.strip(".") and ":" not in one]
    count = 1 if re.match(r"[\\/]|[A-Za-z]:", written) else _FOLDERS_IN_A_KEY
    return [f"image {name}", f"file {'/'.join([*folders[-count:], name])}"]
