import pytest

from tests.history.helpers import batch
from tests.history.planted import write_history


@pytest.fixture
def db(tmp_path):
    return tmp_path / "history.db"


@pytest.fixture(scope="session")
def month(tmp_path_factory):
    """Thirty small runs. Tests do not change them."""
    root = tmp_path_factory.mktemp("month")
    write_history(root, 30, 60)
    return root


@pytest.fixture(scope="session")
def month_db(month, tmp_path_factory):
    """What an undisturbed local batch makes of them."""
    db = tmp_path_factory.mktemp("store") / "month.db"
    assert len(batch(month, db, "--workers", 2)["added"]) == 30
    return db
