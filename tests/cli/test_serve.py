import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.cli.running import WATCH, damaged_copy, reasons_in, run, watching, write_mixed_slides, write_project
from tests.snapshots import snapshot
from tests.waiting import eventually, has_ended
from yaaggs_omero.record.results_folder import ResultsFolder
from yaaggs_omero.tissue.synthetic import draw_biopsy, write_biopsy


def forbid_workers(monkeypatch):
    monkeypatch.setattr("yaaggs_omero.daemon.workers.ProcessPool", lambda *_, **__: pytest.fail("a worker was started"))


def test_a_folder_of_good_and_bad_slides_is_worked_off_once(scans, tiny_model, configure, monkeypatch, capfd):
    expected, out = write_mixed_slides(scans), scans / "results"
    command = ("serve", "--config", configure(WATCH), "--out", out, "--once")
    first = run(*command)
    assert (first.exit_code, reasons_in(out)) == (1, expected)
    assert first.stderr.count("not graded (") == len(expected) - 1
    assert "Smith" not in first.output + capfd.readouterr().err

    before = snapshot(scans)
    forbid_workers(monkeypatch)
    assert run(*command).exit_code == 0
    assert run("serve", "--watch", scans, "--model", tiny_model, "--out", out, "--once").exit_code == 0
    assert snapshot(scans) == before


def test_scans_go_from_omero_to_the_results_folder_omero_and_qupath(standin, configure, tmp_path, out, monkeypatch):
    good = standin.add_image(write_biopsy(tmp_path / "Smith.tiff", grade_group=3, seed=1, length_mm=1.5))
    bad = standin.add_image(draw_biopsy(0, 0, 1), "Smith without pixel size")
    importing = standin.add_image(draw_biopsy(0, 0, 1), "Smith importing", mpp=1, import_steps=1)
    read_only = standin.add_group("read-only", members=["alice", "yaaggs"])
    standin.add_image(draw_biopsy(0, 0, 1), "Smith read-only", mpp=1, group=read_only)
    project = tmp_path / "project"
    write_project(project, good)
    command = (
        "serve",
        "--once",
        "--config",
        configure(f'{watching(standin, read_only)}[[qupath]]\nproject = "project"'),
    )

    first = run(*command)
    assert first.exit_code == 1
    assert reasons_in(out) == {
        "Smith.tiff": None,
        "Smith without pixel size": "no_pixel_size",
        "Smith read-only": "no_permission",
    }
    assert f"Image:{good} graded" in first.stderr
    assert "Smith" not in first.output
    assert "s3cret" not in first.output
    assert not standin.pyramid(importing).is_ruined
    assert standin.session_keys == []
    result, folder = next(each for each in ResultsFolder(out).results() if each[0].status == "graded")
    assert dict(standin.published(good).files) == {
        name: (folder / name).read_bytes() for name in ("detections.geojson", "overview.png")
    }
    assert result.headline in standin.published(good).tags[0]
    assert "Not graded" in standin.published(bad).tags[0]
    assert [file.name for file in project.rglob("*.geojson")] == ["1.geojson"]

    before = snapshot(tmp_path)
    standin.calls.clear()
    forbid_workers(monkeypatch)
    assert run(*command).exit_code == 0
    assert snapshot(tmp_path) == before
    assert not [call for call in standin.calls if call.startswith(("save", "submit", "write"))]

    write_project(project, good, bad)
    assert run(*command).exit_code == 0
    assert (project / "yaaggs" / "2.geojson").exists()


def test_a_wrong_password_is_one_message(standin, configure, out, monkeypatch):
    standin.add_image(draw_biopsy(0, 0, 1), mpp=1)
    monkeypatch.setenv("YAAGGS_OMERO_PASSWORD", "hunter2")
    outcome = run("serve", "--config", configure(watching(standin)), "--once")
    [message] = outcome.output.splitlines()
    assert (outcome.exit_code, reasons_in(out)) == (1, {})
    assert "password" in message
    assert "hunter2" not in message


