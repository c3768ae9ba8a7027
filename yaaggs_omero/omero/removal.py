"""Deleting our own objects without taking anybody's work with them.

A deletion spreads: an ROI takes the comments on it, and an attachment takes everyone's links to it. So each is tried as
a dry run first, in which the server says what would go.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from yaaggs_omero.errors import UnavailableError
from yaaggs_omero.omero.connection import Connection

LINK = "ImageAnnotationLink"


@dataclass(frozen=True)
class Target:
    """An object to delete. `link_id` is our own link between it and the image, the only link that may go too."""

    kind: str
    id: int
    link_id: int | None = None


def unlinking(link_id: int) -> Target:
    return Target(LINK, link_id, link_id)


def remove(connection: Connection, targets: Sequence[Target], group_id: int, dry_run: bool = False) -> int:
    """Delete the targets, and return how many went.

    One that somebody has put to use is only unlinked or, if that would harm them too, left.
    """
    if targets and not _harmless(connection, targets, group_id):
        targets = [safe for target in targets if (safe := _most_that_can_go(connection, target, group_id))]
    if targets and not dry_run and connection.delete(_by_kind(targets), group_id, dry_run=False) is None:
        raise UnavailableError(
            "OMERO did not delete an earlier result. Trying again will; "
            "if this lasts, the server's Blitz-0.log has the cause."
        )
    return len(targets)


def _most_that_can_go(connection: Connection, target: Target, group_id: int) -> Target | None:
    """Return the target if deleting it harms nobody, or else just our link to it, or else None."""
    choices = [target] if target.link_id is None else [target, unlinking(target.link_id)]
    return next((choice for choice in choices if _harmless(connection, [choice], group_id)), None)


def _harmless(connection: Connection, targets: Sequence[Target], group_id: int) -> bool:
    """Return whether the targets can be deleted without taking anybody's work with them.

    Whatever a person adds to an object hangs on it by a link, so it is enough to look at the links that would go.
    """
    would_go = connection.delete(_by_kind(targets), group_id, dry_run=True)
    if would_go is None:
        return False
    ours = {(LINK, target.link_id) for target in targets}
    links = {(name.rpartition(".")[2], each) for name, ids in would_go.items() if name.endswith("Link") for each in ids}
    return links <= ours


def _by_kind(targets: Sequence[Target]) -> dict[str, list[int]]:
    ids = defaultdict(list)
    for target in targets:
        ids[target.kind].append(target.id)
    return dict(ids)
