"""Which processor runs the networks, and which precisions it has. A machine with no GPU is told without PyTorch."""

import logging
import os
import sys
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from numpy._core._multiarray_umath import __cpu_features__ as cpu_has  # type: ignore[import-not-found, unused-ignore]

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.machine import usable_cores
from yaaggs_omero.model.card import Precision

VNNI, BF16 = "AVX512VNNI", "AVX512BF16"  # as NumPy names them
_GPU_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # of NVIDIA, of AMD, and under Windows' Linux
_CURE = (
    "A PyTorch for CUDA 13 needs NVIDIA's driver 580, and a card of compute capability 7.5, as `nvidia-smi "
    "--query-gpu=driver_version,compute_cap --format=csv` shows. Update the driver or, for an older card, install a "
    "PyTorch that was built for CUDA 12.6, from pytorch.org."
)


@dataclass(frozen=True)
class Device:
    name: str  # `cpu`, or PyTorch's name of a GPU that computes
    model: str = "CPU"
    problem: str | None = None  # why this machine's GPU is not used

    def announced(self) -> str:
        """Return the name, after a warning if a GPU is going to waste."""
        if self.problem:
            logging.getLogger(__name__).warning("%s Until then, the CPU is used.", self.problem)
        return self.name


def chosen_device(asked: str) -> str:
    """Return `cpu`, or PyTorch's name of a GPU that computes. `asked` is as for `--device`."""
    return tried_device(asked).announced()


def may_have_gpu(asked: str) -> bool:
    return asked != "cpu" and (asked != "auto" or _has_driver())


def tried_device(asked: str) -> Device:
    """Run a real kernel on the GPU, since PyTorch also finds cards and drivers that are too old for its kernels."""
    if asked == "cpu" or not (may_have_gpu(asked) or "torch" in sys.modules):
        return Device("cpu")
    import torch

    device = torch.device("cuda" if asked == "auto" else asked)
    with warnings.catch_warnings(action="ignore"):  # our own message says the same, once
        if torch.cuda.is_available() and (device.index or 0) < torch.cuda.device_count():
            try:
                ones = torch.ones(1, 3, 8, 8, device=device)
                torch.nn.functional.conv2d(ones @ ones, ones).item()
                return Device(str(device), torch.cuda.get_device_name(device))
            except (RuntimeError, AssertionError) as error:
                cause = str(error).strip().partition("\n")[0]
                cure = "Another program may be using it." if "memory" in cause or "busy" in cause else _CURE
                problem = f"PyTorch {torch.__version__} finds a GPU, but cannot compute on it ({cause}). {cure}"
        elif not _has_driver() and asked == "auto":
            return Device("cpu")
        elif not _has_driver() or torch.cuda.is_available():
            problem = f"PyTorch finds no GPU {asked!r} on this machine. Check that `nvidia-smi` lists it."
        elif not (torch.version.cuda or torch.version.hip):
            problem = "This machine has a GPU, but this PyTorch was built without CUDA. Run `scripts/setup --gpu`."
        else:
            problem = f"PyTorch {torch.__version__} finds no GPU, though this machine has a driver for one. {_CURE}"
    if asked != "auto":
        raise YaaggsError(f"{problem} Or use --device cpu.")
    return Device("cpu", problem=problem)


def _has_driver() -> bool:
    return any(Path(driver).exists() for driver in _GPU_DRIVERS)


def fast_precisions(device: str, int8_needs: Collection[str] = ("AVX2",)) -> list[Precision]:
    """Return the precisions beside fp32 that this hardware has, the fastest first."""
    if device != "cpu":
        return [Precision.FP16]
    needs = {Precision.INT8: int8_needs, Precision.BF16: [BF16]}
    return [precision for precision in needs if set(needs[precision]) <= set(instructions())]


def instructions() -> tuple[str, ...]:
    """Return those of this processor's instructions that make a lower precision fast. OpenVINO finds AMX by itself."""
    return tuple(name for name in ("AVX2", VNNI, BF16) if cpu_has.get(name))


def network_threads() -> int:
    """Return how many threads run a network on the CPU: one for each core, or fewer if `OMP_NUM_THREADS` says so."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(usable_cores(), int(asked)) if asked.isdecimal() and int(asked) else usable_cores()
