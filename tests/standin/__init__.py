"""A stand-in OMERO server, which speaks Ice on loopback to the unmodified omero-py."""

from tests.standin.api import StandIn

__all__ = ["StandIn"]
