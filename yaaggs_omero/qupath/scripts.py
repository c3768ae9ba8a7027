"""Copying our Groovy scripts into a project."""

import hashlib
from pathlib import Path

from yaaggs_omero.storage import write_if_changed

OUR_FOLDER = "yaaggs"  # in a project: side files, verdicts, and the scripts' library

_SEAL = b"// yaaggs-omero updates this file only while it matches the checksum "


def packaged_scripts() -> Path:
    in_wheel = Path(__file__).with_name("groovy")
    return in_wheel if in_wheel.is_dir() else Path(__file__).parents[2] / "qupath_scripts"


def install_scripts(project_folder: Path) -> None:
    """Add our scripts, or bring them up to date. One that a person has edited is theirs, and stays."""
    places = {"lib/*.groovy": project_folder / OUR_FOLDER / "lib", "*.groovy": project_folder / "scripts"}
    for pattern, folder in places.items():
        for script in packaged_scripts().glob(pattern):
            copy = folder / script.name
            if not copy.exists() or _is_unedited(copy.read_bytes()):
                write_if_changed(copy, sealed(script.read_bytes()))


def sealed(script: bytes) -> bytes:
    """Return the script with a checksum as its last line, by which later versions know that nobody has edited it."""
    return script + _SEAL + hashlib.sha256(script).hexdigest()[:16].encode() + b"\n"


def _is_unedited(copy: bytes) -> bool:
    return copy == sealed(copy.rpartition(_SEAL)[0])
