"""A person at work through plain omero-py. It knows nothing of the stand-in, so it serves for a real server too."""

from contextlib import closing
from dataclasses import dataclass

import omero.all
from omero.rtypes import rdouble, rstring, unwrap

CLIENT_NAMESPACE = omero.constants.metadata.NSCLIENTMAPANNOTATION  # where OMERO.web puts a person's key-values
QUERIES = {
    "pixels": "select p from Pixels p where p.image.id = :id",
    "rois": "select r from Roi r left outer join fetch r.shapes where r.image.id = :id",
    "links": "select l from ImageAnnotationLink l join fetch l.child a left outer join fetch a.file "
    "where l.parent.id = :id",
}


@dataclass(frozen=True)
class ImageView:
    """Everything on an image, whoever put it there. Two views are equal if no object was replaced between them."""

    annotations: list
    rois: list
    files: list  # (name, content)

    @property
    def key_values(self):
        return [(pair.name, pair.value) for each in self.of_kind("MapAnnotation") for pair in each.getMapValue()]

    @property
    def tags(self):
        return [each.textValue.val for each in self.of_kind("TagAnnotation")]

    @property
    def roi_names(self):
        return [unwrap(roi.name) for roi in self.rois]

    def of_kind(self, kind):
        return [each for each in self.annotations if isinstance(each, getattr(omero.model, kind))]

    def without(self, other):
        ids = {version[0] for version in other._versions()} if other else ()
        return ImageView(
            *([one for one in part if one.id.val not in ids] for part in (self.annotations, self.rois)), []
        )

    def __eq__(self, other):
        return self._versions() == other._versions()

    def _versions(self):
        return [(each.id.val, each.details.updateEvent.id.val) for each in (*self.annotations, *self.rois)]


class Client:
    """Reads in all the user's groups, and writes in their default one."""

    def __init__(self, settings):
        self.omero = omero.client(host=settings.host, port=settings.port)
        self.factory = self.omero.createSession(settings.user, settings.read_password())
        self._query = self.factory.getQueryService()
        self._update = self.factory.getUpdateService()
        self._everywhere = self.omero.getContext(group=-1)

    def close(self):
        self.omero.closeSession()

    def find(self, query, object_id):
        parameters = omero.sys.ParametersI().addId(object_id)
        found = self._query.findAllByQuery(QUERIES[query], parameters, self._everywhere)
        return [each for _, each in sorted({each.id.val: each for each in found}.items())]

    def save(self, item):
        return self._update.saveAndReturnObject(item)

    def delete(self, kind, object_id):
        self.omero.submit(omero.cmd.Delete2(targetObjects={kind: [object_id]}), loops=60).close(True)

    def look_at(self, image_id):
        annotations = [link.child for link in self.find("links", image_id)]
        files = [each.file for each in annotations if isinstance(each, omero.model.FileAnnotation)]
        files = [file for file in files if unwrap(file.mimetype) != "OMERO.tables"]
        contents = [(file.name.val, self._download(file)) for file in files]
        return ImageView(annotations, self.find("rois", image_id), contents)

    def annotate(self, target, annotation):
        """Put a new or an existing annotation on an image given by its id, on `"Dataset:3"`, or on any object."""
        if isinstance(target, int | str):
            kind, _, target_id = str(target).rpartition(":")
            target = getattr(omero.model, f"{kind or 'Image'}I")(int(target_id), False)
        parent = target.proxy()
        kind = "Annotation" if isinstance(parent, omero.model.Annotation) else type(parent).__name__.removesuffix("I")
        link = getattr(omero.model, f"{kind}AnnotationLinkI")()
        link.link(parent, annotation if annotation.id is None else annotation.proxy())
        return self.save(link)

    def add_key_values(self, target, pairs, namespace=CLIENT_NAMESPACE):
        """`pairs` is a dict, or a list in which keys can repeat. Like those below, this returns the annotation."""
        annotation = omero.model.MapAnnotationI()
        pairs = pairs.items() if isinstance(pairs, dict) else pairs
        annotation.setMapValue([omero.model.NamedValue(key, text) for key, text in pairs])
        return self._add(target, annotation, namespace)

    def add_tag(self, target, text, namespace=None):
        tag = omero.model.TagAnnotationI()
        tag.textValue = rstring(text)
        return self._add(target, tag, namespace)

    def attach(self, target, name, content, namespace=None):
        """`content` is text or bytes."""
        content = content.encode() if isinstance(content, str) else content
        file = omero.model.OriginalFileI()
        file.name, file.path = rstring(name), rstring("/")
        with closing(self.factory.createRawFileStore()) as store:
            store.setFileId(self.save(file).id.val)
            store.write(content, 0, len(content))
            return self._attach(target, store.save(), namespace)

    def add_table(self, target, columns, name="bulk_annotations"):
        """An OMERO.table from lists by name. The type follows the first value, and `Image` is an `ImageColumn`."""
        columns = [_column(key, values) for key, values in columns.items()]
        with closing(self.factory.sharedResources().newTable(1, name)) as table:
            table.initialize(columns)
            table.addData(columns)
            file = table.getOriginalFile()
        return self._attach(target, file, omero.constants.namespaces.NSBULKANNOTATIONS)

    def create_image(self, name, shape, mpp):
        """An image without a file, whose pixels are yet to be written."""
        service = self.factory.getPixelsService()
        types = self.factory.getTypesService().allEnumerations("PixelsType")
        uint8 = next(each for each in types if each.value.val == "uint8")
        image_id = service.createImage(shape[1], shape[0], 1, 1, list(range(shape[2])), uint8, name, "").val
        (pixels,) = self.find("pixels", image_id)
        pixels.physicalSizeX, pixels.physicalSizeY = (omero.model.LengthI(mpp, "MICROMETER") for _ in "xy")
        self.save(pixels)
        return image_id

    def write_pixels(self, image_id, array):
        with closing(self.factory.createRawPixelsStore()) as store:
            store.setPixelsId(self.find("pixels", image_id)[0].id.val, True)
            for channel in range(array.shape[2]):
                store.setPlane(array[..., channel].tobytes(), 0, channel, 0)
            store.save()

    def draw(self, image_id, name):
        roi, point = omero.model.RoiI(), omero.model.PointI()
        roi.name, roi.image = rstring(name), omero.model.ImageI(image_id, False)
        point.x, point.y = rdouble(1), rdouble(2)
        roi.addShape(point)
        return self.save(roi)

    def _add(self, target, annotation, namespace):
        annotation.ns = None if namespace is None else rstring(namespace)
        saved = self.save(annotation)
        self.annotate(target, saved)
        return saved

    def _attach(self, target, file, namespace):
        annotation = omero.model.FileAnnotationI()
        annotation.file = file.proxy()
        return self._add(target, annotation, namespace)

    def _download(self, file):
        with closing(self.factory.createRawFileStore()) as store:
            store.setFileId(file.id.val, self._everywhere)
            return store.read(0, file.size.val, self._everywhere)


def _column(name, values):
    if isinstance(values[0], str):
        return omero.grid.StringColumn(name, "", max(len(value.encode()) for value in values) + 1, values)
    kind = (
        name if name in ("Image", "Dataset", "Roi") else {bool: "Bool", int: "Long", float: "Double"}[type(values[0])]
    )
    return getattr(omero.grid, f"{kind}Column")(name, "", values)
