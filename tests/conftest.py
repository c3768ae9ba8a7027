from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of public test files, which lies beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test files (../shared/data) are absent")
    return folder


@pytest.fixture(scope="session")
def real_biopsy(shared):
    return shared / "slides" / "006f6aa35a78965c92fffd1fbd53a058.tiff"


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("YAAGGS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
