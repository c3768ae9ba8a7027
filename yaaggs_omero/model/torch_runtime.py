"""Run a detector that is held in PyTorch over many patches."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import torch

from yaaggs_omero.model.card import Precision
from yaaggs_omero.model.detector import Detector
from yaaggs_omero.model.feature_map import Encoder, Values
from yaaggs_omero.slide import Pixels

_CUDA_BATCH = 64  # a quarter of this where each patch becomes several pictures
_CPU_BATCH = 2  # a CPU is fastest while a batch fits in its cache


def has_fast_bf16(device: torch.device) -> bool:
    """Return whether the device computes in bf16. Elsewhere it is emulated, and several times slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def torch_encoder(detector: Detector, precision: Precision = Precision.FP32) -> Encoder:
    device = detector.eval().mean.device
    on_gpu = device.type == "cuda"
    size = _CPU_BATCH if not on_gpu else _CUDA_BATCH // 4 if detector.description.picture_px else _CUDA_BATCH
    half = {Precision.BF16: torch.bfloat16, Precision.FP16: torch.float16}.get(precision)

    @torch.no_grad()
    def encode(patches: Iterable[Pixels]) -> Iterator[Values]:
        stream = iter(patches)
        while batch := list(islice(stream, size)):
            pixels = torch.from_numpy(np.stack(batch))  # still bytes: they are normalised on the device
            pixels = pixels.pin_memory().to(device, non_blocking=True) if on_gpu else pixels
            # A GPU's convolutions would otherwise pass off a shorter format as fp32.
            exact = torch.backends.cudnn.flags(enabled=True, allow_tf32=False)
            with exact, torch.autocast(device.type, half, enabled=half is not None):
                rows = detector(pixels)
            yield from rows.float().cpu().numpy()

    return encode
