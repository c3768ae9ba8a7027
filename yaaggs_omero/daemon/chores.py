"""Work that the daemon does on a schedule, between slides."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from yaaggs_omero.daemon.faults import Faults
from yaaggs_omero.errors import YaaggsError


@dataclass
class Chore:
    """A job that is due at the start, and then `every_s` after each try, even a failed one: a person must mend that."""

    name: str
    work: Callable[[], None]
    every_s: float
    _tried: float = -math.inf

    def do_if_due(self, faults: Faults) -> None:
        if time.monotonic() - self._tried >= self.every_s:
            self._tried = time.monotonic()
            with faults.watching(self.name, YaaggsError):
                self.work()
