"""No GPU is needed: PyTorch is made to answer as it does on machines whose card or driver it cannot use."""

import re

import pytest
import torch

from yaaggs_omero.app.working import device_here
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model import processors
from yaaggs_omero.model.processors import chosen_device

# Whether PyTorch finds the GPU, the CUDA that it was built for, and what the user is told.
FAULTS = {
    "an old card": (True, "13.0", "no kernel image.*CUDA 12.6"),
    "an old driver": (False, "13.0", "finds no GPU.*driver 580"),
    "a build for the CPU": (False, None, "scripts/setup --gpu"),
}


@pytest.fixture(params=FAULTS)
def message(request, monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("no kernel image is available")

    is_found, cuda, words = FAULTS[request.param]
    monkeypatch.setattr(processors, "_GPU_DRIVERS", ["/"])
    monkeypatch.setattr(torch.cuda, "is_available", lambda: is_found)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: int(is_found))
    monkeypatch.setattr(torch.version, "cuda", cuda)
    monkeypatch.setattr(torch, "ones", fail)
    return words


def test_a_gpu_that_was_asked_for_and_cannot_compute_is_refused_with_the_cure(message):
    with pytest.raises(YaaggsError, match=message):
        chosen_device("cuda")


def test_auto_says_the_same_and_goes_on_with_the_cpu(message, caplog):
    assert chosen_device("auto") == "cpu"
    assert re.search(f"{message}.*the CPU is used", caplog.text)


def test_a_command_tries_its_gpu_before_any_slide():
    with pytest.raises(YaaggsError, match="no GPU 'cuda:99'"):
        device_here("cuda:99")
