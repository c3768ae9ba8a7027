"""Publishing results into a QuPath project, as side files: a GeoJSON file of our own for each entry.

QuPath's own files are left alone, since it overwrites outside changes to them.
"""

import json
import os
import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.export.classes import PREFIX
from yaaggs_omero.export.geojson import detections_geojson
from yaaggs_omero.labels.verdicts import FOLDER as VERDICTS
from yaaggs_omero.qupath.project import Entry, read_project
from yaaggs_omero.qupath.scripts import OUR_FOLDER, install_scripts
from yaaggs_omero.qupath.settings import QuPathSettings
from yaaggs_omero.references import OmeroImage, Reference
from yaaggs_omero.results import Result
from yaaggs_omero.slide import Frame, Level
from yaaggs_omero.storage import FileState, clear_drafts, file_state, write_if_changed, writing_to

# These leave every pixel in its place. Any other is refused by name, since a flip or a half turn keeps the size.
_HARMLESS_WRAPPERS = {"pyramidize", "swapRedBlue", "color", "color_deconvolved", "normalized", "typeConvert"}
_FORMATS_WITH_BOUNDS = (".mrxs", ".scn")  # in the OpenSlide that QuPath bundles, which is older than ours


@dataclass(frozen=True)
class Delivery:
    """An entry whose side file was written. If there is a `refusal`, the file holds that in place of the grade."""

    entry: Entry
    refusal: str | None


class QuPathDestination:
    """One project, which may be open in QuPath. Every method raises `UnavailableError` while it cannot be reached."""

    def __init__(self, settings: QuPathSettings) -> None:
        self._settings = settings
        self._file = settings.project_file
        self._description = f"The QuPath project in {self._file.parent}"
        self.name = f"qupath:{self._file}"
        self._state: FileState | None = None
        self._entries: dict[Reference, list[Entry]] = {}
        self._spellings: dict[Reference, Reference] = {}
        self._has_scripts = False

    def revision(self) -> FileState | None:
        """Return the state of the project file, after reading it again if it has changed."""
        state = file_state(self._file)
        if state is None or state != self._state:
            entries = defaultdict(list)
            for entry in read_project(self._settings).entries:
                if entry.reference is not None:
                    entries[one_spelling(entry.reference)].append(entry)
            self._state, self._entries = state, dict(entries)
        return state

    def place_of(self, reference: Reference) -> str:
        """Return the id, address and size of each entry that shows the slide. Its side files depend on these."""
        return " ".join(f"{one.entry_id}/{one.uri}/{one.size}" for one in self._entries_of(reference))

    def holds(self, reference: Reference) -> None:
        """Return None. A side file costs nothing to write again, and so is never a reason not to grade."""

    def publish(self, result: Result, folder: Path, verdicts: object = ()) -> None:
        """Call `deliver` for the daemon. The files in `folder` go unused, since each entry has its own coordinates."""
        self.deliver(result)

    def deliver(self, result: Result) -> list[Delivery]:
        """Write a side file for each entry that shows this slide, and the scripts that import it."""
        self.revision()
        deliveries = []
        with writing_to(self._description):
            for entry in self._entries_of(result.reference):
                if not self._has_scripts:
                    self._prepare()
                content, refusal = _side_file(result, entry)
                write_if_changed(side_file_of(self._file, entry), content)
                deliveries.append(Delivery(entry, refusal))
        return deliveries

    def retract(self, reference: Reference) -> bool:
        """Remove the slide's side files, and return whether it had any.

        The objects that QuPath has already imported go when the script next shows that image's results.
        """
        self.revision()
        was_there = False
        with writing_to(self._description):
            for entry in self._entries_of(reference):
                file = side_file_of(self._file, entry)
                with suppress(FileNotFoundError, ValueError, KeyError):
                    if json.loads(file.read_bytes())["yaaggs"]["slide"] == str(reference):
                        file.unlink()
                        was_there = True
        return was_there

    def _prepare(self) -> None:
        for folder in (OUR_FOLDER, f"{OUR_FOLDER}/lib", "scripts"):
            clear_drafts(self._file.parent / folder)
        install_scripts(self._file.parent)
        self._has_scripts = True

    def _entries_of(self, reference: Reference) -> list[Entry]:
        if self._state is None:
            self.revision()
        if reference not in self._spellings:  # remembered, since following links on a share is slow
            self._spellings[reference] = one_spelling(reference)
        return self._entries.get(self._spellings[reference], [])


