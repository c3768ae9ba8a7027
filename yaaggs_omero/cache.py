"""The cache, which is private to the user.

An entry's name is a digest of all that its content depends on, so an entry is never stale. Its modification time says
when it was last used.
"""

import fcntl
import hashlib
import mmap
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.storage import write_whole

KEPT_DAYS = 30
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_folder(kind: str) -> Path:
    root = Path(os.environ.get("YAAGGS_CACHE") or platformdirs.user_cache_path("yaaggs-omero"))
    folder = root / kind
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def entry_of_slide(kind: str, reference: str, name: str) -> Path:
    """Return the path of an entry made from a slide. It starts with a digest of the reference, for `forget` to find."""
    return used(cache_folder(kind) / f"{digest(reference)}-{name}")


def remove_entries_of(references: Iterable[str]) -> None:
    """Remove these slides' cached patches and features.

    All the entries of the first release go too: their names do not say which slide they hold, and nothing reads them.
    """
    prefixes = set(map(digest, references))
    for kind in ("patches", "features"):
        for name in os.listdir(folder := cache_folder(kind)):  # noqa: PTH208 - a `Path` for each would take far longer
            if name.partition("-")[0] in prefixes or "-" not in name:
                (shutil.rmtree if (folder / name).is_dir() else os.remove)(folder / name)


def used(entry: Path) -> Path:
    """Return the entry, after marking it as used now if it exists."""
    with suppress(OSError):
        os.utime(entry)
    return entry


def write_checked(entry: Path, *pieces: bytes | memoryview) -> None:
    """Store an entry behind its checksum, or raise an error that names the cache."""
    checksum = hashlib.sha256()
    for piece in pieces:
        checksum.update(piece)
    try:
        write_whole({entry: [checksum.digest(), *pieces]})
    except OSError as error:
        raise OSError(
            error.errno,
            f"The cache cannot be written: {error.strerror}. Make room there, or set YAAGGS_CACHE to another folder",
            str(entry.parent.parent),
        ) from error


def read_checked(entry: Path) -> bytes | None:
    """Return what `write_checked` stored, or None if the entry is missing or damaged, and so must be made again."""
    try:
        with used(entry).open("rb") as file:
            checksum, content = file.read(_CHECKSUM_BYTES), file.read()
    except OSError:
        return None
    return content if hashlib.sha256(content).digest() == checksum else None


def mapped_checked(entry: Path) -> memoryview | None:
    """Do as `read_checked` does, but map the file, so that all the processes of a machine share one copy of it."""
    try:
        with used(entry).open("rb") as file:
            whole = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    except (OSError, ValueError):
        return None
    return (
        whole[_CHECKSUM_BYTES:] if hashlib.sha256(whole[_CHECKSUM_BYTES:]).digest() == whole[:_CHECKSUM_BYTES] else None
    )


def require_room(needed_bytes: float, purpose: str) -> None:
    folder = cache_folder("features").parent
    if (free := shutil.disk_usage(folder).free) < needed_bytes:
        raise YaaggsError(
            f"The cache in {folder} needs about {needed_bytes / 1e6:,.0f} MB more for {purpose}, but its disk has "
            f"only {free / 1e6:,.0f} MB free. Make room there, or set YAAGGS_CACHE to a folder on a larger disk."
        )


def prune(*kinds: str) -> None:
    """Remove the entries of these kinds that were last used more than `KEPT_DAYS` ago."""
    for entry in (entry for kind in kinds for entry in cache_folder(kind).iterdir()):
        with suppress(OSError):  # another process has removed it
            if time.time() - entry.stat().st_mtime > KEPT_DAYS * 86_400:
                (shutil.rmtree if entry.is_dir() else os.remove)(entry)


@contextmanager
def held_for_training() -> Iterator[None]:
    """Keep the entries that training uses from being pruned during the block. The last training to end prunes them."""
    with (cache_folder("locks") / "training").open("a+") as lock:
        with suppress(OSError):  # a file system without locks, which is then never pruned
            fcntl.flock(lock, fcntl.LOCK_SH)
        yield
        with suppress(OSError):  # another training is running
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            prune("patches", "features", "checkpoints")
