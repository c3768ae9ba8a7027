"""Harvest 10,000 images from the stand-in: `python -m tests.omero.benchmark_harvest`."""

import time

import numpy as np
import omero.all
from omero.rtypes import rstring

from tests.omero.harvesting import labels
from tests.standin import StandIn
from yaaggs_omero.omero.session import Server

CASES, CORES = 1000, 10


def annotate_all(client, images):
    """Each gets key-values and a tag, in few calls."""
    tag = omero.model.TagAnnotationI()
    tag.textValue = rstring("GG2")
    tag = client.save(tag).proxy()
    links = []
    for image in images:
        pairs = omero.model.MapAnnotationI()
        pairs.setMapValue([omero.model.NamedValue("Gleason", "3+4")])
        for annotation in (pairs, tag):
            links.append(omero.model.ImageAnnotationLinkI())
            links[-1].link(omero.model.ImageI(image, False), annotation)
    client.factory.getUpdateService().saveArray(links)


def main():
    with StandIn() as standin, Server(standin.settings()) as server:
        project, pixels = standin.add_project(), np.zeros((8, 8, 3), np.uint8)
        datasets = [standin.add_dataset(project=project) for _ in range(CASES)]
        names = [f"{number}-core.svs" for number in range(CASES * CORES)]
        images = [standin.add_image(pixels, name, dataset=datasets[at // CORES]) for at, name in enumerate(names)]
        annotate_all(standin.client(), images)
        standin.client().add_table(f"Project:{project}", {"Image Name": names, "ISUP": [2] * len(names)})
        server.call(lambda connection: None)  # the login is not counted
        standin.calls.clear()
        start, start_cpu = time.perf_counter(), time.thread_time()
        found = labels(server, f"Project:{project}")
        print(
            f"{len(images)} images, {len(found)} labels, {standin.calls.total()} calls, "
            f"{time.perf_counter() - start:.1f} s, of which our processor time {time.thread_time() - start_cpu:.1f} s"
        )


if __name__ == "__main__":
    main()
