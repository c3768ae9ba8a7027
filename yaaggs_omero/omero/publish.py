"""Making an image show one result: add what it lacks in one transaction, then remove our other work from it.

Both steps start from what the server holds, so a run that follows a crash or a lost reply finishes the job.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import omero.all
from omero.rtypes import unwrap

from yaaggs_omero.errors import NotGradableError, YaaggsError
from yaaggs_omero.export.classes import PREFIX
from yaaggs_omero.export.folder import verdicts_beside
from yaaggs_omero.omero import annotations, images, queries
from yaaggs_omero.omero.connection import Connection, Model
from yaaggs_omero.omero.removal import Target, remove, unlinking
from yaaggs_omero.omero.rois import rois_of
from yaaggs_omero.omero.seals import intact_seal
from yaaggs_omero.omero.session import Server
from yaaggs_omero.results import Result
from yaaggs_omero.slides.references import OmeroImage, Reference
from yaaggs_omero.verdicts import Verdict


class OmeroDestination:
    name = "omero"

    def __init__(self, server: Server) -> None:
        self._server = server

    def revision(self) -> None:
        """An image keeps its place for good."""

    def place_of(self, reference: Reference) -> str:
        is_here = isinstance(reference, OmeroImage) and reference.server == self._server.settings.server
        return str(reference) if is_here else ""

    def holds(self, reference: Reference) -> str | None:
        """A publication that was cut short has no key-values, since all its objects are saved together."""
        if not isinstance(reference, OmeroImage) or not self.place_of(reference):
            return None
        links = self._server.call(lambda connection: _our_links(connection, reference.image_id, annotations.NAMESPACE))
        return next(filter(None, (annotations.model_of_grade(link.child) for link in links)), None)

    def publish(self, result: Result, folder: Path) -> None:
        """Replace our earlier result on the image, if any. `folder` holds the files to attach, and the verdicts."""
        image_id = self._id_of(result.reference)
        files, verdicts = annotations.read_attachments(result, folder), verdicts_beside(folder)
        self._server.call(lambda connection: _Publication(connection, image_id).show(result, files, verdicts))

    def retract(self, reference: Reference) -> None:
        """Verdicts stay, and so does whatever of ours a person has edited or put to use."""
        with suppress(NotGradableError):  # the image is gone
            self._server.call(lambda connection: _Publication(connection, self._id_of(reference)).clear())

    def count_on(self, reference: Reference) -> int:
        """How many of our annotations and ROIs the image has."""
        return self._server.call(lambda connection: len(_Publication(connection, self._id_of(reference)).written()))

    def _id_of(self, reference: Reference) -> int:
        if not isinstance(reference, OmeroImage) or not self.place_of(reference):
            raise YaaggsError(f"This slide is not on {self._server.settings.server}, so its result cannot go there.")
        return reference.image_id


def _our_links(connection: Connection, image_id: int, namespace: str) -> list[Model]:
    """Oldest last, so that of two equal objects we keep the one that people have known longer."""
    links = connection.objects(queries.ANNOTATION_LINKS, id=image_id, owner=connection.user_id, ns=namespace)
    return sorted(links, key=lambda link: -link.id.val)


@dataclass(frozen=True)
class _Written:
    """Something that we put on the image, and that is still ours to remove."""

    key: str
    target: Target


def _key(item: Model) -> str | None:
    """Equal for equal content, and None for an object that somebody has edited."""
    return unwrap(item.textValue) if isinstance(item, omero.model.TagAnnotation) else intact_seal(item)


class _Publication:
    def __init__(self, connection: Connection, image_id: int) -> None:
        self._connection = connection
        self._image = images.find_image(connection, image_id)
        self._upload_path = f"yaaggs-omero/Image-{image_id}/"  # only a label, by which we find interrupted uploads

    def show(self, result: Result, files: Mapping[str, bytes], verdicts: Sequence[Verdict]) -> None:
        images.check_annotatable(self._connection, self._image.id)
        items = [
            annotations.key_values(result),
            annotations.grade_tag(result),
            *(annotations.attachment(result, name, data, self._upload_path) for name, data in files.items()),
            *rois_of(result, self._image),
            *map(annotations.verdict_values, verdicts),
        ]
        wanted = {_key(item): item for item in items}
        written = self.written(verdicts)
        present = {each.key for each in written}
        if missing := [self._ready_to_save(item, files) for key, item in wanted.items() if key not in present]:
            self._connection.save(missing, self._image.group_id)
            written = self.written(verdicts)  # a save that timed out earlier may have committed meanwhile
        kept = {each.key: each for each in written if each.key in wanted}
        self._remove([each for each in written if kept.get(each.key) is not each])

    def clear(self) -> None:
        self._remove(self.written())

    def written(self, verdicts: Sequence[Verdict] = ()) -> list[_Written]:
        """Our prediction's objects, and those verdicts that these repeat or supersede."""
        return [*self._annotations(), *self._rois(), *(self._verdicts_up_to(verdicts) if verdicts else ())]

    def _annotations(self) -> Iterator[_Written]:
        for link in _our_links(self._connection, self._image.id, annotations.NAMESPACE):
            key = _key(link.child)
            if isinstance(link.child, omero.model.TagAnnotation):  # deleting a tag would strip it from every image
                yield _Written(key or "", unlinking(link.id.val))
            elif key and link.child.details.owner.id.val == self._connection.user_id:
                yield _Written(key, Target("Annotation", link.child.id.val, link.id.val))

    def _rois(self) -> Iterator[_Written]:
        rois = self._connection.objects(
            queries.ROIS, name=f"{PREFIX}%", id=self._image.id, owner=self._connection.user_id
        )
        for roi in sorted(rois, key=lambda each: -each.id.val):
            if key := _key(roi):
                yield _Written(key, Target("Roi", roi.id.val))

    def _verdicts_up_to(self, verdicts: Sequence[Verdict]) -> Iterator[_Written]:
        latest = {verdict.reviewer.casefold(): verdict.time for verdict in verdicts}
        for link in _our_links(self._connection, self._image.id, annotations.VERDICT_NAMESPACE):
            shown = annotations.verdict_in(link.child)
            if shown and shown.time <= latest.get(shown.reviewer.casefold(), images.EPOCH):
                yield _Written(_key(link.child) or "", Target("Annotation", link.child.id.val, link.id.val))

    def _remove(self, surplus: Sequence[_Written]) -> None:
        targets = [*(each.target for each in surplus), *self._orphaned_uploads()]
        remove(self._connection, targets, self._image.group_id)

    def _ready_to_save(self, item: Model, files: Mapping[str, bytes]) -> Model:
        match item:
            case omero.model.Roi():
                return item
            case omero.model.TagAnnotation():
                item = self._existing_tag(item.textValue.val) or item
            case omero.model.FileAnnotation():
                item.file = self._connection.upload(item.file, files[item.file.name.val], self._image.group_id)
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
