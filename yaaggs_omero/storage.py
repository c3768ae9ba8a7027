"""Write files so that each is whole or absent, notice when they change, and read those that carry a format number."""

import json
import os
import secrets
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from yaaggs_omero.errors import DamagedError, UnavailableError, YaaggsError

Stored = TypeVar("Stored", bound=BaseModel)
FileState = tuple[int, int, int]

_COARSEST_FILE_TIME_NS = 2 * 10**9


def write_whole(contents: Mapping[Path, bytes | Iterable[bytes | memoryview]]) -> None:
    """Write files under temporary names and, once all are on disk, rename them in the given order.

    A large file may be given in pieces.
    """
    drafts = {path: path.with_name(f".yaaggs-{secrets.token_hex(8)}.tmp") for path in contents}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                file.writelines([content] if isinstance(content := contents[path], bytes) else content)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            with suppress(OSError):  # which would hide why the writing failed
                draft.unlink()


@contextmanager
def writing_to(place: str) -> Iterator[None]:
    """Turn an `OSError` in the block into an `UnavailableError` that names the place."""
    try:
        yield
    except OSError as error:
        raise UnavailableError(
            f"{place} cannot be written to: {error.strerror}. Check its permissions and free space."
        ) from error


def clear_drafts(folder: Path) -> None:
    """Remove the temporary files that a killed `write_whole` left. No other process may be writing to the folder."""
    for draft in folder.glob(".yaaggs-*.tmp"):
        draft.unlink(missing_ok=True)


def write_if_changed(path: Path, content: bytes) -> None:
    """Write a file whole, unless it already holds exactly this."""
    if not path.is_file() or path.read_bytes() != content:
        write_whole({path: content})


def file_state(path: Path) -> FileState | None:
    """Return a value that changes whenever the file does, without reading it, or None if the file cannot be reached."""
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_ino, stat.st_mtime_ns, stat.st_size


def stamp_of(path: Path | str) -> str | None:
    """Return a file's stamp, or None if it cannot be reached.

    A stamp is the file's size and modification time, which are the same on every machine and after a restart.
    """
    try:
        stat = os.stat(path)  # noqa: PTH116 - this runs for every slide, where making a `Path` would double its cost
    except OSError:
        return None
    return f"{stat.st_size}:{stat.st_mtime_ns}"


def settled_stamp_of(path: Path | str) -> str | None:
    """Return a file's stamp, or None if it changed so recently that another change could get the same time."""
    stamp = stamp_of(path)
    return stamp if stamp and abs(time.time_ns() - int(stamp.partition(":")[2])) > _COARSEST_FILE_TIME_NS else None


def require_known_format(name: str, found: int, newest: int) -> None:
    if found > newest:
        raise YaaggsError(
            f"{name} has format {found}, but this version reads up to format {newest}. Upgrade yaaggs-omero."
        )


def read_versioned(path: Path, kind: type[Stored]) -> Stored:
    """Read a JSON file whose `format` is no newer than the default of that field in `kind`."""
    newest = kind.model_fields["format"].default
    try:
        stored = json.loads(path.read_bytes())
        require_known_format(path.name, stored["format"], newest)
        return kind.model_validate(stored)
    except OSError as error:
        raise UnavailableError(f"{path.name} cannot be read: {error.strerror}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        raise DamagedError(f"{path.name} is damaged: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise DamagedError(f"{path.name} is damaged: it is not JSON with a format number.") from error
