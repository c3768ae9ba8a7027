"""The stand-in refuses what a real server refuses. Otherwise the other tests here would pass for nothing."""

import time
from contextlib import closing

import omero.all
import pytest
from omero.rtypes import rstring

from tests.standin import StandIn
from tests.standin.client import QUERIES


def new_link(image_id, annotation):
    link = omero.model.ImageAnnotationLinkI()
    link.link(omero.model.ImageI(image_id, False), annotation)
    return link


def open_store(client, image_id):
    store = client.factory.createRawPixelsStore()
    store.setPixelsId(client.find("pixels", image_id)[0].id.val, True)
    return closing(store)


def test_without_a_context_only_the_default_group_is_seen_or_written(standin, pixels):
    image, client = standin.add_image(pixels), standin.client("yaaggs")
    assert (
        client.factory.getQueryService().findAllByQuery(QUERIES["pixels"], omero.sys.ParametersI().addId(image)) == []
    )
    with pytest.raises(omero.SecurityViolation):
        client.draw(image, "elsewhere")


def test_a_member_of_a_read_only_group_cannot_annotate(standin, pixels):
    group = standin.add_group("read-only", members=["alice"])
    standin.add_user("bob", [group])
    with pytest.raises(omero.SecurityViolation):
        standin.client("bob").draw(standin.add_image(pixels, group=group), "mine")


def test_an_unknown_query_is_refused(standin):
    with pytest.raises(omero.QueryException):
        standin.client().factory.getQueryService().projection("select i.id from Image i", omero.sys.ParametersI())


def test_what_is_not_fetched_arrives_unloaded(standin, pixels):
    (found,) = standin.client().find("pixels", standin.add_image(pixels))
    assert not found.pixelsType.isLoaded()


def test_a_repeated_link_rolls_the_whole_save_back(site, pixels):
    image, tag = site.add_image(pixels).image_id, omero.model.TagAnnotationI()
    with pytest.raises(omero.ValidationException):
        site.person.factory.getUpdateService().saveArray([new_link(image, tag), new_link(image, tag)])
    assert site.person.look_at(image).annotations == []


def test_a_stale_copy_cannot_be_saved(site, pixels):
    roi = site.person.draw(site.add_image(pixels).image_id, "first")
    roi.name = rstring("second")
    site.person.save(roi)
    roi.name = rstring("third")
    with pytest.raises(omero.OptimisticLockException):
        site.person.save(roi)


def test_opening_pixels_early_in_an_import_ruins_them(standin, pixels):
    image = standin.add_image(pixels, import_steps=1)
    with open_store(standin.client(), image):
        standin.advance_import(image)
    with open_store(standin.client(), image) as store:
        assert store.getTile(0, 0, 0, 0, 0, 2, 2) == bytes(4)


def test_level_zero_is_the_smallest_and_cannot_be_read_past_its_edge(standin, pixels):
    with open_store(standin.client(), standin.add_image(pixels, levels=2)) as store:
        store.setResolutionLevel(0)
        assert store.getTile(0, 1, 0, 0, 0, 16, 12) == pixels[::4, ::4, 1].tobytes()
        with pytest.raises(omero.InternalException):
            store.getTile(0, 1, 0, 1, 0, 16, 12)


def test_an_idle_session_expires():
    with StandIn(idle_limit_s=0.5) as standin:
        client = standin.client()
        time.sleep(0.6)
        with pytest.raises(omero.SessionException):
            client.find("pixels", 1)
