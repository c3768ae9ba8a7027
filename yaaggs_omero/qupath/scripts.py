"""Copying our Groovy scripts into a project."""

import hashlib
from pathlib import Path

from yaaggs_omero.storage import write_if_changed

_IN_WHEEL = Path(__file__).with_name("groovy")
_IN_CHECKOUT = Path(__file__).parents[2] / "qupath_scripts"
_SEAL = b"// yaaggs-omero updates this file only while it matches the checksum "


def install_scripts(project_folder: Path) -> None:
    """Add our scripts, or bring them up to date. One that a person has edited is theirs, and stays."""
    for script in (_IN_WHEEL if _IN_WHEEL.is_dir() else _IN_CHECKOUT).glob("*.groovy"):
        copy = project_folder / "scripts" / script.name
        if not copy.exists() or _is_unedited(copy.read_bytes()):
            write_if_changed(copy, sealed(script.read_bytes()))


def sealed(script: bytes) -> bytes:
    """The script with a last line by which any later version knows that nobody has edited it."""
    return script + _SEAL + hashlib.sha256(script).hexdigest()[:16].encode() + b"\n"


def _is_unedited(copy: bytes) -> bool:
    return copy == sealed(copy.rpartition(_SEAL)[0])
