"""Making an image show one result: add what it lacks in one transaction, then remove our other work from it.

Both steps start from what the server holds, so a run that follows a crash or a lost reply finishes the job.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import omero.all
from omero.rtypes import unwrap

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.export.classes import PREFIX
from yaaggs_omero.omero import annotations, images, queries
from yaaggs_omero.omero.connection import Connection, Model
from yaaggs_omero.omero.removal import Target, remove, unlinking
from yaaggs_omero.omero.rois import rois_of
from yaaggs_omero.omero.seals import intact_seal
from yaaggs_omero.omero.session import Server
from yaaggs_omero.results import Result
from yaaggs_omero.slides.references import OmeroImage, Reference


class OmeroDestination:
    name = "omero"

    def __init__(self, server: Server) -> None:
        self._server = server

    def accepts(self, reference: Reference) -> bool:
        return isinstance(reference, OmeroImage) and reference.server == self._server.settings.server

    def publish(self, result: Result, folder: Path) -> None:
        """Replace our earlier result on the image, if any. `folder` holds the files to attach."""
        image = result.reference
        if not isinstance(image, OmeroImage) or not self.accepts(image):
            raise YaaggsError(f"This slide is not on {self._server.settings.server}, so its result cannot go there.")
        files = annotations.read_attachments(result, folder)
        self._server.call(lambda connection: _Publication(connection, image.image_id, files).show(result))


@dataclass(frozen=True)
class _Written:
    """Something that we put on the image, and that is still ours to remove."""

    key: str
    target: Target


def _key(item: Model) -> str | None:
    """Equal for equal content, and None for an object that somebody has edited."""
    return unwrap(item.textValue) if isinstance(item, omero.model.TagAnnotation) else intact_seal(item)


class _Publication:
    def __init__(self, connection: Connection, image_id: int, files: dict[str, bytes]) -> None:
        images.check_annotatable(connection, image_id)
        self._connection = connection
        self._image = images.find_image(connection, image_id)
        self._files = files
        self._upload_path = f"yaaggs-omero/Image-{image_id}/"  # only a label, by which we find interrupted uploads

    def show(self, result: Result) -> None:
        items = [
            annotations.key_values(result),
            annotations.grade_tag(result),
            *(annotations.attachment(result, name, data, self._upload_path) for name, data in self._files.items()),
            *rois_of(result, self._image),
        ]
        wanted = {_key(item): item for item in items}
        written = list(self._written())
        present = {each.key for each in written}
        if missing := [self._ready_to_save(item) for key, item in wanted.items() if key not in present]:
            self._connection.save(missing, self._image.group_id)
            written = list(self._written())  # a save that timed out earlier may have committed meanwhile
        kept = {each.key: each for each in written if each.key in wanted}
        surplus = [each.target for each in written if kept.get(each.key) is not each]
        remove(self._connection, [*surplus, *self._orphaned_uploads()], self._image.group_id)

    def _written(self) -> Iterator[_Written]:
        """Oldest last, so that of two equal objects we keep the one that people have known longer."""
        ours = {"id": self._image.id, "owner": self._connection.user_id}
        links = self._connection.objects(queries.ANNOTATION_LINKS, ns=annotations.NAMESPACE, **ours)
        for link in sorted(links, key=lambda each: -each.id.val):
            key = _key(link.child)
            if isinstance(link.child, omero.model.TagAnnotation):  # deleting a tag would strip it from every image
                yield _Written(key or "", unlinking(link.id.val))
            elif key and link.child.details.owner.id.val == self._connection.user_id:
                yield _Written(key, Target("Annotation", link.child.id.val, link.id.val))
        rois = self._connection.objects(queries.ROIS, name=f"{PREFIX}%", **ours)
        for roi in sorted(rois, key=lambda each: -each.id.val):
            if key := _key(roi):
                yield _Written(key, Target("Roi", roi.id.val))

    def _ready_to_save(self, item: Model) -> Model:
        match item:
            case omero.model.Roi():
                return item
            case omero.model.TagAnnotation():
                item = self._existing_tag(item.textValue.val) or item
            case omero.model.FileAnnotation():
                item.file = self._connection.upload(item.file, self._files[item.file.name.val], self._image.group_id)
        link = omero.model.ImageAnnotationLinkI()
        link.link(omero.model.ImageI(self._image.id, False), item)
        return link

    def _existing_tag(self, text: str) -> Model | None:
        """Links cannot cross groups, so each group has its own tags."""
        found = self._connection.column(
            queries.TAGS,
            limit=1,
            text=text,
            ns=annotations.NAMESPACE,
            owner=self._connection.user_id,
            groupId=self._image.group_id,
        )
        return omero.model.TagAnnotationI(found[0], False) if found else None

    def _orphaned_uploads(self) -> list[Target]:
        found = self._connection.column(queries.ORPHANED_FILES, path=self._upload_path, owner=self._connection.user_id)
        return [Target("OriginalFile", file_id) for file_id in found]
