import time

import omero.all
import pytest

from tests.omero.harvesting import groups, harvest, labels, predict
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.labels.readings import Problem
from yaaggs_omero.labels.statements import Origin
from yaaggs_omero.labels.vocabulary import Vocabulary
from yaaggs_omero.omero import images
from yaaggs_omero.omero.annotations import NAMESPACE
from yaaggs_omero.omero.discovery import find_scans, scans_of
from yaaggs_omero.omero.harvest import harvest_omero
from yaaggs_omero.references import OmeroImage


@pytest.fixture
def image(standin, pixels):
    return standin.add_image(pixels)


@pytest.fixture
def bob(standin):
    standin.add_user("bob", [standin.lab])
    return standin.client("bob")


def test_every_scan_is_reported_once_though_targets_overlap(standin, server, pixels):
    project = standin.add_project()
    dataset = standin.add_dataset(project=project)
    inside, loose = standin.add_image(pixels, dataset=dataset), standin.add_image(pixels)
    label = standin.add_image(pixels, "a.svs [label image]", series=1, dataset=dataset)
    standin.add_image(pixels)
    found = harvest(server, f"Project:{project}", f"dataset:{dataset}", f"Image:{loose}", f"Image:{label}")
    assert [(each.scan.reference.image_id, each.dataset) for each in found] == [
        (inside, f"Dataset:{dataset}"),
        (loose, ""),
    ]
    assert {(each.reachable, each.origin.source, each.reading.problem) for each in found} == {
        (True, "omero", Problem.UNLABELLED)
    }


@pytest.mark.parametrize("kind", ["Image", "Dataset", "Project", "Group"])
def test_a_target_that_cannot_be_seen_is_refused(server, kind):
    with pytest.raises(YaaggsError, match=f"no {kind}:999"):
        harvest(server, f"{kind}:999")


def test_an_empty_dataset_gives_nothing(standin, server):
    assert harvest(server, f"Dataset:{standin.add_dataset()}") == []


def test_key_values_and_tags_are_labels_by_whoever_put_them_there(site, pixels):
    image = site.add_image(pixels).image_id
    site.person.add_key_values(image, {"Gleason score": "3+4", "Patient": "007", "Stain": "H&E"})
    site.person.add_tag(image, "ISUP 2")
    site.person.add_tag(image, "teaching")
    author = site.person.factory.getAdminService().getEventContext().userName
    assert [
        (each.origin, each.reading.grade_group, each.written, each.patient)
        for each in labels(site.server, f"Image:{image}")
    ] == [
        (Origin("omero", f"Image:{image} key-values", author), 2, "Gleason score: 3+4", "007"),
        (Origin("omero", f"Image:{image} tags", author), 2, "ISUP 2", ""),
    ]


def test_a_tags_author_is_who_applied_it(standin, server, image, bob, pixels):
    bob.annotate(image, standin.client("alice").add_tag(standin.add_image(pixels), "benign"))
    assert [each.origin.author for each in labels(server, f"Image:{image}")] == ["bob"]


def test_a_repeated_key_that_disagrees_is_a_conflict(server, image, bob):
    bob.add_key_values(image, [("ISUP", "2"), ("ISUP", "3")], namespace=None)
    assert [each.reading.problem for each in labels(server, f"Image:{image}")] == [Problem.CONFLICT]


def test_an_image_gets_each_dataset_and_its_patient_but_never_its_label(standin, server, image, bob):
    project = standin.add_project()
    case, other = standin.add_dataset(project=project), standin.add_dataset()
    standin.link_image(image, case)
    standin.link_image(image, other)
    bob.add_key_values(f"Dataset:{case}", {"Patient": "P1", "Case": "C1", "Site": "Oslo", "Gleason": "4+5"})
    bob.add_tag(f"Dataset:{case}", "GG5")
    bob.add_key_values(f"Project:{project}", {"Gleason": "4+5"})
    found = harvest(server, f"Image:{image}")
    assert [(each.dataset, each.patient, each.case, each.site, each.written) for each in found] == [
        (f"Dataset:{case}", "", "", "", ""),
        (f"Dataset:{other}", "", "", "", ""),
        ("", "P1", "C1", "Oslo", ""),
    ]
    assert {each.reading.problem for each in found} == {Problem.UNLABELLED}


def test_a_prediction_is_no_label_wherever_it_is_copied(standin, server, image, bob):
    predict(server, image, 4)
    view = standin.published(image)
    bob.add_key_values(image, view.key_values)
    bob.add_tag(image, view.tags[0])
    bob.annotate(image, view.of_kind("TagAnnotation")[0])
    bob.add_tag(image, "Grade group 4", NAMESPACE)
    bob.attach(image, "grades.csv", f"Image,ISUP\n{image},4\n", NAMESPACE)
    assert [each.origin.place for each in harvest(server, f"Image:{image}")] == [f"Image:{image}"]


