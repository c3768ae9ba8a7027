"""An OMERO.web script that asks the daemon to grade the selected images, by giving them its request tag.

It runs in the server's own Python, as the user who calls it, and so imports nothing but omero-py. To install it:

    omero script upload --official Grade_with_YAAGGS.py
"""

from collections.abc import Iterable
from typing import Any

import omero.all
from omero import scripts
from omero.rtypes import rlong, rstring

TAG = "YAAGGS grade this"  # the daemon's omero.request_tag

TAGS = "select a.id from TagAnnotation a where a.textValue = :text and a.details.owner.id = :owner order by a.id"
LINKS = """
    select l.id from ImageAnnotationLink l
    where l.child.id = :tag and l.parent.id in (:ids) and l.details.owner.id = :owner"""
IMAGES_OF_DATASETS = "select l.child.id from DatasetImageLink l where l.parent.id in (:ids)"


def request(client: Any, kind: str, ids: Iterable[int]) -> int:
    """Tag the images, afresh if they had the tag, since the daemon goes by when it was given. Returns how many."""
    session, parameters = client.getSession(), omero.sys.ParametersI

    def found(query: str, arguments: Any) -> list[int]:
        return [row[0].val for row in session.getQueryService().projection(query, arguments)]

    images = sorted(set(found(IMAGES_OF_DATASETS, parameters().addIds(ids)) if kind == "Dataset" else ids))
    if not images:
        return 0
    user = session.getAdminService().getEventContext().userId
    tags = found(TAGS, parameters().addString("text", TAG).addLong("owner", user))
    if not tags:
        tag = omero.model.TagAnnotationI()
        tag.textValue = rstring(TAG)
        tags = [session.getUpdateService().saveAndReturnObject(tag).id.val]
    if earlier := found(LINKS, parameters().addIds(images).addLong("tag", tags[0]).addLong("owner", user)):
        client.submit(omero.cmd.Delete2(targetObjects={"ImageAnnotationLink": earlier}), loops=120).close(True)
    links = [omero.model.ImageAnnotationLinkI() for _ in images]
    for link, image in zip(links, images):  # noqa: B905 - the server's Python may be older than ours
        link.link(omero.model.ImageI(image, False), omero.model.TagAnnotationI(tags[0], False))
    session.getUpdateService().saveArray(links)
    return len(images)


def main() -> None:
    client = scripts.client(
        "Grade_with_YAAGGS.py",
        "Ask for prostate needle biopsies to be graded. For research use only.",
        scripts.String(
            "Data_Type", optional=False, grouping="1", values=[rstring("Image"), rstring("Dataset")], default="Image"
        ),
        scripts.List("IDs", optional=False, grouping="2").ofType(rlong(0)),
    )
    try:
        count = request(client, client.getInput("Data_Type", unwrap=True), client.getInput("IDs", unwrap=True))
        client.setOutput(
            "Message", rstring(f"Asked for {count} images. Their results will appear as tags and key-values.")
        )
    finally:
        client.closeSession()


if __name__ == "__main__":
    main()
