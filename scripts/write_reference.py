"""Write the pages that are made from the code: docs/commands.md and docs/schemas/. Run it with .venv/bin/python."""

import json
from collections.abc import Iterator
from pathlib import Path

import click

from yaaggs_omero.cli.main import main
from yaaggs_omero.labels.vocabulary import USUAL_KEYS
from yaaggs_omero.model.card import ModelCard
from yaaggs_omero.results import Result

DOCS = Path(__file__).parents[1] / "docs"
SCHEMAS = {"result": Result, "model": ModelCard}


def commands(command: click.Command = main, name: str = "yaaggs-omero") -> Iterator[tuple[str, click.Command]]:
    if isinstance(command, click.Group):
        for word, inner in command.commands.items():
            yield from commands(inner, f"{name} {word}")
    else:
        yield name, command


def commands_page() -> str:
    parts = [
        "# Commands\n\nEach command's `--help`, as written here by `scripts/write_reference.py`. "
        "The exit status is 0 when all is done,\n1 when a slide or a step failed, and 2 for wrong usage."
    ]
    for name, command in commands():
        text = command.get_help(click.Context(command, info_name=name, terminal_width=110, help_option_names=[]))
        parts.append(f"## {name.removeprefix('yaaggs-omero ')}\n\n```text\n{text}\n```")
    return "\n\n".join([*parts, _columns_section()]) + "\n"


def _columns_section() -> str:
    rows = (f"| `{field}` | {names} |" for field, names in USUAL_KEYS.items())
    return (
        "## Columns and keys\n\nThese names are recognised as columns of a table, and as keys in OMERO or QuPath. "
        "Letter case, spaces and underscores do not matter.\nTo use another name, give `--column FIELD=NAME`, or add "
        "it to `labels.keys`. If `--column` names a label or a report, no other column is read as one.\n\n"
    ) + "\n".join(["| Field | Its usual names |", "| --- | --- |", *rows])


if __name__ == "__main__":
    (DOCS / "commands.md").write_text(commands_page())
    (DOCS / "schemas").mkdir(exist_ok=True)
    for name, kind in SCHEMAS.items():
        schema = {
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            **kind.model_json_schema(mode="serialization"),
        }
        (DOCS / "schemas" / f"{name}.schema.json").write_text(json.dumps(schema, indent=1) + "\n")
