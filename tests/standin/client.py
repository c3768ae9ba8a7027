"""A person at work through plain omero-py. It knows nothing of the stand-in, so it serves for a real server too."""

from contextlib import closing
from dataclasses import dataclass

import omero.all
from omero.rtypes import rdouble, rstring, unwrap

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

    def __eq__(self, other):
        return self._versions() == other._versions()

    def _versions(self):
        return [(each.id.val, each.details.updateEvent.id.val) for each in (*self.annotations, *self.rois)]


class Client:
    """Reads in all the user's groups, and writes in their default one."""

    def __init__(self, settings):
        self._client = omero.client(host=settings.host, port=settings.port)
        self.factory = self._client.createSession(settings.user, settings.read_password())
        self._query = self.factory.getQueryService()
        self._update = self.factory.getUpdateService()
        self._everywhere = self._client.getContext(group=-1)

    def close(self):
        self._client.closeSession()

    def find(self, query, object_id):
        parameters = omero.sys.ParametersI().addId(object_id)
        found = self._query.findAllByQuery(QUERIES[query], parameters, self._everywhere)
        return [each for _, each in sorted({each.id.val: each for each in found}.items())]

    def save(self, item):
        return self._update.saveAndReturnObject(item)

    def delete(self, kind, object_id):
        self._client.submit(omero.cmd.Delete2(targetObjects={kind: [object_id]}), loops=60).close(True)

    def look_at(self, image_id):
        annotations = [link.child for link in self.find("links", image_id)]
        files = [each.file for each in annotations if isinstance(each, omero.model.FileAnnotation)]
        contents = [(file.name.val, self._download(file)) for file in files]
        return ImageView(annotations, self.find("rois", image_id), contents)

    def annotate(self, target, annotation):
        """Put a new or an existing annotation on an image, given by its id, or on any other object."""
        parent = omero.model.ImageI(target, False) if isinstance(target, int) else target.proxy()
        kind = "Annotation" if isinstance(parent, omero.model.Annotation) else type(parent).__name__.removesuffix("I")
        link = getattr(omero.model, f"{kind}AnnotationLinkI")()
        link.link(parent, annotation if annotation.id is None else annotation.proxy())
        return self.save(link)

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

    def _download(self, file):
        with closing(self.factory.createRawFileStore()) as store:
            store.setFileId(file.id.val, self._everywhere)
            return store.read(0, file.size.val, self._everywhere)
