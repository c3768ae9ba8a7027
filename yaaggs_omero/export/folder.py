"""The results folder: a folder for each slide, and one table of them all."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from yaaggs_omero.errors import UnavailableError, YaaggsError
from yaaggs_omero.export.geojson import detections_geojson
from yaaggs_omero.export.table import COLUMNS, Row, damaged_row, result_row
from yaaggs_omero.results import Result, read_result
from yaaggs_omero.slides.references import OmeroImage, Scan
from yaaggs_omero.spreadsheet import csv_bytes
from yaaggs_omero.storage import FileState, file_state, write_if_changed, write_whole

RESULT = "result.json"
DETECTIONS = "detections.geojson"
OVERVIEW = "overview.png"
TABLE = "results.csv"

_DIGEST_LENGTH = 12
_OUR_FOLDER = re.compile(rf".+-[0-9a-f]{{{_DIGEST_LENGTH}}}")
_LONGEST_NAME_BYTES = 80  # leaves room within the 260 characters that Windows allows a path on a share


class ResultsFolder:
    """Keep one for as long as the process lives: it remembers the table's rows."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._slides = root / "by-slide"
        self._rows: dict[Path, tuple[FileState | None, Row]] = {}

    def folder_of(self, scan: Scan) -> Path:
        """Where this slide's files are, or will be."""
        reference = scan.reference
        digest = hashlib.sha256(os.fsencode(str(reference))).hexdigest()[:_DIGEST_LENGTH]
        if not isinstance(reference, OmeroImage):
            return self._slides / f"{_safe_name(reference.stem)}-{digest}"
        # An image can be renamed. In a parent of its own, the folder with its first name is found at a glance.
        parent = self._slides / f"Image-{reference.image_id}"
        return min(parent.glob(f"*-{digest}"), default=parent / f"{_safe_name(scan.name)}-{digest}")

    def write(self, result: Result, overview: bytes | None) -> Path:
        """Store a result in place of the slide's earlier one, and return its folder."""
        folder = self.folder_of(Scan(result.reference, result.name))
        files = {
            folder / DETECTIONS: detections_geojson(result) if result.status == "graded" else None,
            folder / OVERVIEW: overview,
            folder / RESULT: result.to_json(),  # last, so that whoever finds it also finds the others
        }
        try:
            for path, content in files.items():
                if content is None:
                    path.unlink(missing_ok=True)
            write_whole({path: content for path, content in files.items() if content is not None})
        except OSError as error:
            raise self._unwritable(error) from error
        return folder

    def folders(self) -> list[Path]:
        """The folder of every slide that has a result, by name. Copies that people made and renamed do not count."""
        found = (*self._slides.glob(f"*/{RESULT}"), *self._slides.glob(f"Image-*/*/{RESULT}"))
        ours = (path.parent for path in found if _OUR_FOLDER.fullmatch(path.parent.name))
        return sorted(ours, key=lambda folder: (folder.name.casefold(), folder))

    def results(self) -> Iterator[tuple[Result, Path]]:
        """Every result with its folder. Raises `YaaggsError` on reaching one that is damaged."""
        for folder in self.folders():
            yield read_result(folder / RESULT), folder

    def write_table(self) -> None:
        """Bring `results.csv` up to date, reading only the results that changed since the last call."""
        self._rows = {folder: self._row_of(folder) for folder in self.folders()}
        try:
            write_if_changed(self.root / TABLE, csv_bytes(COLUMNS, (row for _, row in self._rows.values())))
        except OSError as error:
            raise self._unwritable(error) from error

    def _row_of(self, folder: Path) -> tuple[FileState | None, Row]:
        state = file_state(folder / RESULT)
        known = self._rows.get(folder)
        if known and state and known[0] == state:
            return known
        place = folder.relative_to(self.root).as_posix()
        try:
            return state, result_row(read_result(folder / RESULT), place)
        except YaaggsError as error:
            return None, damaged_row(place, str(error))  # no state, since a share's hiccup must not be remembered

    def _unwritable(self, error: OSError) -> UnavailableError:
        return UnavailableError(
            f"The results folder {self.root} cannot be written: {error.strerror}. Check its permissions and free space."
        )


def _safe_name(name: str) -> str:
    """A name that is one short path segment on Linux, macOS and Windows, and needs no quoting in a shell."""
    plain = re.sub(r"[^\w+-]+", "_", unicodedata.normalize("NFC", name))
    return plain.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore").strip("_+-") or "slide"
