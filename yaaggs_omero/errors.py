"""The failures that we expect. Each message names the cause and the cure, and is shown without a traceback."""

import os
import traceback
from enum import StrEnum
from pathlib import Path


class YaaggsError(Exception):
    """Something that the user can mend."""


class UsageError(YaaggsError):
    """A command was given the wrong arguments."""


class UnavailableError(YaaggsError):
    """A server or share does not answer, or is not ready. The same call may work later."""


class OurFaultError(UnavailableError):
    """This program, its installation or its machine failed. That says nothing about the slide, so it gets no result."""

    @classmethod
    def because(cls, cause: str, cure: str = "Check the installation, and report this if it lasts.") -> "OurFaultError":
        return cls(f"The fault is in yaaggs-omero or on its machine, not in the slide ({cause}). {cure}")

    @classmethod
    def of(cls, error: BaseException) -> "OurFaultError":
        """Describe an unexpected exception without its text, which may name the slide."""
        if isinstance(error, MemoryError):
            return cls.because("memory ran out", "Give it more memory, or use fewer workers.")
        if isinstance(error, OSError) and error.errno:
            return cls.because(f"{os.strerror(error.errno)}: {kind_and_place(error)}")
        if isinstance(error, ImportError) and error.name:
            return cls.because(f"{error.name} cannot be imported", "Install yaaggs-omero again.")
        return cls.because(kind_and_place(error))


class DamagedError(YaaggsError):
    """A stored file is there, but does not hold what it should."""


class Reason(StrEnum):
    """Why a slide has no grade. The values are stored in results, so they never change."""

    UNREADABLE = "unreadable"
    UNSUPPORTED_FORMAT = "unsupported_format"
    NO_PIXEL_SIZE = "no_pixel_size"
    IMPLAUSIBLE_PIXEL_SIZE = "implausible_pixel_size"
    TOO_LARGE = "too_large"
    NOT_BRIGHTFIELD = "not_brightfield"
    WRONG_COLOURS = "wrong_colours"
    NO_TISSUE = "no_tissue"
    TOO_LITTLE_TISSUE = "too_little_tissue"
    NOT_H_AND_E = "not_h_and_e"
    BLURRED = "blurred"
    UNAVAILABLE = "unavailable"
    NO_PERMISSION = "no_permission"
    IMPORT_FAILED = "import_failed"
    CRASHED = "crashed"
    TIMED_OUT = "timed_out"


class NotGradableError(YaaggsError):
    """This slide cannot be graded as it is. The message never holds its name, so that it can be logged."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)  # both, so that it survives pickling
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


def kind_and_place(error: BaseException) -> str:
    """Return an exception's type, file and line. Its text is left out, because that may name the slide."""
    places = traceback.extract_tb(error.__traceback__)[-1:]
    return type(error).__name__ + "".join(f" at {Path(place.filename).name}:{place.lineno}" for place in places)