def test_a_persons_key_among_ours_in_our_namespace_is_their_label(server, image, bob):
    bob.add_key_values(image, {"YAAGGS result": "Grade group 4", "ISUP": "1"}, NAMESPACE)
    (found,) = labels(server, f"Image:{image}")
    assert (found.reading.grade_group, found.origin.author, found.origin.after_prediction) == (1, "bob", "yes")


def test_a_label_made_or_edited_after_the_prediction_is_marked(standin, server, image, bob, pixels):
    old_tag = bob.add_tag(standin.add_image(pixels), "GG5")
    bob.add_key_values(image, {"ISUP": "1"})
    bob.add_tag(image, "GG2")
    edited = bob.add_key_values(image, {"ISUP": "1"})
    predict(server, image, 3)
    edited.setMapValue([omero.model.NamedValue("ISUP", "3")])
    bob.save(edited)
    bob.add_key_values(image, {"ISUP": "4"})
    bob.annotate(image, old_tag)
    marks = {each.reading.grade_group: each.origin.after_prediction for each in labels(server, f"Image:{image}")}
    assert marks == {1: "no", 2: "no", 3: "yes", 4: "yes", 5: "yes"}


def test_a_label_made_after_the_first_prediction_stays_marked_when_that_is_replaced(server, image, bob):
    bob.add_key_values(image, {"ISUP": "1"})
    time.sleep(0.01)
    shown = {str(OmeroImage(server.settings.server, image)): time.time()}
    predict(server, image, 3)
    bob.add_key_values(image, {"ISUP": "3"})
    predict(server, image, 4)
    said = harvest_omero(server, [f"Image:{image}"], Vocabulary(), shown=shown)
    assert {one.reading.grade_group: one.origin.after_prediction for one in said if one.reading.groups} == {
        1: "no",
        3: "yes",
    }


@pytest.mark.parametrize(
    ("act", "mark"),
    [
        (lambda person, image: person.add_key_values(image, {"yaaggs result": "Grade group 4"}, "copies"), "yes"),
        (lambda person, image: person.add_tag(image, "YAAGGS Grade group 4"), "yes"),
        (lambda person, image: person.add_key_values(image, {"Stain": "H&E"}, NAMESPACE), "no"),
    ],
)
def test_a_prediction_is_known_by_its_keys_whoever_owns_it(server, image, bob, act, mark):
    act(bob, image)
    bob.add_tag(image, "benign")
    assert [each.origin.after_prediction for each in labels(server, f"Image:{image}")] == [mark]


def test_calls_grow_with_batches_and_not_with_images(standin, server, pixels, bob, monkeypatch):
    monkeypatch.setattr(images, "PAGE_ROWS", 20)
    project = standin.add_project()
    datasets = [standin.add_dataset(project=project) for _ in range(10)]
    added = [standin.add_image(pixels, dataset=datasets[number % 10]) for number in range(50)]
    for image in added:
        bob.add_key_values(image, {"ISUP": "2"})
    find_scans(server, added[:1])
    for targets, calls in (([f"Project:{project}"], 12), ([f"Image:{each}" for each in added], 14)):
        standin.calls.clear()
        assert groups(server, *targets) == [(image, 2) for image in added]
        assert standin.calls.total() == calls


def test_scans_are_found_by_id_in_batches_as_discovery_gives_them(standin, server, pixels, bob, monkeypatch):
    monkeypatch.setattr(images, "PAGE_ROWS", 2)
    written = bob.create_image("stitched", pixels.shape, 0.5)
    bob.write_pixels(written, pixels)
    seen = [written, standin.add_image(pixels), standin.add_image(pixels)]
    hidden = standin.add_image(pixels, group=standin.add_group(members=["alice"]))
    expected = [scans_of(server, f"Image:{each}")[0] for each in seen]
    standin.calls.clear()
    assert find_scans(server, {*seen, hidden, 99_999}) == expected
    assert find_scans(server, []) == []
    assert standin.calls == {"projection": 3}


def test_two_people_who_have_left_the_group_stay_two(standin, server, image):
    for name, tag in (("bob", "ISUP 2"), ("eve", "ISUP 3")):
        standin.add_user(name, [standin.lab, standin.add_group("private")])
        standin.client(name).add_tag(image, tag)
        standin.leave_group(name, standin.lab)
    found = labels(server, f"Image:{image}")
    assert [each.reading.grade_group for each in found] == [2, 3]
    assert len({each.origin.author for each in found if each.origin.author.startswith("OMERO user ")}) == 2