def side_file_of(project_file: Path, entry: Entry) -> Path:
    return project_file.parent / OUR_FOLDER / f"{entry.entry_id}.geojson"


def verdicts_folder_of(project_file: Path) -> Path:
    return project_file.parent / OUR_FOLDER / VERDICTS


def one_spelling(reference: Reference) -> Reference:
    """Return one form for all spellings of a slide: through links, with macOS's accents, or a host in capitals."""
    if isinstance(reference, OmeroImage):
        return replace(reference, server=reference.server.lower())
    return Path(unicodedata.normalize("NFC", os.path.realpath(reference)))


def _side_file(result: Result, entry: Entry) -> tuple[bytes, str | None]:
    """Return the content of an entry's side file, and the reason if the slide's grade cannot be shown there."""
    # The script checks this, since the entry's id may since have passed to another image.
    owner = {"entry_uri": entry.uri}
    if result.status != "graded" or result.frame is None:
        return detections_geojson(result, None, owner), None
    try:
        placement = _place(result.frame, entry)
    except _FrameMismatchError as error:
        refusal: dict[str, object] = {
            "status": "not_placed",
            "message": str(error),
            "needs_review": "",
            "figures": "",
            "finding": None,
        }
        refusal["metadata"] = {f"{PREFIX} result": "Cannot be shown", f"{PREFIX} notice": result.notice}
        return detections_geojson(result, None, owner | refusal), str(error)
    size = {"width_px": placement.size.width_px, "height_px": placement.size.height_px}
    return detections_geojson(result, placement.shift_px, {**owner, **size}), None


class _FrameMismatchError(YaaggsError):
    """Our outlines would not fall on the tissue in this entry."""


@dataclass(frozen=True)
class _Placement:
    shift_px: tuple[int, int]  # to add to the frame's coordinates
    size: Level  # of the image in QuPath


def _place(frame: Frame, entry: Entry) -> _Placement:
    """Return where the frame lies in the entry's image. Raises `_FrameMismatchError` if we cannot be sure."""
    for wrapper in entry.wrappers:
        if wrapper not in _HARMLESS_WRAPPERS:
            raise _FrameMismatchError(
                f"This entry shows the slide transformed ({wrapper}). Add the slide to the project again as it is."
            )
    graded = Level(frame.width_px, frame.height_px)
    canvas = Level(frame.canvas_width_px, frame.canvas_height_px)
    # Cores on one slide can be series of equal size. Only a frame with bounds of its own is told apart by its size.
    if graded == canvas and (series := re.search(r"--series[ =]([1-9]\d*)", " ".join(entry.args))):
        raise _FrameMismatchError(
            f"This entry shows series {series[1]} of the file, which may not be the one that was graded. "
            "Add the slide to the project again with OpenSlide, or as its first series."
        )
    cropped = _starts_at_bounds(entry)
    if entry.size is None and graded != canvas and not cropped:
        raise _FrameMismatchError("The project does not record this image's size. Open and save it once in QuPath.")
    shown = entry.size or graded
    if shown == graded:
        return _Placement((0, 0), shown)
    if shown != canvas:
        raise _FrameMismatchError(
            f"This entry is {shown.width_px} x {shown.height_px} pixels, but the scan that was graded is "
            f"{graded.width_px} x {graded.height_px}. Add the slide to the project again."
        )
    # When the bounds span the canvas in one direction, QuPath keeps the canvas's size but still starts at the bounds.
    if cropped and (graded.width_px == canvas.width_px or graded.height_px == canvas.height_px):
        return _Placement((0, 0), shown)
    return _Placement((frame.offset_x_px, frame.offset_y_px), shown)


def _starts_at_bounds(entry: Entry) -> bool:
    """Return whether QuPath crops this entry to the scanned area, so that its origin is that area's corner."""
    return (
        entry.reader == "OpenslideServerBuilder"
        and "--no-crop" not in entry.args
        and entry.uri.lower().endswith(_FORMATS_WITH_BOUNDS)
    )
