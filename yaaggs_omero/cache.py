"""The cache, which is private to the user.

An entry is named by a digest of all that went into it, so it is never stale: a change leads to another name.
"""

import functools
import hashlib
import os
from pathlib import Path

import platformdirs


def cache_folder(kind: str) -> Path:
    root = Path(os.environ.get("YAAGGS_CACHE") or platformdirs.user_cache_path("yaaggs-omero"))
    folder = root / kind
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


@functools.cache
def code_of(package: str) -> str:
    """A digest of one of our packages. The code that makes an entry goes into it too, and an upgrade may change it."""
    return digest(*(file.read_bytes() for file in sorted((Path(__file__).parent / package).glob("*.py"))))
