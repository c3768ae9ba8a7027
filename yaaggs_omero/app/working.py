"""Where the networks run: on which device, and in this machine's workers or in Dask's."""

import importlib.util
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

from yaaggs_omero.app.config import GradingSettings
from yaaggs_omero.daemon.job import Job, Product
from yaaggs_omero.daemon.workers import LocalWorkers, Workers
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.processors import Device, may_have_gpu, tried_device


def workers_of(job: Job[Product], grading: GradingSettings) -> Workers[Product]:
    if grading.scheduler is None:
        return LocalWorkers(job, grading.workers, grading.deadline_s)
    if not importlib.util.find_spec("distributed"):
        raise YaaggsError("A scheduler needs Dask. Install it with `pip install 'yaaggs-omero[dask]'`.")
    from yaaggs_omero.daemon.dask_cluster import DaskWorkers

    return DaskWorkers(job, grading.scheduler, grading.deadline_s)


def device_for(grading: GradingSettings) -> str:
    """Return the device for the workers, before any slide needs it. Each of Dask's workers tries its own."""
    return grading.device if grading.scheduler else device_here(grading.device).announced()


def device_here(asked: str) -> Device:
    """Try this machine's GPU in another process, so that a daemon need not hold PyTorch in its memory."""
    if not may_have_gpu(asked):
        return Device("cpu")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(tried_device, asked).result()
