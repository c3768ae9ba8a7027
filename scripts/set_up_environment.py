"""Install yaaggs-omero and all that it needs into .venv/, without root.

Each choice is remembered, so a later run without options keeps it.
"""

# This runs on the system's python3, which may be as old as 3.8 and has only the standard library.
from __future__ import annotations

import argparse
import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONSTRAINTS = ROOT / "scripts" / "constraints.txt"
RECIPE_FILES = (ROOT / "pyproject.toml", CONSTRAINTS, ROOT / "scripts" / "create_environment.py", Path(__file__))
RECORD = "setup.json"

ICE = "zeroc-ice ==3.6.5"
# PyPI's PyTorch always brings CUDA. Of conda-forge's two CPU builds, the one without MKL is 0.6 GB smaller.
CPU_PYTORCH = ("pytorch 2.13.* cpu_generic*", "torchvision 0.28.* cpu*")
NO_SOLUTION = 3  # the exit status of create_environment.py when conda-forge lacks a package


@dataclass(frozen=True)
class Plan:
    """What is to be installed."""

    gpu: bool
    dev: bool
    ice: bool

    @property
    def extras(self) -> str:
        return ",".join(
            [*(["omero"] if self.ice else []), "qupath", "dask", "transformers", *(["dev"] if self.dev else [])]
        )

    @property
    def conda_packages(self) -> list[str]:
        return ["python 3.11.*", "pip", *([ICE] if self.ice else []), *(() if self.gpu else CPU_PYTORCH)]


def has_ice_build() -> bool:
    return platform.machine() == "x86_64"


def has_nvidia_driver() -> bool:
    return Path("/dev/nvidiactl").exists() or shutil.which("nvidia-smi") is not None


def has_cuda_pytorch(folder: Path) -> bool:
    return any(folder.glob("lib/python3*/site-packages/torch/lib/libtorch_cuda.so"))


def plan_for(folder: Path, choices: dict[str, bool]) -> Plan:
    """An environment that can use a GPU keeps that ability unless asked: it may serve other machines than this."""
    gpu = choices.get("gpu", has_nvidia_driver() or has_cuda_pytorch(folder))
    return Plan(gpu, dev=choices.get("dev", True), ice=has_ice_build())


def set_up(folder: Path, asked: dict[str, bool]) -> None:
    record = json.loads((folder / RECORD).read_text()) if (folder / RECORD).exists() else {}
    choices = {**record.get("choices", {}), **asked}
    plan = plan_for(folder, choices)
    recipe = hashlib.sha256(f"{folder} {ROOT} {plan}".encode() + b"".join(map(Path.read_bytes, RECIPE_FILES)))
    base = [str(folder), *plan.conda_packages]
    wanted = {"choices": choices, "base": base, "dev": plan.dev, "recipe": recipe.hexdigest()}
    if record.get("recipe") != wanted["recipe"]:
        _require_ours(folder)
        _announce(folder, plan)
        if record.get("base") != base or (record.get("dev") and not plan.dev):
            _empty(folder, {"choices": {"gpu": True, **choices} if plan.gpu else choices})
            _install_base(folder, plan)
        _install_project(folder, plan)
    if record != wanted:
        _write_record(folder, wanted)


def _require_ours(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()) and not any((folder / one).exists() for one in ("conda-meta", RECORD)):
        sys.exit(f"{folder} was not made by scripts/setup, which would replace it. Move it away, and run this again.")


def _announce(folder: Path, plan: Plan) -> None:
    if not plan.ice:
        say(
            f"Ice, which OMERO support needs, has no build for this processor ({platform.machine()}). Everything else "
            "will be set up: folders of slides, QuPath and training. For OMERO, use an x86-64 machine."
        )
    kind = "a GPU (about 7 GB; --cpu needs about 2 GB)" if plan.gpu else "the CPU (about 2 GB; --gpu adds CUDA)"
    say(f"Setting up {folder} for {kind}. This takes a few minutes, once.")


def _empty(folder: Path, record: dict[str, object]) -> None:
    """Remove the old environment. The record keeps the choices, in case the download is interrupted."""
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    _write_record(folder, record)


def _write_record(folder: Path, record: dict[str, object]) -> None:
    (draft := folder / f"{RECORD}.new").write_text(json.dumps(record, indent=1))
    draft.replace(folder / RECORD)


def _install_base(folder: Path, plan: Plan) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tools = bootstrap(Path(scratch), "py-rattler<1")
        try:
            create_environment(tools, folder, plan.conda_packages)
        except subprocess.CalledProcessError as error:
            if error.returncode != NO_SOLUTION or plan.gpu:
                raise
            say(
                "conda-forge has no CPU build of PyTorch for this machine, so PyPI's is used. It needs about 5 GB more."
            )
            create_environment(tools, folder, [name for name in plan.conda_packages if name not in CPU_PYTORCH])


def _install_project(folder: Path, plan: Plan) -> None:
    has_conda_pytorch = any(folder.glob("conda-meta/pytorch-*.json"))
    pins = [] if has_conda_pytorch else ["--constraint", CONSTRAINTS]
    pip = [folder / "bin" / "python", "-m", "pip", "install", "--quiet", "--root-user-action=ignore"]
    run(*pip, *pins, "--editable", f"{ROOT}[{plan.extras}]")


def bootstrap(folder: Path, *packages: str) -> Path:
    """Install tools from PyPI into a virtual environment of their own, and return the folder of its programs."""
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin" / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *packages)
    return folder / "bin"


def create_environment(tools: Path, folder: Path, packages: Sequence[str]) -> None:
    run(tools / "python", ROOT / "scripts" / "create_environment.py", folder, *packages)


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, env={**os.environ, "PYTHONNOUSERSITE": "1"})


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="scripts/setup", description=__doc__)
    for flag, choice, value, meaning in (
        ("--no-dev", "dev", False, "leave out the tools for testing and development, as on a server"),
        ("--dev", "dev", True, "install those tools (the default)"),
        ("--gpu", "gpu", True, "install PyTorch with CUDA (the default where there is an NVIDIA driver)"),
        ("--cpu", "gpu", False, "install PyTorch without CUDA (the default elsewhere)"),
    ):
        parser.add_argument(flag, dest=choice, action="store_const", const=value, help=meaning)
    parser.add_argument("--into", type=Path, default=ROOT / ".venv", metavar="FOLDER", help="in place of .venv/")
    options = vars(parser.parse_args(arguments))
    folder = options.pop("into").resolve()
    try:
        set_up(folder, {choice: value for choice, value in options.items() if value is not None})
    except subprocess.CalledProcessError:
        sys.exit("The setup stopped at the error above. Mend that, and run it again.")


if __name__ == "__main__":
    main(sys.argv[1:])
