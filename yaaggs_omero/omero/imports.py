"""Whether an image's import is over, and whether it worked.

Opening the pixels of an unfinished or failed import can ruin them.
"""

from datetime import timedelta

import omero.all

from yaaggs_omero.errors import NotGradableError, Reason, UnavailableError
from yaaggs_omero.omero import queries
from yaaggs_omero.omero.connection import Connection
from yaaggs_omero.omero.images import ImageRecord

LONGEST_IMPORT = timedelta(days=1)

# The importer saves the size of its log after each step, and once more when it ends.
_UPDATES_AFTER_PIXELS = 3  # the step that ties the pixels to their file has then ended, well or badly
_UPDATES_OF_A_GOOD_IMPORT = 6
_ZARR = "com.glencoesoftware.ngff:multiscales"  # the server reads such an image from an OME-Zarr, where it lies
_ZARR_METADATA = "METADATA.ome.xml"  # `omero zarr import` may import this file first, and point to the pixels later


def import_is_over(connection: Connection, image: ImageRecord) -> bool:
    """Return whether the import has ended, well or badly."""
    if connection.now() - image.created > LONGEST_IMPORT:
        return True
    if _awaits_pixels(connection, image):
        return False
    return image.fileset_id is None or image.is_duplicate or _log_updates(connection, image) >= _UPDATES_AFTER_PIXELS


def require_imported(connection: Connection, image: ImageRecord) -> None:
    """Raise `UnavailableError` while the import is under way, and `NotGradableError` if it has failed."""
    if not import_is_over(connection, image):
        raise UnavailableError(f"Image:{image.id} is still being imported. Try again when the import is over.")
    if _awaits_pixels(connection, image):
        raise NotGradableError(
            Reason.IMPORT_FAILED, "The pixels of this image were never written. Import the scan again."
        )
    if image.fileset_id is not None and not _has_its_file(connection, image):
        raise NotGradableError(
            Reason.IMPORT_FAILED,
            "The import of this image into OMERO failed, so it has no pixels. Its import log has the cause. "
            "Delete the image, and import the scan again.",
        )


def file_names(connection: Connection, image: ImageRecord) -> list[str]:
    files = [] if image.fileset_id is None else connection.column(queries.FILES, id=image.fileset_id)
    return [file["name"] for file in files]


def _awaits_pixels(connection: Connection, image: ImageRecord) -> bool:
    """Return whether a client has made the image, and has yet to write its pixels or to say where they are."""
    if image.fileset_id is None:
        is_empty = image.sha1.startswith("Pending")  # an imported scan's hash stays pending, and says nothing
    else:
        is_empty = file_names(connection, image) == [_ZARR_METADATA]
    return is_empty and _ZARR not in connection.column(queries.EXTERNAL_PIXELS, id=image.id)


def _log_updates(connection: Connection, image: ImageRecord) -> int:
    assert image.fileset_id is not None
    logs = connection.column(queries.IMPORT_LOG, 1, id=image.fileset_id)
    return len(connection.column(queries.IMPORT_LOG_UPDATES, _UPDATES_OF_A_GOOD_IMPORT, id=logs[0])) if logs else 0


def _has_its_file(connection: Connection, image: ImageRecord) -> bool:
    """Return whether the server knows which file holds the pixels. No query can tell, but listing the files does."""
    if _log_updates(connection, image) == _UPDATES_OF_A_GOOD_IMPORT:
        return True
    answer = connection.request(omero.cmd.UsedFilesRequest(imageId=image.id), image.group_id)
    return not isinstance(answer, omero.cmd.ERR)
