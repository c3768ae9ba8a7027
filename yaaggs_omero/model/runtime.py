"""Run the detector over many patches."""

import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.detector import Detector
from yaaggs_omero.slides.slide import Pixels

Encoder = Callable[[Iterable[Pixels]], Tensor]  # one row of features for each patch, on the CPU


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise YaaggsError(f"PyTorch finds no GPU {name!r} on this machine. Check its driver, or use --device cpu.")
    return device


def has_fast_bf16(device: torch.device) -> bool:
    """Elsewhere bf16 is emulated, and several times slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def encoder_for(detector: Detector, patch_px: int, long_job: bool = False, bf16: bool = False) -> Encoder:
    """Compiling for OpenVINO takes seconds, and pays only over a long job on a CPU."""
    detector.eval()
    if long_job and detector.mean.device.type == "cpu":
        return _openvino_encoder(detector, patch_px, bf16)
    return _torch_encoder(detector, bf16)


def _torch_encoder(detector: Detector, bf16: bool) -> Encoder:
    device = detector.mean.device
    batch_size = 2 if device.type == "cpu" else 64  # a CPU is fastest while a batch fits in its cache

    @torch.no_grad()
    def encode(patches: Iterable[Pixels]) -> Tensor:
        stream, features = iter(patches), []
        while batch := list(islice(stream, batch_size)):
            with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
                features.append(detector(torch.from_numpy(np.stack(batch)).to(device)))
        return torch.cat(features).float().cpu()

    return encode


def _openvino_encoder(detector: Detector, patch_px: int, bf16: bool) -> Encoder:
    # OpenVINO's telemetry sends on import. When it cannot be imported, OpenVINO does without.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    example = torch.zeros(1, patch_px, patch_px, 3, dtype=torch.uint8)
    with warnings.catch_warnings(action="ignore"):  # about tracing, which is right for one fixed input size
        graph = openvino.convert_model(detector, example_input=example, input=list(example.shape))
    settings = {
        "PERFORMANCE_HINT": "THROUGHPUT",
        "INFERENCE_PRECISION_HINT": "bf16" if bf16 else "f32",
        "INFERENCE_NUM_THREADS": torch.get_num_threads(),
        "ENABLE_CPU_PINNING": False,
    }
    compiled = openvino.compile_model(graph, "CPU", settings)
    requests = [compiled.create_infer_request() for _ in range(compiled.get_property("NUM_STREAMS") + 1)]

    def encode(patches: Iterable[Pixels]) -> Tensor:
        running: deque[openvino.InferRequest] = deque()
        features = []

        def finish_oldest() -> None:
            request = running.popleft()
            request.wait()
            features.append(request.get_output_tensor().data.copy())

        try:
            for index, pixels in enumerate(patches):
                if len(running) == len(requests):
                    finish_oldest()
                running.append(requests[index % len(requests)])
                running[-1].start_async(pixels[None])
        finally:  # also after a failed read, or the next slide would find the requests busy
            while running:
                finish_oldest()
        return torch.from_numpy(np.concatenate(features))

    return encode
