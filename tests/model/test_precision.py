import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.labels.harvesting import labelled_slides
from tests.model.test_decision import CALIBRATION, saying
from tests.training.making import TINY
from yaaggs_omero import grade_slide, open_slide
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model import folder, processors
from yaaggs_omero.model.card import Precision, Trial, read_card
from yaaggs_omero.model.decision import decide
from yaaggs_omero.model.detector import stored_detector
from yaaggs_omero.model.folder import load_model
from yaaggs_omero.model.torch_runtime import torch_encoder
from yaaggs_omero.readers.files import open_file
from yaaggs_omero.tissue.synthetic import draw_biopsy
from yaaggs_omero.training import trials
from yaaggs_omero.training.run import train
from yaaggs_omero.training.start import EarlierModel

GOOD = Trial(slides=100, same_grade=97, cancers_lost=0)


@pytest.mark.parametrize(
    ("exact", "fast", "changed", "is_passed"),
    [
        ((0, 9, 1), (0, 1, 9), 3, True),
        ((0, 9, 1), (0, 1, 9), 4, False),
        ((86, 14), (95, 5), 1, True),
        ((84, 16), (95, 5), 1, False),
    ],
)
def test_a_precision_passes_with_97_percent_of_the_groups_and_no_clear_cancer_lost(exact, fast, changed, is_passed):
    before, after = (decide(saying(*weights), CALIBRATION) for weights in (exact, fast))
    trial = trials.compared([before] * 100, [after] * changed + [before] * (100 - changed), CALIBRATION)
    assert (trial.same_grade, trial.is_passed) == (100 - changed, is_passed)


@pytest.mark.parametrize(
    ("has", "int8", "asked", "chosen"),
    [
        (["int8", "bf16"], {}, "auto", "int8"),
        (["bf16"], {}, "auto", "bf16"),
        ([], {}, "auto", "fp32"),
        (["int8", "bf16"], {"same_grade": 96}, "auto", "bf16"),
        (["int8", "bf16"], {"cancers_lost": 1}, "auto", "bf16"),
        (["int8", "bf16"], {"at_risk": 0.04}, "auto", "bf16"),
        (["int8", "bf16"], {}, "bf16", "bf16"),
        (["int8", "bf16"], {"cancers_lost": 1}, "int8", "fp32"),
    ],
)
def test_only_a_precision_that_passed_and_that_the_processor_has_is_used(
    tiny_model, monkeypatch, has, int8, asked, chosen
):
    monkeypatch.setattr(folder, "fast_precisions", lambda *_: has)
    precisions = {Precision.BF16: GOOD, Precision.INT8: GOOD.model_copy(update=int8)}
    card = read_card(tiny_model).model_copy(update={"precisions": precisions})
    assert folder._chosen_precision(card, "cpu", asked) == chosen


def test_an_error_that_changes_no_tried_slide_still_counts_where_new_slides_lie_near_a_threshold():
    exact, fast, near, far = (
        decide(saying(*weights), CALIBRATION) for weights in ((1, 20), (1, 15), (89, 11), (1, 99))
    )
    assert trials.compared([exact], [fast], CALIBRATION).is_passed
    assert trials.share_at_risk([exact], [fast], [near, far, far, far], CALIBRATION) == 0.25


def test_a_precision_that_was_never_checked_is_refused(tiny_model):
    assert load_model(tiny_model).precision == "fp32"
    with pytest.raises(YaaggsError, match="not shown to agree"):
        load_model(tiny_model, precision="bf16")