def test_a_single_run_reports_a_server_that_is_down(standin, configure):
    standin.stop()
    outcome = run("serve", "--config", configure(watching(standin)), "--once")
    assert (outcome.exit_code, outcome.stderr.count("cannot be reached")) == (1, 1)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_the_daemon_outlasts_a_missing_share_refuses_a_rival_and_stops_cleanly_in_mid_slide(
    configure, tmp_path, out, stop
):
    config, log = configure(f"poll_s = 0.05\n{WATCH}[monitoring]\nport = 0"), tmp_path / "log"
    with log.open("w") as stderr:
        daemon = psutil.Popen(
            [sys.executable, "-m", "tests.daemon.program", "serve", "--config", config],
            cwd=Path(__file__).parents[2],
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            start_new_session=True,
        )
    try:
        eventually(lambda: "cannot be read" in log.read_text())
        assert "Another daemon" in run("serve", "--config", config, "--once").stderr
        share = tmp_path / "share"
        share.mkdir()
        (share / "a.svs").write_text("fine")
        (share / "b.svs").write_text("hang")
        share.rename(tmp_path / "scans")
        eventually(lambda: (tmp_path / "scans" / "b.pid").exists() and "Slide 1 graded" in log.read_text())
        children = daemon.children()
        os.killpg(daemon.pid, stop)  # the whole group, as systemd and a terminal do
        assert daemon.wait(120) == 0
    finally:
        if daemon.poll() is None:
            daemon.kill()
    eventually(lambda: all(has_ended(child.pid) for child in children))
    assert reasons_in(out) == {"a.svs": None}
    assert log.read_text().endswith("Slide 1 graded: Grade group 3\nStopped.\n")


def test_a_dry_run_says_what_would_be_graded_and_writes_nothing(scans, tiny_model, out, tmp_path):
    (scans / "a.svs").write_text("fine")
    before = snapshot(tmp_path)
    outcome = run("serve", "--watch", scans, "--model", tiny_model, "--out", out, "--dry-run")
    assert (outcome.exit_code, snapshot(tmp_path)) == (0, before)
    assert outcome.stdout == f"Would grade {scans / 'a.svs'}, once its copy or import is over\n"


def test_since_leaves_out_earlier_imports_and_files(standin, scans, configure):
    standin.add_image(draw_biopsy(0, 0, 1), mpp=1)
    (scans / "a.svs").write_text("fine")
    plans = [
        run("serve", "--dry-run", "--config", configure(f"since = {day}\n{watching(standin)}{WATCH}")).stdout
        for day in ("2000-01-01", "2200-01-01")
    ]
    assert (plans[0].count("Would grade"), plans[1]) == (2, "Nothing would be done.\n")


def test_only_options_that_were_typed_outrank_the_file(scans, configure, monkeypatch):
    jobs = []
    monkeypatch.setattr("yaaggs_omero.app.assembly.GradingJob", lambda *parts: jobs.append(parts[3:]))
    monkeypatch.setattr("yaaggs_omero.app.assembly.device_for", lambda grading: grading.device)
    config = configure(f'{WATCH}[grading]\ndevice = "cuda:1"\nprecision = "fp32"')
    run("serve", "--config", config, "--dry-run", "--precision", "auto")
    assert jobs == [("cuda:1", "auto")]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "nothing to watch"),
        (f'{WATCH}[[qupath]]\nproject = "project"', "publish_demonstration = true"),
        ('[omero]\nhost = "127.0.0.1"\nuser = "yaaggs"\ngroups = [3]', "publish_demonstration = true"),
    ],
)
def test_a_configuration_that_cannot_work_is_refused_before_anything_is_written(configure, out, text, named):
    if "[omero]" in text:
        pytest.importorskip("Ice")
    outcome = run("serve", "--config", configure(text), "--once")
    assert (outcome.exit_code, out.exists()) == (1, False)
    assert named in outcome.stderr


def test_a_damaged_model_is_one_message_and_no_result(scans, tiny_model, tmp_path, out):
    outcome = run("serve", "--watch", scans, "--model", damaged_copy(tiny_model, tmp_path / "model"), "--out", out)
    assert (outcome.exit_code, len(outcome.output.splitlines()), out.exists()) == (1, 1, False)


def test_watching_without_a_model_is_wrong_usage(scans, out):
    assert run("serve", "--watch", scans, "--out", out).exit_code == 2
