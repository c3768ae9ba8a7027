"""Progress of long work: a bar on a terminal, and plain lines in a log."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

import rich.progress
from rich.console import Console

LOG_EVERY_S = 30

Item = TypeVar("Item")
log = logging.getLogger(__name__)


def track(items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    """Yield `items`, showing how many of `total` are done and how long the rest will take."""
    if sys.stderr.isatty() and log.isEnabledFor(logging.INFO):
        yield from rich.progress.track(items, description, total, console=Console(stderr=True), transient=True)
        return
    started = logged = time.monotonic()
    for done, item in enumerate(items, start=1):
        yield item
        now = time.monotonic()
        if now - logged >= LOG_EVERY_S:
            left = timedelta(seconds=round((now - started) / done * (total - done)))
            log.info("%s: %d of %d, %s left", description, done, total, left)
            logged = now
