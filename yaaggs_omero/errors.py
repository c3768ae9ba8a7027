"""The failures that we expect. Each message names the cause and the cure, and is shown without a traceback."""

from enum import StrEnum


class YaaggsError(Exception):
    """Something that the user can mend."""


class UnavailableError(YaaggsError):
    """A server or share does not answer, or is not ready. The same call may work later."""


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
    NO_TISSUE = "no_tissue"
    TOO_LITTLE_TISSUE = "too_little_tissue"
    NOT_H_AND_E = "not_h_and_e"
    BLURRED = "blurred"
    UNAVAILABLE = "unavailable"
    NO_PERMISSION = "no_permission"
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
