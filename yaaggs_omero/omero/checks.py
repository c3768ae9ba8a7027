"""Trying, without writing, all that the daemon will ask of a server."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.omero import images, queries
from yaaggs_omero.omero.connection import Argument, Connection
from yaaggs_omero.omero.discovery import image_id_of, not_found, unseen_of
from yaaggs_omero.omero.session import Server
from yaaggs_omero.omero.source import OmeroSource

Check = tuple[str, Callable[[], str]]  # its title; and its work, which says what it found or raises `YaaggsError`

# Values that match nothing, so that a query costs the server no more than its parsing.
_NOTHING: dict[str, Argument] = {
    **dict.fromkeys(("id", "owner", "groupId", "after"), -1),
    **dict.fromkeys(("name", "text", "ns", "path"), "yaaggs-omero/check"),
    "ids": [-1],
    "since": datetime(2999, 1, 1, tzinfo=UTC),
}


def log_in(server: Server) -> str:
    server.call(Connection.now)
    settings = server.settings
    if settings.host.startswith("tcp://"):
        safety = "NOT encrypted: leave out tcp:// unless the server is on this machine"
    elif settings.verify_certificate or settings.ca_file:
        safety = "encrypted, and the certificate is verified"
    else:
        safety = "encrypted; set omero.verify_certificate or omero.ca_file to verify the certificate too"
    return f"as {settings.user}, {safety}"


def checks_after_login(server: Server) -> Iterator[Check]:
    yield "OMERO queries", partial(_run_queries, server)
    for kind, ids in server.settings.scope.items():
        for number in ids:
            yield f"{kind}:{number}", partial(_see, server, kind, number)
    if server.settings.scope:
        yield "Rights", partial(_rights, server)


def _run_queries(server: Server) -> str:
    failed = []
    for name, query in queries.by_name().items():
        arguments = {parameter: _NOTHING[parameter] for parameter in re.findall(r":(\w+)", query)}
        run: Callable[..., object] = Connection.objects if " fetch " in query else Connection.column
        try:
            server.call(partial(run, query=query, **arguments))
        except YaaggsError:
            failed.append(name)
    if failed:
        raise YaaggsError(
            f"The server rejects {', '.join(failed)}. Please report this, with its version and Blitz-0.log."
        )
    return f"all {len(queries.by_name())} run"


def _see(server: Server, kind: str, number: int) -> str:
    if server.call(partial(unseen_of, kind=kind, ids=[number])):
        raise YaaggsError(not_found(server, kind, number))
    return "can be seen"


def _rights(server: Server) -> str:
    scans = OmeroSource(server).scans()
    newest = {scan.group_id: image_id_of(scan) for scan in sorted(scans, key=image_id_of)}
    refusals = []
    for group_id, image_id in newest.items():
        try:
            server.call(partial(images.check_annotatable, image_id=image_id))
        except YaaggsError as error:
            refusals.append(f"Group:{group_id}: {error}")
    if refusals:
        raise YaaggsError(" ".join(refusals))
    if not scans:
        return "not tried, since there is no image in scope yet"
    return f"{len(scans)} images; the newest of each group can be annotated ({', '.join(map(str, newest))})"
