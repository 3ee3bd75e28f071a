import pytest

from analyzer import api

_LIBRARY, _MODEL = api.load_library(()), api.load_model(None)


@pytest.fixture(autouse=True, scope="package")
def knowledge_loaded_once():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(api, "load_library", lambda _: _LIBRARY)
        patch.setattr(api, "load_model", lambda _: _MODEL)
        yield
