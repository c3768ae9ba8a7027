"""A slide, as the listings of a results folder know it."""

from collections.abc import Sequence
from dataclasses import dataclass

from yaaggs_omero.results import Result
from yaaggs_omero.slides.references import Scan
from yaaggs_omero.verdicts import Verdict


@dataclass(frozen=True, slots=True)
class Listed:
    folder: str  # from its section
    result: Result | None  # without its shapes; None if it cannot be read, since leaving it out would hide the slide
    spots: tuple[float, ...] = ()  # the cancer probability of each close-up
    verdicts: Sequence[Verdict] = ()
    problem: str = ""

    @property
    def name(self) -> str:
        return self.result.name if self.result else self.folder.rpartition("/")[2]


@dataclass(frozen=True, slots=True)
class Pending:
    """Received, but without a result."""

    scan: Scan
    case_id: str | None
    why: str
    had_result: bool = False
    verdicts: Sequence[Verdict] = ()
