import pytest

from tests.history.helpers import batch
from tests.history.planted import NIGHTS, write_history


@pytest.fixture
def db(tmp_path):
    return tmp_path / "history.db"


@pytest.fixture(scope="session")
def nights(tmp_path_factory):
    """Small runs. Tests do not change them."""
    root = tmp_path_factory.mktemp("nights")
    write_history(root, NIGHTS, 60)
    return root


@pytest.fixture(scope="session")
def nights_db(nights, tmp_path_factory):
    """What an undisturbed local batch makes of them."""
    db = tmp_path_factory.mktemp("store") / "nights.db"
    assert len(batch(nights, db, "--workers", 2)["added"]) == NIGHTS
    return db
