"""Prometheus's own promtool runs deploy/alerts.yml on what a daemon really serves at /metrics."""

import json
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.daemon.lab import by_pattern
from tests.daemon.test_monitoring import OPENER
from yaaggs_omero.app.config import Config
from yaaggs_omero.app.operate import read_status
from yaaggs_omero.daemon import monitoring, status
from yaaggs_omero.errors import UnavailableError, YaaggsError

PROMTOOL = shutil.which("promtool") or shutil.which("promtool", path=Path(sys.executable).parent)
pytestmark = pytest.mark.skipif(not PROMTOOL, reason="Prometheus's promtool is needed. .ci/run installs it")

RULES = Path(__file__).parents[2] / "deploy" / "alerts.yml"
TARGET = {"job": "yaaggs-omero", "instance": "grader:9464"}
SCRAPES_AN_HOUR = 12
DOWN = {("up", ()): 0}


def scrape(lab, problems=(), **changes):
    """Return the samples that Prometheus would store for the lab's daemon, with `changes` made to its status."""
    state = read_status(Config(out=lab.out, **lab.config)).model_copy(update=changes)
    with monitoring.monitoring("127.0.0.1", 0, lambda: state, lambda: problems) as port:
        text = OPENER.open(f"http://127.0.0.1:{port}/metrics").read().decode()
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {("up", ()): 1} | {(one.name, tuple(one.labels.items())): one.value for one in samples}


def firing(*spells):
    """Return the alerts that fire at the end of these spells, each of which is some hours and one scrape."""
    series = []
    for name, labels in {key for _, samples in spells for key in samples}:
        runs = ((samples.get((name, labels)), round(hours * SCRAPES_AN_HOUR)) for hours, samples in spells)
        values = " ".join(f"_x{count}" if value is None else f"{value}+0x{count - 1}" for value, count in runs)
        selector = ",".join(f'{label}="{text}"' for label, text in (TARGET | dict(labels)).items())
        series.append({"series": f"{name}{{{selector}}}", "values": values})
    end = f"{round(60 * sum(hours for hours, _ in spells)) - 5}m"
    # We expect no alert, so that promtool lists those that fire.
    question = {"expr": 'ALERTS{alertstate="firing"}', "eval_time": end, "exp_samples": []}
    test = {"interval": "5m", "input_series": series, "promql_expr_test": [question]}
    file = json.dumps({"rule_files": [str(RULES)], "evaluation_interval": "5m", "tests": [test]})
    run = subprocess.run([PROMTOOL, "test", "rules", "/dev/stdin"], input=file, capture_output=True, text=True)
    alerts = set(re.findall(r'alertname="Yaaggs(\w+)"', run.stdout + run.stderr))
    assert alerts or run.returncode == 0, run.stdout + run.stderr
    return alerts


def recent(benign, cancer, flagged):
    groups = [benign, cancer, 0, 0, 0, 0]
    return {"recent_slides": benign + cancer, "recent_grade_groups": groups, "recent_flagged": flagged}


@pytest.fixture
def healthy(lab):
    lab.add(S1_A1="benign", S1_B1="3", S1_C1="no_tissue")
    lab.run()
    return scrape(lab)


def test_a_healthy_daemon_raises_no_alert_even_across_a_restart(healthy):
    assert firing((26, healthy), (1 / 6, DOWN)) == set()


def test_a_daemon_that_is_gone_or_stands_still_is_down(lab, healthy):
    with lab.daemon() as daemon:
        daemon.last_step -= 3600
        still = scrape(lab, monitoring.problems_of(daemon, 60))
    assert firing((1, healthy), (0.5, DOWN)) == firing((1, healthy), (0.5, still)) == {"Down"}


@pytest.mark.parametrize("error", [UnavailableError("It is down."), YaaggsError("It refuses this result.")])
def test_a_result_that_stays_unpublished_is_reported(lab, healthy, error):
    lab.project.failures["S2_A1.svs"] = error
    lab.add(S2_A1="3")
    lab.run()
    stuck = scrape(lab)
    assert firing((1, healthy), (1, stuck)) == set()
    assert firing((1, healthy), (3, stuck)) == {"ResultsNotPublished"}


@pytest.mark.parametrize("has_ever_graded", [True, False])
def test_a_slide_on_which_we_fail_is_reported_and_so_is_the_queue_a_day_later(lab, monkeypatch, has_ever_graded):
    lab.add(S2_A1="our_fault", **{"S1_A1": "3"} if has_ever_graded else {})
    lab.run()
    first_day = scrape(lab)
    monkeypatch.setattr(status, "time", SimpleNamespace(time=lambda: time.time() + 25 * 3600))
    assert firing((1, first_day)) == {"OurFault"}
    assert firing((24, first_day), (1, scrape(lab))) == {"OurFault", "QueueStuck"}


def test_a_long_queue_that_moves_is_not_stuck(lab, healthy):
    earlier, later = (scrape(lab, oldest_waiting_s=3 * 86400, by_model={"first": count}) for count in (100, 101))
    assert firing((24, earlier), (1, later)) == set()


def test_a_case_whose_report_has_an_unknown_status_is_reported_after_a_day(lab, tmp_path):
    table = tmp_path / "reports.csv"
    table.write_text("Case,Part,Gleason,Status\nS1,A,3+4,Zwischenbefund XY\n")
    lab.config = by_pattern(tables=[table]) | {"publish": "after_sign_out"}
    lab.add(S1_A1="3")
    lab.run()
    stuck = scrape(lab)
    assert firing((12, stuck)) == set()
    assert firing((25, stuck)) == {"CasesStuck"}


@pytest.mark.parametrize(("hours_before", "before"), [(25, 1), (2, 0)])
def test_many_slides_set_aside_are_reported_for_a_day(lab, healthy, hours_before, before):
    calm, bad = (scrape(lab, not_graded={"no_tissue": count} if count else {}) for count in (before, before + 21))
    assert firing((hours_before, calm), (1, bad)) == {"ManySetAside"}
    assert firing((hours_before, calm), (25, bad)) == set()


def test_a_shift_in_the_answers_is_reported_only_among_enough_slides(lab, healthy):
    usual = scrape(lab, **recent(300, 200, flagged=50))
    assert firing((26, usual), (2, scrape(lab, **recent(280, 220, flagged=70)))) == set()
    assert firing((26, usual), (2, scrape(lab, **recent(300, 200, flagged=150)))) == {"MoreFlagged"}
    assert firing((26, usual), (2, scrape(lab, **recent(200, 300, flagged=50)))) == {"GradeMixShifted"}
    assert firing((26, usual), (2, scrape(lab, **recent(20, 30, flagged=25)))) == set()