def test_the_compiled_detector_gives_pytorchs_features_also_from_a_damaged_cache(tiny_model, own_cache):
    patches = [draw_biopsy(group, 0, 1)[300:660, 300:660].copy() for group in range(6)] * 2
    stored = EarlierModel.read(tiny_model)
    expected = list(torch_encoder(stored_detector(stored.card.backbone, stored.weights))(patches))
    load_model(tiny_model)
    (entry,) = (own_cache / "compiled").iterdir()
    sound = entry.read_bytes()
    entry.write_bytes(sound[: len(sound) // 4] + bytes(4096) + sound[len(sound) // 4 + 4096 :])
    np.testing.assert_allclose(list(load_model(tiny_model).encoder(patches)), expected, atol=1e-4)
    assert bytes(4096) not in entry.read_bytes()[len(sound) // 4 :][:4096]


@pytest.mark.parametrize(
    ("has", "usable"),
    [(["AVX2"], [2]), (["AVX2", "AVX512VNNI"], [1, 2]), (["AVX2", "AVX512VNNI", "AVX512BF16"], [1, 2, 3])],
)
def test_int8_is_used_only_with_the_instructions_that_it_was_tried_with(has, usable, monkeypatch):
    monkeypatch.setattr(processors, "cpu_has", dict.fromkeys(has, True))
    needs = {at: read_card(Path(__file__).parents[1] / f"formats/{at}/model").int8_needs for at in (1, 2)}
    needs[3] = "AVX2", "AVX512VNNI", "AVX512BF16"
    assert [at for at in needs if Precision.INT8 in processors.fast_precisions("cpu", needs[at])] == usable


@pytest.mark.slow
def test_training_tries_int8_and_grading_then_uses_that_very_graph(tiny_labels, more_slides, tmp_path, monkeypatch):
    if Precision.INT8 not in processors.fast_precisions("cpu"):
        pytest.skip("this processor has no fast int8")
    monkeypatch.setattr(trials, "FEWEST_SLIDES", 4)
    monkeypatch.setattr(trials, "fast_precisions", lambda _: [Precision.INT8])
    monkeypatch.setattr(Trial, "is_passed", True)
    card = train(labelled_slides(tiny_labels) + more_slides, open_file, tmp_path / "model", TINY)
    assert (card.precisions[Precision.INT8].slides, read_card(tmp_path / "model")) == (
        4,
        card.model_validate_json(card.model_dump_json()),
    )
    with open_slide(tiny_labels.with_name("test-16.tiff")) as slide:
        fast, exact = (grade_slide(slide, load_model(tmp_path / "model", precision=one)) for one in ("auto", "fp32"))
    assert (fast.precision, fast.answer, exact.answer) == ("int8", "cancer", "cancer")
    assert fast.cancer_probability == pytest.approx(exact.cancer_probability, abs=0.05)
    assert fast.tiles != exact.tiles

    (tmp_path / "model/int8.bin").write_bytes((tmp_path / "model/int8.bin").read_bytes()[::-1])
    with pytest.raises(YaaggsError, match="is damaged"):
        load_model(tmp_path / "model")


NO_CONNECTIONS = """
import sys
events = []
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo", "os.fork") and events.append(event))
import numpy as np
from yaaggs_omero import grade_slide, load_model, open_slide
from yaaggs_omero.model import graphs
from yaaggs_omero.model.detector import new_detector
model = load_model(sys.argv[1])
with open_slide(sys.argv[2]) as slide:
    grade_slide(slide, model)
graphs.quantised(graphs.graph_of(new_detector("test_resnet", False), 64), [np.zeros((64, 64, 3), np.uint8)], True)
print(events, [name for name, module in sys.modules.items() if name.startswith("openvino_telemetry") and module])
"""


def test_grading_and_quantising_open_no_connection_and_load_no_telemetry(tiny_model, tiny_labels, tmp_path):
    command = [sys.executable, "-c", NO_CONNECTIONS, tiny_model, tiny_labels.with_name("test-16.tiff")]
    ran = subprocess.run(command, capture_output=True, text=True, env={"HOME": str(tmp_path)})
    assert ran.stdout.splitlines()[-1:] == ["[] []"], ran.stderr
    assert not (tmp_path / "intel").exists()


def test_grading_on_a_cpu_needs_no_pytorch_once_the_detector_is_compiled(tiny_model, tiny_labels):
    load_model(tiny_model, "cpu")
    program = (
        "import sys; from yaaggs_omero import *; "
        "result = grade_slide(open_slide(sys.argv[2]), load_model(sys.argv[1], 'cpu')); "
        "print(result.grade_group > 0, 'torch' in sys.modules)"
    )
    command = [sys.executable, "-c", program, tiny_model, tiny_labels.with_name("test-16.tiff")]
    assert subprocess.check_output(command, text=True) == "True False\n"
