import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from tests.daemon.jobs import ScriptedJob
from tests.waiting import eventually, has_ended
from yaaggs_omero.daemon.job import GradingJob, Report
from yaaggs_omero.daemon.workers import LocalWorkers
from yaaggs_omero.errors import OurFaultError, Reason, UnavailableError, YaaggsError
from yaaggs_omero.model.card import read_card_for_grading
from yaaggs_omero.references import Scan


@pytest.fixture
def scans(tmp_path):
    def write(*contents):
        paths = [tmp_path / f"Smith {number}.svs" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content)
        return [Scan(path, path.name) for path in paths]

    return write


def outcomes(scans, job=None, count=1, deadline_s=120):
    with closing(LocalWorkers(job or ScriptedJob(), count, deadline_s)) as workers:
        found = dict(workers.outcomes(scans))
    return [found[scan] for scan in scans]


def pid_of(report):
    return int(report.result.software)


def hanging_pid(scan):
    file = scan.reference.with_suffix(".pid")
    return int(eventually(lambda: file.exists() and file.read_text()))


def test_one_worker_serves_slide_after_slide_and_ends_on_close(scans):
    first, bad, away, last = outcomes(scans("fine", "no_tissue", "away", "fine"))
    assert bad.reason == Reason.NO_TISSUE
    assert isinstance(away, UnavailableError)
    assert pid_of(first) == pid_of(last) != os.getpid()
    assert has_ended(pid_of(last))


def test_a_slide_that_crashes_its_worker_gets_a_reason_and_the_rest_go_on(scans):
    crashed, *rest = outcomes(scans("segfault", "fine", "fine"), count=2)
    assert crashed.reason == Reason.CRASHED
    assert "Segmentation fault" in crashed.message
    assert all(isinstance(outcome, Report) for outcome in rest)


def test_a_crash_is_our_fault_if_a_sound_slide_crashes_too_or_the_worker_was_killed(scans):
    crashed, killed, fine = outcomes(scans("segfault", "killed", "fine"), ScriptedJob("segfaulting"))
    assert (type(crashed), type(killed), type(fine)) == (OurFaultError, OurFaultError, Report)
    assert "Memory may have run out" in str(killed)


def test_a_worker_sets_its_threads_before_numpy_reads_them():
    program = "import sys, yaaggs_omero.cli.main, yaaggs_omero.daemon.worker_start; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_the_real_job_passes_its_rehearsal_only_while_the_readers_work(tiny_model, monkeypatch):
    job = GradingJob(None, tiny_model, read_card_for_grading(tiny_model).id, "cpu", "fp32")
    job.rehearse()
    monkeypatch.delattr("tifffile.TiffFile")
    with pytest.raises(OurFaultError):
        job.rehearse()


def test_a_slide_that_hangs_gets_a_reason_and_its_worker_is_ended(scans):
    hanging, fine = scans("hang", "fine")
    timed_out, graded = outcomes([hanging, fine], deadline_s=2)
    assert timed_out.reason == Reason.TIMED_OUT
    assert isinstance(graded, Report)
    assert has_ended(hanging_pid(hanging))


def test_an_unexpected_error_replaces_the_worker_and_never_names_the_slide(scans, capfd):
    before, crashed, after = outcomes(scans("fine", "bug", "fine"))
    assert isinstance(crashed, OurFaultError)
    assert "ValueError at jobs.py" in str(crashed)
    assert "Smith" not in str(crashed) + capfd.readouterr().err
    assert pid_of(before) != pid_of(after)


@pytest.mark.parametrize(("model", "message"), [("damaged", "weights are damaged"), ("crashing", "cannot be loaded")])
def test_a_model_that_will_not_load_is_one_error_and_no_verdict(scans, model, message):
    with closing(LocalWorkers(ScriptedJob(model), 1, 120)) as workers, pytest.raises(YaaggsError, match=message):
        next(workers.outcomes(scans("fine", "fine")))


def test_a_worker_that_died_while_idle_is_replaced_for_the_next_slide(scans):
    slides = scans("fine")
    with closing(LocalWorkers(ScriptedJob(), 1, 120)) as workers:
        [(_, first)] = workers.outcomes(slides)
        os.kill(pid_of(first), signal.SIGKILL)
        eventually(lambda: has_ended(pid_of(first)))
        [(_, second)] = workers.outcomes(slides)
    assert pid_of(second) != pid_of(first)


def test_workers_do_not_outlive_a_killed_coordinator(scans):
    [hanging] = scans("hang")
    coordinator = multiprocessing.get_context("spawn").Process(target=outcomes, args=[[hanging]])
    coordinator.start()
    try:
        worker = hanging_pid(hanging)
        assert not has_ended(worker)
    finally:
        coordinator.kill()
        coordinator.join()
    eventually(lambda: has_ended(worker))
