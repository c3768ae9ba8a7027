"""The docs cannot drift from the code."""

import json
import re
import shlex
from pathlib import Path

import pytest

import yaaggs_omero
from scripts.write_reference import SCHEMAS, commands, commands_page
from yaaggs_omero.errors import Reason
from yaaggs_omero.results import Result, ReviewReason

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def test_the_reference_of_commands_is_current():
    def words(text):
        return re.sub(r"[\W_]+", "", text)

    assert words(page("commands.md")) == words(commands_page()), "run scripts/write_reference.py"


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_schemas_are_current(name):
    def keys(schema):
        return {
            one["title"]: (set(one["properties"]), one.get("required"))
            for one in (schema, *schema["$defs"].values())
            if "properties" in one  # older versions of pydantic leave out an enumeration that is used only as a key
        }

    assert keys(json.loads(page(f"schemas/{name}.schema.json"))) == keys(
        SCHEMAS[name].model_json_schema(mode="serialization")
    )


@pytest.mark.parametrize("file", PAGES, ids=lambda file: file.name)
def test_every_link_leads_somewhere_and_every_command_has_its_options(file):
    text = file.read_text().replace("\\\n", "")  # a long command goes on in the next line
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = file.parent / path if path else file
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
    for line in re.findall(r"^[ $]*(yaaggs-omero \w.*)", text, re.MULTILINE):
        command = next(command for name, command in commands() if f"{line} ".startswith(f"{name} "))
        known = {word for option in command.params for word in (*option.opts, *option.secondary_opts)}
        assert {word for word in shlex.split(line, comments=True) if word.startswith("--")} <= known, line


def test_every_reason_key_and_public_name_is_explained():
    explained = {
        "slides.md": Reason,
        "results.md": [*Result.model_fields, *ReviewReason, *yaaggs_omero.__all__],
    }
    assert [name for file, names in explained.items() for name in names if f"`{name}" not in page(file)] == []


def test_the_python_example_runs(tiny_model, tiny_labels, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model").symlink_to(tiny_model)
    (tmp_path / "biopsy.svs").symlink_to(tiny_labels.with_name("test-16.tiff"))
    exec(re.search(r"```python\n(.*?)```", page("results.md"), re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith("Grade group")
