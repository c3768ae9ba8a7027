import logging

import pytest

from tests.daemon.lab import Lab


@pytest.fixture
def lab(tmp_path, caplog):
    caplog.set_level(logging.INFO, "yaaggs_omero")
    return Lab(tmp_path)
