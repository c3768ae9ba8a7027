"""On a real local Dask cluster."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from unittest import mock

import psutil
import pytest
from distributed import Client, LocalCluster

from tests.cli.running import reasons_in, run
from tests.daemon.jobs import ScriptedJob
from tests.waiting import eventually
from yaaggs_omero.app.opening import SlideOpener
from yaaggs_omero.daemon.dask_cluster import DaskWorkers
from yaaggs_omero.daemon.job import GradingJob
from yaaggs_omero.errors import UnavailableError, YaaggsError
from yaaggs_omero.machine import usable_cores
from yaaggs_omero.model.card import read_card
from yaaggs_omero.references import Scan
from yaaggs_omero.tissue.synthetic import write_biopsy


@contextmanager
def cluster_of(workers, **variables):
    """Each worker has a nanny, which changes this process's environment too."""
    with mock.patch.dict(os.environ):
        for library in ("OMP", "MKL", "OPENBLAS"):
            os.environ.pop(f"{library}_NUM_THREADS", None)
        os.environ.update(variables)
        with LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
            yield cluster.scheduler_address


@pytest.fixture(scope="module")
def scheduler():
    with cluster_of(2) as address:
        yield address


def threads_on(scheduler, folder):
    (slide := folder / "a.svs").write_text("threads")
    with closing(DaskWorkers(ScriptedJob(), scheduler, deadline_s=120)) as workers:
        [(_, outcome)] = workers.outcomes([Scan(slide, "a")])
    return outcome.message


@pytest.mark.parametrize("variables", [{}, {"OMP_NUM_THREADS": "3"}], ids=["by default", "unless told otherwise"])
def test_a_worker_with_a_nanny_uses_every_core(variables, tmp_path):
    with cluster_of(1, **variables) as scheduler:
        expected = variables.get("OMP_NUM_THREADS", str(usable_cores()))
        assert threads_on(scheduler, tmp_path) == str([expected, None, None])


def test_workers_on_one_host_share_its_cores(scheduler, tmp_path):
    share = max(1, min(os.cpu_count() // 2, usable_cores()))
    assert threads_on(scheduler, tmp_path) == str([str(share), None, None])


def grade(scheduler, folder, job=None, **contents):
    for name, content in contents.items():
        (folder / f"{name}.svs").write_text(content)
    with closing(DaskWorkers(job or ScriptedJob(), scheduler, deadline_s=120)) as workers:
        outcomes = workers.outcomes(Scan(folder / f"{name}.svs", name) for name in contents)
        return {scan.name: getattr(outcome, "reason", "graded") for scan, outcome in outcomes}


def test_a_crashing_slide_gets_its_reason_and_the_rest_go_on(scheduler, tmp_path):
    outcomes = grade(scheduler, tmp_path, a="segfault", b="fine", c="no_tissue", d="fine")
    assert outcomes == {"a": "crashed", "b": "graded", "c": "no_tissue", "d": "graded"}


def test_the_slide_of_a_worker_that_is_killed_is_graded_by_another(tmp_path):
    with cluster_of(2) as scheduler, ThreadPoolExecutor() as background:
        outcomes = background.submit(grade, scheduler, tmp_path, a="hang", b="fine")
        eventually(lambda: (tmp_path / "a.pid").exists() and (tmp_path / "a.pid").read_text())
        (tmp_path / "a.svs").write_text("fine")
        psutil.Process(int((tmp_path / "a.pid").read_text())).parent().kill()
        assert outcomes.result(120) == {"a": "graded", "b": "graded"}


def test_a_model_that_will_not_load_there_is_no_slides_fault(scheduler, tmp_path):
    with pytest.raises(YaaggsError, match="On a Dask worker: The weights are damaged"):
        grade(scheduler, tmp_path, ScriptedJob("damaged"), a="fine")


def test_a_cluster_without_workers_is_an_outage(tmp_path):
    empty = LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None)
    with empty, pytest.raises(UnavailableError, match="no workers"):
        grade(empty.scheduler_address, tmp_path, a="fine")


def test_grade_runs_the_real_model_on_the_cluster(scheduler, tiny_model, tmp_path):
    slide = write_biopsy(tmp_path / "a.tiff", grade_group=4, seed=1, length_mm=1.5)
    outcome = run("grade", slide, "--model", tiny_model, "--out", tmp_path / "out", "--scheduler", scheduler)
    assert (outcome.exit_code, reasons_in(tmp_path / "out")) == (0, {"a.tiff": None})


def test_a_worker_loads_the_model_once_for_all_its_slides(tiny_model, tiny_labels):
    job = GradingJob(SlideOpener().visit, tiny_model, read_card(tiny_model).id, "cpu", "fp32")
    scans = [Scan(file, file.name) for file in sorted(tiny_labels.parent.glob("test-*.tiff"))]
    with cluster_of(1) as scheduler, Client(scheduler) as client, closing(DaskWorkers(job, scheduler, 120)) as workers:
        (worker,) = map(psutil.Process, client.run(os.getpid).values())
        assert len({frozenset(worker.children()) for _ in workers.outcomes(scans)}) == 1


def test_train_encodes_on_the_cluster_and_outlives_a_killed_worker(tiny_labels, tmp_path, own_cache):
    options = "--backbone", "test_resnet", "--no-pretrained", "--method", "frozen"
    with cluster_of(2) as scheduler, ThreadPoolExecutor() as background:
        with Client(scheduler, set_as_default=False) as client:
            victim = psutil.Process(next(iter(client.run(os.getpid).values())))
        outcome = background.submit(
            run, "train", "--labels", tiny_labels, "--out", tmp_path / "model", *options, "--scheduler", scheduler
        )
        eventually(victim.children)
        victim.kill()
        assert outcome.result(240).exit_code == 0
    assert len(list(own_cache.glob("features/*"))) == 13
    assert read_card(tmp_path / "model").training.unreadable == 0
