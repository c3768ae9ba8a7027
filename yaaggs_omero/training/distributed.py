"""Training in the several processes that `torchrun` starts. Everything here also works with one process.

The processes pass patches, features and checkpoints to each other through the cache.
"""

import logging
import os
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from yaaggs_omero.cache import cache_folder
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.processors import chosen_device

Item = TypeVar("Item")

_LONGEST_WAIT = timedelta(hours=12)  # for the slowest process to read its share of the slides


@contextmanager
def joined(device_name: str) -> Iterator[torch.device]:
    """Join the other processes, and yield this process's device."""
    device = torch.device(chosen_device(device_name))
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield device
        return
    if device.type == "cuda":
        torch.cuda.set_device(device := torch.device(chosen_device(f"cuda:{os.environ['LOCAL_RANK']}")))
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_LONGEST_WAIT)
    try:
        if not is_leader():
            logging.getLogger("yaaggs_omero").setLevel(logging.WARNING)
        _require_one_cache()
        yield device
    finally:
        distributed.destroy_process_group()


def is_leader() -> bool:
    return _rank() == 0


def size() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def share_of(items: Sequence[Item]) -> Sequence[Item]:
    return items[_rank() :: size()]


def merged(own: dict[Any, Item]) -> dict[Any, Item]:
    """Return the entries of all processes in one dictionary, once all have called this."""
    if size() == 1:
        return own
    everyones: list[Any] = [None] * size()
    distributed.all_gather_object(everyones, own)
    return {key: value for theirs in everyones for key, value in theirs.items()}


def wait() -> None:
    merged({})


def in_parallel(network: nn.Module) -> nn.Module:
    """Wrap the network so that its backward pass averages the gradients of all processes."""
    # Some backbones have parameters that their features do not depend on.
    return DistributedDataParallel(network, find_unused_parameters=True) if size() > 1 else network


def average(tensors: Iterable[Tensor]) -> None:
    """Replace each floating-point tensor by its mean over all processes."""
    for tensor in tensors:
        if size() > 1 and tensor.is_floating_point():
            distributed.all_reduce(tensor.div_(size()))


def _rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def _require_one_cache() -> None:
    token = cache_folder("checkpoints") / secrets.token_hex(8)
    token.touch()
    try:
        names = merged({_rank(): token.name}).values()
        is_shared = all(merged({_rank(): all(token.with_name(name).exists() for name in names)}).values())
    finally:
        token.unlink()
    if not is_shared:
        raise YaaggsError("The machines do not share a cache. Set YAAGGS_CACHE to a folder that all of them can reach.")
