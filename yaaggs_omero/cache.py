"""The cache, which is private to the user.

An entry is named by a digest of all that went into it, so it is never stale: a change leads to another name.
"""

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
