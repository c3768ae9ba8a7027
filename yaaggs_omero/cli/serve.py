"""`serve`: the daemon."""

import logging
import signal
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from yaaggs_omero.cli.options import (
    config_option,
    device_option,
    dry_run_option,
    given,
    mpp_option,
    optional_model_option,
    precision_option,
    results_option,
    scheduler_option,
)

if TYPE_CHECKING:
    from yaaggs_omero.cli.config import Config
    from yaaggs_omero.daemon.loop import Daemon, Tally

WATCH_POLL_S = 5

log = logging.getLogger(__name__)


@click.command()
@config_option
@click.option(
    "--watch",
    "folders",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    help="A folder to watch, with its subfolders. May be repeated.",
)
@optional_model_option
@results_option
@mpp_option
@device_option
@precision_option
@scheduler_option
@click.option("--once", is_flag=True, help="Work off what is there, then exit.")
@dry_run_option
def serve(
    config_file: Path | None,
    folders: tuple[Path, ...],
    model_folder: Path | None,
    out: Path | None,
    mpp: float | None,
    device: str,
    precision: str,
    scheduler: str | None,
    once: bool,
    dry_run: bool,
) -> None:
    """Grade each new scan in OMERO or a folder once, and publish the result.

    Options outrank the configuration file. SIGTERM or Ctrl-C stops the daemon, and the next start carries on.

    \b
    Examples:
      yaaggs-omero serve --config yaaggs-omero.toml
      yaaggs-omero serve --watch scans --model model --out results --once
    """
    if config_file is None and not (folders and model_folder and out):
        raise click.UsageError("Give --config FILE, or all of --watch FOLDER, --model and --out.")
    from yaaggs_omero.cli.assembly import daemon_for
    from yaaggs_omero.cli.config import Config, MonitoringSettings, load_config, overridden

    config = (
        load_config(config_file) if config_file else Config(poll_s=WATCH_POLL_S, monitoring=MonitoringSettings(port=0))
    )
    config = overridden(
        config,
        model=model_folder,
        out=out,
        watch=overridden(config.watch, folders=folders or None),
        grading=overridden(config.grading, **given(mpp=mpp, device=device, precision=precision, scheduler=scheduler)),
    )
    all_done = not (once or dry_run)  # being stopped is how a daemon ends, but it cuts a single run short
    with _until_stopped(), daemon_for(config, dry_run) as daemon:
        if dry_run:
            click.echo("\n".join(daemon.plan()) or "Nothing would be done.")
        elif once:
            _work_off(daemon, config)
        else:
            _run_forever(daemon, config)
        all_done = daemon.all_done
    if not all_done:
        raise SystemExit(1)


def serve_folder_once(folder: Path, model_folder: Path, out: Path, device: str = "auto") -> "Tally":
    """Run the daemon once over slides that are known to be completely written."""
    from yaaggs_omero.cli.assembly import daemon_for
    from yaaggs_omero.cli.config import Config, GradingSettings, WatchSettings

    watch = WatchSettings(folders=(folder,), settle_s=0)
    config = Config(model=model_folder, out=out, watch=watch, grading=GradingSettings(device=device))
    with daemon_for(config) as daemon:
        return _work_off(daemon, config)


def _run_forever(daemon: "Daemon", config: "Config") -> None:
    from yaaggs_omero.daemon.monitoring import monitoring, problems_of

    longest_step_s = config.grading.deadline_s + config.poll_s
    health, listen = partial(problems_of, daemon, longest_step_s), config.monitoring
    with monitoring(listen.host, listen.port, config.ledger_file, health) if listen.port else nullcontext():
        log.info("Started with model %s. Looking for new scans every %g s.", daemon.card.id, config.poll_s)
        daemon.run_forever(config.poll_s)


def _work_off(daemon: "Daemon", config: "Config") -> "Tally":
    tally = daemon.run_once(config.watch.settle_s if config.watch.folders else 0)
    log.info("%d graded, %d not graded, %d still arriving.", tally.graded, tally.not_graded, tally.waiting)
    return tally


@contextmanager
def _until_stopped() -> Iterator[None]:
    """SIGTERM unwinds as Ctrl-C does, which stops the workers, logs out and frees the ledger."""
    previous = {stop: signal.signal(stop, signal.default_int_handler) for stop in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield
    except KeyboardInterrupt:
        log.info("Stopped.")
    finally:
        for stop, handler in previous.items():
            signal.signal(stop, handler)
