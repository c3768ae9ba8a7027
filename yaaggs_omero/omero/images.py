"""What the database says about images. Nothing here touches their pixels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import omero.all
from omero.model.enums import UnitsLength

from yaaggs_omero.errors import NotGradableError, Reason
from yaaggs_omero.omero import queries
from yaaggs_omero.omero.connection import Connection, Model, from_timestamp
from yaaggs_omero.slides.slide import COARSEST_MPP

PAGE_ROWS = 1000
IMPORT_STEPS = 3  # metadata, pixels, thumbnails
LONGEST_IMPORT = timedelta(days=1)
LARGEST_SNAPSHOT_PX = 3000  # labels and macro pictures come from a small camera

EPOCH = datetime.fromtimestamp(0, UTC)
_SIDE_SERIES = re.compile(r"\[(label|macro|macro mask|mask|overview|thumbnail)( image)?\]", re.IGNORECASE)


@dataclass(frozen=True)
class ImageRecord:
    id: int
    name: str
    series: int
    fileset_id: int | None  # None when a client wrote the pixels, instead of importing a file
    group_id: int
    created: datetime
    width_px: int
    height_px: int
    focal_plane: int  # the middle one, which is best in focus, and which OMERO's viewers open at
    sha1: str

    @property
    def awaits_pixels(self) -> bool:
        """Whether a client has yet to write them. An imported scan's hash stays pending for good, and says nothing."""
        return self.fileset_id is None and self.sha1.startswith("Pending")


def batches(ids: Iterable[int]) -> list[list[int]]:
    """As many ids as one query is given. No batch is empty, since HQL cannot bind an empty list."""
    ordered = sorted(set(ids))
    return [ordered[start : start + PAGE_ROWS] for start in range(0, len(ordered), PAGE_ROWS)]


def page_of_images(
    connection: Connection, kind: str, ids: Sequence[int], after_id: int = -1, since: datetime | None = None
) -> list[ImageRecord]:
    """Up to `PAGE_ROWS` images in order of id. One that lies in two of the datasets comes twice."""
    rows = connection.column(queries.IMAGES_IN[kind], PAGE_ROWS, ids=ids, after=after_id, since=since or EPOCH)
    return [
        ImageRecord(
            id=row["id"],
            name=row["name"],
            series=row.get("series") or 0,
            fileset_id=row.get("filesetId"),
            group_id=row["groupId"],
            created=from_timestamp(row["created"]),
            width_px=row["sizeX"],
            height_px=row["sizeY"],
            focal_plane=row["sizeZ"] // 2,
            sha1=row["sha1"],
        )
        for row in rows
    ]


def find_image(connection: Connection, image_id: int) -> ImageRecord:
    found = page_of_images(connection, "Image", [image_id])
    if not found:
        raise image_gone(image_id)
    return found[0]


def image_gone(image_id: int) -> NotGradableError:
    return NotGradableError(
        Reason.UNREADABLE,
        f"OMERO has no Image:{image_id} that our user can see. It was deleted, or is in another group: "
        "check the id, and the user's groups.",
    )


def check_annotatable(connection: Connection, image_id: int) -> None:
    rows = connection.column(queries.IMAGE_PERMISSIONS, id=image_id)
    if not rows:
        raise image_gone(image_id)
    if not rows[0]["image_details_permissions"]["canAnnotate"]:
        raise NotGradableError(
            Reason.NO_PERMISSION,
            f"Our OMERO user may not annotate Image:{image_id}. Make its group read-annotate, or make that user an "
            "owner of the group if it is read-only.",
        )


def import_is_over(connection: Connection, image: ImageRecord) -> bool:
    """Whether the import has ended, well or badly. Opening the pixels any earlier can ruin them for good."""
    if connection.now() - image.created > LONGEST_IMPORT:
        return True
    if image.fileset_id is None:
        return not image.awaits_pixels
    # The importer saves the size of its log after each step.
    logs = connection.column(queries.IMPORT_LOG, 1, id=image.fileset_id)
    return bool(logs) and len(connection.column(queries.IMPORT_LOG_UPDATES, IMPORT_STEPS, id=logs[0])) == IMPORT_STEPS


def recorded_mpp(pixels: Model) -> tuple[float, float] | None:
    sizes = (pixels.physicalSizeX, pixels.physicalSizeY)
    if any(size is None or size.getUnit() in (UnitsLength.PIXEL, UnitsLength.REFERENCEFRAME) for size in sizes):
        return None
    mpp_x, mpp_y = (float(omero.model.LengthI(size, "MICROMETER").getValue()) for size in sizes)
    return mpp_x, mpp_y


def side_pictures(connection: Connection, images: Sequence[ImageRecord]) -> set[int]:
    """The ids of the label, macro and overview series among these images.

    The series name and the size usually agree. But people rename images and overviews can be large: the pixel size
    then decides, at the cost of one call for all of them.
    """
    named = {image.id for image in images if _SIDE_SERIES.search(image.name)}
    small = {image.id for image in images if max(image.width_px, image.height_px) <= LARGEST_SNAPSHOT_PX}
    extra = {image.id for image in images if image.series > 0}
    doubtful = (named - small) | ((small & extra) - named)
    pixels = connection.objects(queries.PIXELS, ids=sorted(doubtful)) if doubtful else []
    scanned = {each.image.id.val for each in pixels if (mpp := recorded_mpp(each)) and max(mpp) <= COARSEST_MPP}
    return (named | doubtful) - scanned
