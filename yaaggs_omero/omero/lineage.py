"""The datasets and projects that images lie in."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from yaaggs_omero.omero import queries
from yaaggs_omero.omero.connection import Connection
from yaaggs_omero.omero.discovery import Node
from yaaggs_omero.omero.images import batches
from yaaggs_omero.omero.session import Server


@dataclass
class Lineage:
    """What holds one image."""

    datasets: dict[Node, str] = field(default_factory=dict)  # with their names
    projects: set[Node] = field(default_factory=set)


def lineages_of(server: Server, image_ids: Iterable[int]) -> dict[int, Lineage]:
    lineages = {image_id: Lineage() for image_id in image_ids}
    for ids in batches(lineages):
        for row in server.call(partial(Connection.column, query=queries.LINEAGE, ids=ids)):
            lineage = lineages[row["id"]]
            lineage.datasets[Node("Dataset", row["datasetId"])] = row["datasetName"]
            if row.get("projectId") is not None:
                lineage.projects.add(Node("Project", row["projectId"]))
    return lineages
