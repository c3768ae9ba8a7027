"""`example-config`: the commented configuration file."""

from pathlib import Path

import click

_NAME = "yaaggs-omero.toml"


@click.command("example-config")
def example_config() -> None:
    """Print a configuration file that explains every key.

    \b
    Example:
      yaaggs-omero example-config > yaaggs-omero.toml
    """
    in_wheel, in_checkout = Path(__file__).with_name(_NAME), Path(__file__).parents[2] / "deploy" / _NAME
    click.echo((in_wheel if in_wheel.exists() else in_checkout).read_text(), nl=False)
