"""Results straight into a project that no QuPath has open, through paquo.

Java runs in a child process with a deadline, since a damaged file can hang it. The backups are made and restored here,
outside that process. The objects are swapped by the same Groovy code that pathologists run.
"""

import functools
import importlib.util
import multiprocessing
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from pebble import ProcessExpired, ProcessPool

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.qupath.project import Entry, read_project
from yaaggs_omero.qupath.scripts import OUR_FOLDER, packaged_scripts
from yaaggs_omero.qupath.settings import QuPathSettings

DEADLINE_S = 180


def import_into_closed(settings: QuPathSettings, entries: Sequence[Entry]) -> Iterator[tuple[Entry, str | None]]:
    """Import each entry's side file, then update the project list's metadata.

    Each entry is yielded with None, or with the reason why it was left as it was.
    """
    if not importlib.util.find_spec("paquo"):
        raise YaaggsError("--closed needs paquo. Install it with `pip install 'yaaggs-omero[qupath]'`.")
    file = settings.project_file
    pool = ProcessPool(1, context=multiprocessing.get_context("spawn"))
    try:
        _in_child(pool, _open, file)
        for entry in entries:
            data = file.parent / "data" / str(entry.entry_id)
            try:
                with _restoring(file, [data / name for name in ("data.qpdata", "data.qpdata.bkp", "summary.json")]):
                    _in_child(pool, _import, file, entry.entry_id)
                yield entry, None
            except YaaggsError as error:
                yield entry, str(error)
        before = _peoples_part(settings)
        with _restoring(file, [file, file.parent / "classifiers" / "classes.json"]):
            _in_child(pool, _update_list, file)
            if _peoples_part(settings) != before:
                raise YaaggsError(
                    "The project's list did not read back as it was, so its metadata were left out. If the project "
                    "has moved, open it once in QuPath."
                )
    finally:
        pool.stop()
        pool.join()


def _peoples_part(settings: QuPathSettings) -> list[Entry]:
    """Return the project's entries without what our saving may change: our metadata, the size and the address."""
    return [
        replace(one, uri="", size=None, metadata={k: v for k, v in one.metadata.items() if not k.startswith("YAAGGS")})
        for one in read_project(settings).entries
    ]


@contextmanager
def _restoring(project_file: Path, files: Sequence[Path]) -> Iterator[None]:
    """Back up the files, and restore them if the block fails.

    If the process is killed meanwhile, the copies stay in the project for a person to find.
    """
    backup = Path(tempfile.mkdtemp(prefix="backup-", dir=project_file.parent / OUR_FOLDER))
    copies = {file: shutil.copy2(file, backup) if file.exists() else None for file in files}
    try:
        yield
    except BaseException:
        for file, copy in copies.items():
            if copy:
                Path(copy).replace(file)
            else:
                file.unlink(missing_ok=True)
        shutil.rmtree(backup)
        raise
    shutil.rmtree(backup)


def _in_child(pool: ProcessPool, work: Callable[..., None], *arguments: Any) -> None:
    future = pool.schedule(_explained, [work, *arguments], timeout=DEADLINE_S)
    try:
        future.result()
    except TimeoutError:
        raise YaaggsError(f"QuPath took more than {DEADLINE_S} s. Its data may be damaged.") from None
    except ProcessExpired:
        raise YaaggsError("QuPath crashed.") from None
    except KeyboardInterrupt:
        pool.stop()  # before anything is restored, or the child might write after that
        pool.join()
        raise


# The rest runs in the child.


def _explained(work: Callable[..., None], *arguments: Any) -> None:
    try:
        work(*arguments)
    except YaaggsError:
        raise
    except Exception as error:  # Java's exceptions cannot leave this process
        raise YaaggsError(str(error).removeprefix("java.io.IOException: ")) from None


@functools.cache
def _project_and_scripts(file: Path) -> tuple[Any, Any]:
    os.environ.pop("DISPLAY", None)  # we open no window, and Java cannot read a slide if the screen named here is gone
    try:
        from paquo.jpype_backend import JClass
        from paquo.projects import QuPathProject
    except (ValueError, FileNotFoundError):
        raise YaaggsError("--closed needs QuPath 0.5 to 0.7. Set PAQUO_QUPATH_DIR to its folder.") from None
    loader = JClass("groovy.lang.GroovyClassLoader")()
    loader.addURL(JClass("java.io.File")(str(packaged_scripts() / "lib")).toURI().toURL())
    return QuPathProject(file, mode="r+"), lambda name: JClass(loader.loadClass(name))


def _open(file: Path) -> None:
    _project_and_scripts(file)


def _import(file: Path, entry_id: int) -> None:
    project, script = _project_and_scripts(file)
    entry = next(one for one in project.java_object.getImageList() if one.getID() == str(entry_id))
    if problem := script("YaaggsStorage").importAndSave(project.java_object, entry):
        raise YaaggsError(str(problem))


def _update_list(file: Path) -> None:
    project, script = _project_and_scripts(file)
    if script("YaaggsList").updateAll(project.java_object):
        project.save(images=False)
