"""Waiting for what another process does."""

import time

import psutil


def eventually(condition):
    """The first true value of `condition`. The limit is only there so that a failing test ends."""
    give_up = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.05)
    return value


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
