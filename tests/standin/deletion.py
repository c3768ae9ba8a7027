"""`Delete2`, spreading by the server's rules."""

from collections import defaultdict

import omero.all


def delete(database, caller, request):
    """The response to the request."""
    with database.lock:
        targets = [database.get(kind, each) for kind, ids in request.targetObjects.items() for each in ids]
        if any(row is None or not caller.sees(row) or not caller.may_edit(row) for row in targets):
            return omero.cmd.GraphException(name="graph-fail", message="not permitted to delete")
        doomed = spread(targets)
        if any(referrer not in doomed for row in doomed for referrer, _ in row.referrers):
            return omero.cmd.GraphException(name="graph-fail", message="cannot delete what is still in use")
        deleted = defaultdict(list)
        for row in doomed:
            deleted[f"ome.model.{row.kind}"].append(row.id)
        if not request.dryRun:
            database.delete(doomed)
        return omero.cmd.Delete2Response(dict(deleted))


def spread(targets):
    """The targets, and everything that goes with them, whoever owns it."""
    doomed, waiting = set(), list(targets)
    while waiting:
        row = waiting.pop()
        if row not in doomed:
            doomed.add(row)
            waiting += [referrer for referrer, name in row.referrers if name in ("parent", "child", "roi", "image")]
            if row.kind == "FileAnnotation":
                waiting.append(row.fields["file"])
            if row.kind.endswith("AnnotationLink") and _dies_with_its_links(row.fields["child"], doomed):
                waiting.append(row.fields["child"])
    return doomed


def _dies_with_its_links(annotation, doomed):
    is_orphaned = all(link in doomed for link, name in annotation.referrers if name == "child")
    return is_orphaned and annotation.kind not in ("TagAnnotation", "FileAnnotation")
