"""The daemon's memory: which version of each slide was graded, and where its result has been published."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.results import Result
from yaaggs_omero.slides.references import Scan, parse_reference

FORMAT = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE slides (
    number INTEGER PRIMARY KEY AUTOINCREMENT,  -- stands for the slide in the log, so it is never used twice
    reference TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    status TEXT,  -- that of this version's result; null until there is one
    reason TEXT,
    model TEXT,
    given_mpp REAL,
    finished TEXT
);
CREATE TABLE publications (
    slide INTEGER NOT NULL REFERENCES slides,
    destination TEXT NOT NULL,
    published TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    PRIMARY KEY (slide, destination)
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@dataclass(frozen=True)
class Entry:
    """One slide. `has_result` means that the result of `scan.version` is in the results folder, graded or not."""

    number: int
    scan: Scan
    has_result: bool
    reason: str | None
    given_mpp: float | None


class Ledger:
    """Every change is one transaction, and nothing is written unless something changes."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def find(self, scan: Scan) -> Entry | None:
        """The slide's entry, which may be of another version."""
        return next(iter(self._select("reference = ?", str(scan.reference))), None)

    def enter(self, scan: Scan) -> Entry:
        """Note that this version is about to be graded. Whatever result the slide had is no longer published."""
        entry = self.find(scan)
        if entry is None or entry.has_result or entry.scan != scan:
            with self._database:
                self._database.execute(
                    "INSERT INTO slides (reference, name, version) VALUES (?, ?, ?) ON CONFLICT (reference) "
                    "DO UPDATE SET name = excluded.name, version = excluded.version, status = NULL, reason = NULL",
                    (str(scan.reference), scan.name, scan.version),
                )
        return self._select("reference = ?", str(scan.reference))[0]

    def record_result(self, entry: Entry, result: Result, given_mpp: float | None) -> None:
        with self._database:
            self._database.execute("DELETE FROM publications WHERE slide = ?", (entry.number,))
            self._database.execute(
                "UPDATE slides SET status = ?, reason = ?, model = ?, given_mpp = ?, finished = ? WHERE number = ?",
                (result.status, result.reason, result.model, given_mpp, result.created.isoformat(), entry.number),
            )

    def unpublished(self, destination: str) -> list[Entry]:
        return self._select(
            "status IS NOT NULL AND NOT EXISTS (SELECT 1 FROM publications WHERE slide = number AND destination = ?)",
            destination,
        )

    def record_publication(self, entries: Iterable[Entry], destination: str) -> None:
        with self._database:
            self._database.executemany(
                "INSERT INTO publications (slide, destination) VALUES (?, ?)",
                [(entry.number, destination) for entry in entries],
            )

    def _select(self, condition: str, value: str) -> list[Entry]:
        rows = self._database.execute(
            "SELECT number, reference, name, version, status, reason, given_mpp FROM slides "
            f"WHERE {condition} ORDER BY number",
            (value,),
        )
        return [
            Entry(number, Scan(parse_reference(reference), name, version), status is not None, reason, given_mpp)
            for number, reference, name, version, status, reason, given_mpp in rows
        ]


@contextmanager
def open_ledger(path: Path) -> Iterator[Ledger]:
    """Open or create the ledger, for one daemon alone."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _explained(path), _only_daemon(path), closing(_connect_privately(path)) as database:
        yield _ledger_in(database, path)


@contextmanager
def copy_of_ledger(path: Path) -> Iterator[Ledger]:
    """The ledger as it is now, in memory. It writes nothing, and works beside a running daemon."""
    with _explained(path), ExitStack() as stack:
        copy = stack.enter_context(closing(sqlite3.connect(":memory:")))
        if path.exists():
            stack.enter_context(closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True))).backup(copy)
        yield _ledger_in(copy, path)


def _ledger_in(database: sqlite3.Connection, path: Path) -> Ledger:
    (found,) = database.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        raise YaaggsError(
            f"The ledger {path} has format {found}, but this version reads up to format {FORMAT}. Upgrade yaaggs-omero."
        )
    if found == 0:
        if database.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise YaaggsError(f"{path} is another program's database. Choose another file for the ledger.")
        database.executescript(_SCHEMA)
    return Ledger(database)


def _connect_privately(path: Path) -> sqlite3.Connection:
    if not path.exists():
        path.touch(mode=0o600)  # it holds slide names; SQLite gives its journal the same mode
    return sqlite3.connect(path, timeout=30)


@contextmanager
def _only_daemon(path: Path) -> Iterator[None]:
    """Hold a transaction on an empty database beside the ledger.

    That lock ends with the process, even a killed one, and lets others read the ledger. Unlike a lock file's,
    taking it writes nothing, so a run with nothing to do leaves the results folder untouched.
    """
    ledger = path.resolve()
    with closing(_connect_privately(ledger.with_name(f".{ledger.name}.lock"))) as lock:
        try:
            lock.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise YaaggsError(f"Another daemon is using the ledger {path}. Stop that one first.") from error
            raise
        yield


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise YaaggsError(f"The ledger {path} cannot be used: {error}.") from error
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        raise YaaggsError(
            f"The ledger {path} is damaged: {error}. Restore it from a backup, or remove it to grade everything again."
        ) from error
