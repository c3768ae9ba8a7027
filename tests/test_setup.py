"""What scripts/setup decides to install. The downloads themselves are only noted."""

import subprocess
from types import SimpleNamespace

import pytest

from scripts import set_up_environment as setup


@pytest.fixture
def machine(tmp_path, monkeypatch, capsys):
    machine = SimpleNamespace(processor="x86_64", has_gpu=False, lacks=None, folder=tmp_path / "environment")

    def run(*command):
        line = " ".join(map(str, command))
        machine.steps.append(capsys.readouterr().err + line)
        if machine.lacks and machine.lacks in line:
            raise subprocess.CalledProcessError(setup.NO_SOLUTION, command)
        if "create_environment.py" in line:
            (machine.folder / "conda-meta").mkdir()
            if "cpu_generic" in line:
                (machine.folder / "conda-meta" / "pytorch-2.json").touch()

    def set_up(*options):
        machine.steps = []
        setup.main([*options, "--into", str(machine.folder)])
        return "\n".join(machine.steps)

    monkeypatch.setattr(setup, "run", run)
    monkeypatch.setattr(setup, "has_nvidia_driver", lambda: machine.has_gpu)
    monkeypatch.setattr(setup.platform, "machine", lambda: machine.processor)
    machine.set_up = set_up
    return machine


@pytest.mark.parametrize(
    ("has_gpu", "options", "gets_cuda"),
    [(False, [], False), (True, [], True), (False, ["--gpu"], True), (True, ["--cpu"], False)],
)
def test_cuda_comes_only_with_a_gpu_or_on_request(machine, has_gpu, options, gets_cuda):
    machine.has_gpu = has_gpu
    done = machine.set_up(*options)
    assert ("constraints.txt" in done, "cpu_generic" in done) == (gets_cuda, not gets_cuda)
    assert machine.set_up() == ""


def test_an_environment_of_the_first_release_keeps_its_cuda(machine):
    (machine.folder / "conda-meta").mkdir(parents=True)
    (library := machine.folder / "lib/python3.11/site-packages/torch/lib").mkdir(parents=True)
    (library / "libtorch_cuda.so").touch()
    assert "constraints.txt" in machine.set_up()


def test_a_server_gets_no_development_tools_until_they_are_asked_for(machine):
    assert machine.set_up("--no-dev").endswith("[omero,qupath,dask,transformers]")
    assert machine.set_up() == ""
    assert machine.set_up("--dev").endswith("[omero,qupath,dask,transformers,dev]")
    assert len(machine.steps) == 1
    assert "create_environment.py" in machine.set_up("--no-dev")


def test_on_arm_the_lack_of_ice_is_said_before_any_download_and_the_rest_is_set_up(machine):
    machine.processor, machine.lacks = "aarch64", "cpu_generic"
    done = machine.set_up()
    assert machine.steps[0].startswith("Ice, which OMERO support needs, has no build for this processor (aarch64)")
    assert "zeroc-ice" not in done
    assert done.endswith("[qupath,dask,transformers,dev]")
    assert "PyPI's is used" in done


def test_an_interrupted_setup_is_finished_by_the_next_with_the_same_choices(machine):
    machine.lacks = "--editable"
    with pytest.raises(SystemExit, match="run it again"):
        machine.set_up("--no-dev")
    machine.lacks = None
    assert machine.set_up().endswith("[omero,qupath,dask,transformers]")


def test_a_folder_that_setup_did_not_make_is_left_alone(machine):
    machine.folder.mkdir()
    (machine.folder / "notes.txt").touch()
    with pytest.raises(SystemExit, match="was not made by scripts/setup"):
        machine.set_up()
    assert (machine.folder / "notes.txt").exists()
