"""The results folder: a folder for each slide, in a section for each OMERO group.

A folder has none of OMERO's permissions. So each group's results lie apart, and can be shared with that group alone.
"""

import hashlib
import json
import os
import re
import shutil
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Literal, get_args

from yaaggs_omero.errors import DamagedError
from yaaggs_omero.export.files import DETECTIONS, LISTINGS, PICTURES, RESULT, WORKLIST
from yaaggs_omero.export.geojson import detections_geojson
from yaaggs_omero.model.seen import SEEN_FILE
from yaaggs_omero.references import OmeroImage, Scan
from yaaggs_omero.results import Result, read_result
from yaaggs_omero.storage import clear_drafts, write_if_changed, write_whole, writing_to

Publish = Literal["always", "after_sign_out", "never"]  # the strictest is last

ROOM_FOR_A_RESULT_BYTES = 2 << 20

HIDDEN = "record/hidden/"  # the results that may not be shown yet, laid out as the others are

_BY_SLIDE = "by-slide"
_OUT_OF_DATE = b"<!doctype html><p>The worklist is withdrawn, since it is out of date. Please tell your administrator."
_FILES = (RESULT, DETECTIONS, *PICTURES)
_DIGEST_LENGTH = 12
_OUR_FOLDER = re.compile(rf".+-[0-9a-f]{{{_DIGEST_LENGTH}}}")
_GROUP_SECTION = re.compile(r"group-(\d+)")
_LONGEST_NAME_BYTES = 80  # leaves room within the 260 characters that Windows allows a path on a share


class ResultsFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.record = root / "record"  # the journal and the settings. Only the daemon's user can open it
        self.settings_file = self.record / "settings.json"
        self.behind_file = self.record / "out-of-date"  # it is there while news waits to be recorded

    def make_record_folder(self) -> None:
        self.root.mkdir(parents=True, exist_ok=True)
        self.record.mkdir(mode=0o700, exist_ok=True)  # it names the slides of every group

    def publish_setting(self) -> Publish | None:
        """Return when this folder's answers may be shown: "never" if that cannot be read, and None if nothing says."""
        try:
            publish = json.loads(self.settings_file.read_bytes())["rules"]["publish"]
        except (OSError, ValueError, LookupError, TypeError) as error:
            return None if isinstance(error, FileNotFoundError) else "never"
        if publish is None:  # the second release left it open, unless a configuration had said
            return "never" if any((self.root / HIDDEN).rglob(RESULT)) else "always"
        return publish if publish in get_args(Publish) else "never"

    def fall_behind(self) -> None:
        """Withdraw the listings, since news could not be recorded. An empty file says so, even on a full disk."""
        with suppress(OSError):
            for section in self.sections():
                for name in LISTINGS:
                    withdraw(section / name)
            self.behind_file.touch()

    def section_name(self, group_id: int | None) -> str:
        return "" if group_id is None else f"group-{group_id}"

    def section_of(self, scan: Scan) -> Path:
        return self.root / self.section_name(scan.group_id)

    def group_of(self, folder: Path) -> int | None:
        section = _GROUP_SECTION.fullmatch(self.relative(folder).removeprefix(HIDDEN).partition("/")[0])
        return int(section[1]) if section else None

    def sections(self, with_hidden: bool = False) -> list[Path]:
        groups = (folder for folder in sorted(self.root.glob("group-*")) if _GROUP_SECTION.fullmatch(folder.name))
        hidden = ResultsFolder(self.root / HIDDEN).sections() if with_hidden else []
        return [section for section in (self.root, *groups, *hidden) if (section / _BY_SLIDE).is_dir()]

    def relative(self, folder: Path) -> str:
        return folder.relative_to(self.root).as_posix()

    def folder_of(self, scan: Scan, is_hidden: bool = False) -> Path:
        """Return where this slide's files are, or will be."""
        top = self.root / HIDDEN if is_hidden else self.root
        return self._folder_in(top / self.section_name(scan.group_id), scan)

    def every_folder_of(self, scan: Scan) -> list[Path]:
        folders = (self._folder_in(section, scan) for section in self.sections(with_hidden=True))
        return list(filter(Path.exists, folders))

    def others_files(self, folder: Path) -> list[Path]:
        """Return the files in a slide's folder that are not ours."""
        ours = {folder / name for name in _FILES}
        return sorted(file for file in folder.rglob("[!.]*") if file.is_file() and file not in ours)

    def remember_manifest(self, manifest: Path) -> None:
        """Note where a manifest of this lab lies, so that `forget` finds it."""
        known = sorted({*self.remembered_manifests(), manifest.resolve()})
        write_if_changed(self.record / "manifests.txt", b"\n".join(map(os.fsencode, known)))

    def remember_model(self, model_id: str, folder: Path) -> None:
        """Keep the list of what a model learnt from, so that it outlasts the model's folder."""
        with self.reaching():
            if (folder / SEEN_FILE).exists():
                write_if_changed(self.record / "models" / model_id / SEEN_FILE, (folder / SEEN_FILE).read_bytes())

    def remembered_manifests(self) -> list[Path]:
        file = self.record / "manifests.txt"
        return [Path(os.fsdecode(line)) for line in file.read_bytes().splitlines()] if file.exists() else []

    def _folder_in(self, section: Path, scan: Scan) -> Path:
        reference, slides = scan.reference, section / _BY_SLIDE
        digest = hashlib.sha256(os.fsencode(str(reference))).hexdigest()[:_DIGEST_LENGTH]
        if not isinstance(reference, OmeroImage):
            return slides / f"{_safe_name(reference.stem)}-{digest}"
        # An image can be renamed, but its folder keeps the first name. A parent named by its id makes it quick to find.
        parent = slides / f"Image-{reference.image_id}"
        return min(parent.glob(f"*-{digest}"), default=parent / f"{_safe_name(scan.name)}-{digest}")

    def folders_other_than(self, known: Iterable[str], with_hidden: bool = False) -> list[Path]:
        """Return the slides' folders, except the `known` relative paths and copies that people have renamed."""
        found: list[Path] = []
        known = {*known}
        known |= {folder.rpartition("/")[0] for folder in known}
        for section in self.sections(with_hidden):
            top = self.relative(section / _BY_SLIDE)
            for name in os.listdir(section / _BY_SLIDE):  # noqa: PTH208 - a `Path` for each would take far longer
                if f"{top}/{name}" not in known:
                    folder = section / _BY_SLIDE / name
                    found += folder.iterdir() if re.fullmatch(r"Image-\d+", name) and folder.is_dir() else [folder]
        ours = (folder for folder in found if _OUR_FOLDER.fullmatch(folder.name))
        return sorted(ours, key=lambda folder: (folder.name.casefold(), folder))

    def folders(self) -> list[Path]:
        """Return the folder of every slide that has a result, by name."""
        return [folder for folder in self.folders_other_than([]) if (folder / RESULT).exists()]

    def results(self) -> Iterator[tuple[Result, Path]]:
        """Yield every result with its folder. Raises `YaaggsError` on reaching one that is damaged."""
        for folder in self.folders():
            yield read_result(folder / RESULT), folder

    def read(self, relative: str | None) -> tuple[Result, Path] | None:
        """Return the result in a slide's folder with that folder, or None if it is missing or damaged."""
        with suppress(DamagedError):
            if relative and (self.root / relative / RESULT).exists():
                return read_result(self.root / relative / RESULT), self.root / relative
        return None

    def pictures_in(self, folder: Path) -> dict[str, bytes]:
        return {name: (folder / name).read_bytes() for name in PICTURES if (folder / name).exists()}

    def write(self, result: Result, pictures: Mapping[str, bytes] | None = None, is_hidden: bool = False) -> Path:
        """Write a result in place of the slide's earlier one, and return its folder."""
        folder = self.folder_of(result.scan, is_hidden)
        files = {DETECTIONS: detections_geojson(result)} if result.status == "graded" else {}
        files |= {**(pictures or {}), RESULT: result.to_json()}  # last, so that whoever finds it also finds the others
        with self.reaching():
            if is_hidden:
                (self.root / HIDDEN).mkdir(mode=0o700, parents=True, exist_ok=True)
            clear_drafts(folder)
            for name in set(_FILES) - set(files):
                (folder / name).unlink(missing_ok=True)
            write_whole({folder / name: content for name, content in files.items()})
        return folder

    def require_room(self, scan: Scan) -> None:
        """Raise `UnavailableError` unless a result could be written now. A trial file tests quotas and rights."""
        trial = self.section_of(scan) / _BY_SLIDE / ".trial"
        with self.reaching():
            try:
                trial.parent.mkdir(parents=True, exist_ok=True)
                trial.write_bytes(os.urandom(ROOM_FOR_A_RESULT_BYTES))
            finally:
                trial.unlink(missing_ok=True)

    def amend(self, folder: Path, changes: Mapping[str, object]) -> None:
        """Change some fields of the result in a folder. Do nothing if that result is missing or damaged."""
        with suppress(DamagedError), self.reaching():
            if (file := folder / RESULT).exists():
                write_if_changed(file, read_result(file).model_copy(update=changes).to_json())

    def move(self, folder: Path, scan: Scan, is_hidden: bool) -> Path:
        """Move a slide's folder to another group or out of hiding, and return where it is now."""
        target = self.folder_of(scan, is_hidden)
        with self.reaching():
            if folder != target and folder.exists():
                if folder.is_relative_to(self.root / HIDDEN):
                    _copy_out(folder, target)
                elif target.exists():  # the image has been there before, and people's files have stayed
                    shutil.copytree(folder, target, dirs_exist_ok=True)
                    shutil.rmtree(folder)
                else:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    folder.rename(target)
                _remove_if_empty(folder)
        return target

    def remove(self, folder: Path) -> bool:
        """Remove our files, and return whether there was a result. Verdicts stay, and all else that people added."""
        with self.reaching():
            was_there = (folder / RESULT).exists()
            clear_drafts(folder)
            for name in _FILES:
                (folder / name).unlink(missing_ok=True)
        _remove_if_empty(folder)
        return was_there

    def reaching(self) -> AbstractContextManager[None]:
        return writing_to(f"The results folder {self.root}")


def withdraw(listing: Path) -> None:
    """Take away a listing that is out of date, which works even on a full disk. A worklist leaves a notice."""
    with suppress(OSError):
        listing.unlink()
        if listing.name == WORKLIST:
            listing.write_bytes(_OUT_OF_DATE)


def _copy_out(hidden: Path, target: Path) -> None:
    """Move files by copying them. Renamed ones would lack the group and permissions that `target` hands down."""
    files = sorted(filter(Path.is_file, hidden.rglob("*")), key=lambda file: file.name == RESULT)
    write_whole({target / file.relative_to(hidden): file.read_bytes() for file in files})
    (hidden / RESULT).unlink(missing_ok=True)  # first, so that what a crash leaves cannot pass for a whole result
    shutil.rmtree(hidden)


def _remove_if_empty(folder: Path) -> None:
    for each in (folder, *([folder.parent] if folder.parent.name != _BY_SLIDE else [])):
        with suppress(OSError):
            each.rmdir()


def _safe_name(name: str) -> str:
    """Return a name that is one short path segment on Linux, macOS and Windows, and needs no quoting in a shell."""
    plain = re.sub(r"[^\w+-]+", "_", unicodedata.normalize("NFC", name))
    return plain.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore").strip("_+-") or "slide"
