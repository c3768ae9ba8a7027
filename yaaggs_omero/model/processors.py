"""Which processor runs the networks, and which precisions it has. A machine with no GPU is told without PyTorch."""

import os
from pathlib import Path

from numpy._core._multiarray_umath import __cpu_features__ as cpu_has  # type: ignore[import-not-found, unused-ignore]

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.machine import usable_cores
from yaaggs_omero.model.card import Precision

_GPU_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # of NVIDIA, of AMD, and under Windows' Linux


def chosen_device(asked: str) -> str:
    """Return `cpu`, or PyTorch's name of a GPU that exists. `asked` is as for `--device`."""
    if asked == "cpu" or (asked == "auto" and not any(Path(driver).exists() for driver in _GPU_DRIVERS)):
        return "cpu"
    import torch

    if asked == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(asked)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise YaaggsError(f"PyTorch finds no GPU {asked!r} on this machine. Check its driver, or use --device cpu.")
    return str(device)


def fast_precisions(device: str, model_format: int = 2) -> dict[Precision, float]:
    """Return the precisions that this hardware has, each with about its share of the time in fp32."""
    if device != "cpu":
        return {Precision.FP16: 0.4}
    costs = {Precision.BF16: 0.5} if cpu_has.get("AVX512BF16") else {}
    if cpu_has.get("AVX512VNNI"):
        costs[Precision.INT8] = 0.35
    elif cpu_has.get("AVX2") and model_format > 1:  # the sums of format 1's int8 can overflow without VNNI
        costs[Precision.INT8] = 0.55
    return costs


def network_threads() -> int:
    """Return how many threads run a network on the CPU: one for each core, or fewer if `OMP_NUM_THREADS` says so."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(usable_cores(), int(asked)) if asked.isdecimal() and int(asked) else usable_cores()
