"""Options that mean the same in every command."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
from click.core import ParameterSource

from yaaggs_omero.machine import DEVICE_PATTERN

if TYPE_CHECKING:
    from yaaggs_omero.app.config import Config

Command = TypeVar("Command", bound=Callable[..., Any])


def given(**options: Any) -> dict[str, Any]:
    """Those options that the user typed. A default must not outrank the configuration file."""
    source_of = click.get_current_context().get_parameter_source
    return {name: value for name, value in options.items() if source_of(name) is not ParameterSource.DEFAULT}


def daemon_config(config_file: Path | None, out: Path | None) -> "Config":
    """The daemon that `--config` or `--out` stands for."""
    if config_file is None and out is None:
        raise click.UsageError("Give --config FILE or --out FOLDER, as for serve.")
    return config_from(config_file).model_copy(update={"out": out} if out else {})


def config_from(config_file: Path | None) -> "Config":
    from yaaggs_omero.app.config import Config, load_config

    return load_config(config_file) if config_file else Config()


def pairs(_context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    halves = [value.partition("=") for value in values]
    if not all(left and right for left, _, right in halves):
        raise click.BadParameter(f"write it as {option.metavar}.")
    return {left: right for left, _, right in halves}


def _checked_mpp(_context: click.Context, _option: click.Parameter, mpp: float | None) -> float | None:
    if mpp is not None and not 0 < mpp < math.inf:
        raise click.BadParameter(f"{mpp:g} is not a pixel size. A 20x scan has about 0.5, and a 40x scan about 0.25.")
    return mpp


def _checked_device(_context: click.Context, _option: click.Parameter, device: str) -> str:
    if not re.match(DEVICE_PATTERN, device):
        raise click.BadParameter(f"{device!r} is not one of auto, cpu, cuda or cuda:N.")
    return device


def _pattern(_context: click.Context, _option: click.Parameter, pattern: str | None) -> re.Pattern[str] | None:
    try:
        return re.compile(pattern) if pattern else None
    except re.error as error:
        raise click.BadParameter(f"it is not a regular expression: {error}.") from error


case_pattern_option = click.option(
    "--case-pattern",
    callback=_pattern,
    metavar="REGEX",
    help="Reads a slide's name, by the named groups case, part, block, level, stain and rescan. "
    "With none of them, its first group is the case.",
)
_replacing_mpp_option = click.option(
    "--mpp",
    type=float,
    callback=_checked_mpp,
    metavar="MICRONS",
    help="Microns per pixel of every slide. It replaces whatever the slides record.",
)
_default_mpp_option = click.option(
    "--default-mpp",
    type=float,
    callback=_checked_mpp,
    metavar="MICRONS",
    help="Microns per pixel of the slides that record none. The others keep their own.",
)


def mpp_option(command: Callable[..., None]) -> Callable[..., None]:
    """Add both ways to give a pixel size, as the parameters `mpp` and `default_mpp`."""
    return _replacing_mpp_option(_default_mpp_option(command))


device_option = click.option(
    "--device",
    default="auto",
    show_default=True,
    callback=_checked_device,
    metavar="[auto|cpu|cuda|cuda:N]",
    help="Where the networks run. auto takes a GPU if there is one.",
)
precision_option = click.option(
    "--precision",
    type=click.Choice(["auto", "fp32", "bf16", "fp16", "int8"]),
    default="auto",
    show_default=True,
    help="The detector's arithmetic. auto is the fastest here that agreed with fp32, the reference, in training.",
)
config_option = click.option(
    "--config",
    "config_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The configuration file, as for the OMERO server and login.",
)
results_option = click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="The results folder.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would be done, and change nothing.")
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="A Dask scheduler, whose workers read the slides in place of this machine."
)
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, show_default=True, help="The same seed repeats a run."
)
path_map_option = click.option(
    "--path-map",
    multiple=True,
    callback=pairs,
    metavar="THERE=HERE",
    help="A folder as QuPath's machine names it, and as this one does. May be repeated.",
)
web_host_option = click.option(
    "--omero-web-host",
    "omero_web_hosts",
    multiple=True,
    callback=pairs,
    metavar="WEB=SERVER",
    help="The host in a QuPath project's OMERO addresses, and the OMERO server behind it. May be repeated.",
)


def _model_option(required: bool) -> Callable[[Command], Command]:
    return click.option(
        "--model",
        "model_folder",
        type=click.Path(file_okay=False, path_type=Path),
        required=required,
        help="The model folder, as written by train.",
    )


model_option = _model_option(required=True)
optional_model_option = _model_option(required=False)
