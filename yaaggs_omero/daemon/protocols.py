"""What the daemon needs of the places that scans come from and results go to.

Any of these calls may raise `UnavailableError`, and is then made again at a later poll.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from yaaggs_omero.results import Result
from yaaggs_omero.slides.references import Reference, Scan


class Source(Protocol):
    @property
    def name(self) -> str: ...

    def scans(self) -> Iterable[Scan]:
        """Everything in scope, ready or not. It is asked at every poll, so it must be cheap."""

    def is_ready(self, scan: Scan) -> bool:
        """Whether this version of the scan is there, and its copy or import is over."""


class Destination(Protocol):
    @property
    def name(self) -> str:
        """The ledger remembers by this name what was published here."""

    def accepts(self, reference: Reference) -> bool:
        """Whether the slide's result belongs here. It must be cheap, and may turn true later."""

    def publish(self, result: Result, folder: Path) -> None:
        """Publish a result, whose files lie in `folder`. Publishing it twice leaves one copy."""
