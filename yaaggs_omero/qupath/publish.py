"""Results into a QuPath project, as files of our own. QuPath overwrites outside changes to its own files."""

import os
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from yaaggs_omero.errors import UnavailableError
from yaaggs_omero.export.geojson import detections_geojson
from yaaggs_omero.qupath.frames import FrameMismatchError, place
from yaaggs_omero.qupath.project import Entry, read_project
from yaaggs_omero.qupath.scripts import install_scripts
from yaaggs_omero.qupath.settings import QuPathSettings
from yaaggs_omero.results import Result
from yaaggs_omero.slides.references import OmeroImage, Reference
from yaaggs_omero.storage import FileState, file_state, write_if_changed

SIDE_FOLDER = "yaaggs"


@dataclass(frozen=True)
class Delivery:
    """One entry's side file was written. With a `refusal`, it holds that in place of the grade."""

    entry: Entry
    refusal: str | None


class QuPathDestination:
    """One project, which may be open in QuPath. Every method raises `UnavailableError` while it cannot be reached."""

    def __init__(self, settings: QuPathSettings) -> None:
        self._settings = settings
        self._file = settings.project_file
        self.name = f"qupath:{self._file}"
        self._state: FileState | None = None
        self._entries: dict[Reference, list[Entry]] = {}
        self._spellings: dict[Reference, Reference] = {}

    def accepts(self, reference: Reference) -> bool:
        """Whether some entry shows this slide. Cheap enough to ask of every slide at every poll."""
        return bool(self._entries_of(reference))

    def publish(self, result: Result, folder: Path) -> None:
        """The daemon's way to `deliver`. The slide's `folder` goes unused, as each entry has its own coordinates."""
        self.deliver(result)

    def deliver(self, result: Result) -> list[Delivery]:
        """Write a side file for each entry that shows this slide, and the script that imports it."""
        deliveries = []
        try:
            for entry in self._entries_of(result.reference):
                content, refusal = _side_file(result, entry)
                write_if_changed(side_file_of(self._file, entry), content)
                deliveries.append(Delivery(entry, refusal))
            if deliveries:
                install_scripts(self._file.parent)
        except OSError as error:
            raise UnavailableError(
                f"The QuPath project in {self._file.parent} cannot be written to: {error.strerror}. "
                "Check its permissions and free space."
            ) from error
        return deliveries

    def _entries_of(self, reference: Reference) -> list[Entry]:
        state = file_state(self._file)
        if state is None or state != self._state:
            entries = defaultdict(list)
            for entry in read_project(self._settings).entries:
                if entry.reference is not None:
                    entries[_one_spelling(entry.reference)].append(entry)
            self._state, self._entries, self._spellings = state, dict(entries), {}
        if reference not in self._spellings:  # remembered, since following links on a share is slow
            self._spellings[reference] = _one_spelling(reference)
        return self._entries.get(self._spellings[reference], [])


def side_file_of(project_file: Path, entry: Entry) -> Path:
    return project_file.parent / SIDE_FOLDER / f"{entry.entry_id}.geojson"


def _one_spelling(reference: Reference) -> Reference:
    """The same value for every way to write one slide: through links, with macOS's accents, a host in capitals."""
    if isinstance(reference, OmeroImage):
        return replace(reference, server=reference.server.lower())
    return Path(unicodedata.normalize("NFC", os.path.realpath(reference)))


def _side_file(result: Result, entry: Entry) -> tuple[bytes, str | None]:
    """The file's content, and why it holds no grade although the slide has one."""
    # The script checks these, since the entry's id may since have passed to another image.
    owner = {"entry_token": entry.token, "entry_uri": entry.uri}
    if result.status != "graded" or result.frame is None:
        return detections_geojson(result, None, owner), None
    try:
        placement = place(result.frame, entry)
    except FrameMismatchError as error:
        refusal = {"status": "not_placed", "message": str(error), "needs_review": ""}
        return detections_geojson(result, None, owner | refusal), str(error)
    size = {"width_px": placement.size.width_px, "height_px": placement.size.height_px}
    return detections_geojson(result, placement.shift_px, {**owner, **size}), None
