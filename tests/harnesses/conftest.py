import pytest

from tests.harnesses.outputs import of_native_tools, of_python_tools


@pytest.fixture(scope="session")
def outputs():
    return of_native_tools() | of_python_tools()
