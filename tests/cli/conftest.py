import pytest

from tests.daemon.jobs import scripted_job
from yaaggs_omero.errors import NotGradableError


@pytest.fixture
def scans(tmp_path):
    (tmp_path / "scans").mkdir()
    return tmp_path / "scans"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def configure(tmp_path, tiny_model):
    def write(text):
        config = tmp_path / "yaaggs.toml"
        config.write_text(f'model = "{tiny_model}"\nout = "out"\n{text}')
        return config

    return write


@pytest.fixture
def standin(monkeypatch):
    pytest.importorskip("Ice")
    from tests.standin import StandIn

    with StandIn() as running:
        monkeypatch.setenv("YAAGGS_OMERO_PASSWORD", running.settings().read_password())
        yield running


@pytest.fixture
def graded(monkeypatch):
    """The names of the slides that reach a worker."""
    names = []

    class InPlace:
        def __init__(self, job, *_):
            self.job = job

        def outcomes(self, scans):
            for scan in scans:
                names.append(scan.name)
                try:
                    yield scan, self.job(scan)
                except NotGradableError as error:
                    yield scan, error

        def close(self):
            pass

    monkeypatch.setattr("yaaggs_omero.app.assembly.GradingJob", scripted_job)
    monkeypatch.setattr("yaaggs_omero.app.working.LocalWorkers", InPlace)
    return names
