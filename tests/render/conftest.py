import pytest

from tests.render.browser import Page, chromium


@pytest.fixture(scope="session")
def driver():
    with chromium() as session:
        yield session


@pytest.fixture
def page(driver, tmp_path_factory):
    yield Page(driver, tmp_path_factory.mktemp("page"))
    assert driver.get_log("browser") == []
