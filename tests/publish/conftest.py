import sys
from types import SimpleNamespace

import pytest

from analyzer import cli
from analyzer.publish import connection, gitcode, publisher
from tests.publish.tracker import REPO, TOKEN, Tracker


@pytest.fixture(autouse=True)
def tracker(monkeypatch, tmp_path):
    """Its address is also the setting's, so that no test can reach the real service by leaving out an option."""
    with Tracker() as server:
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("GITCODE_TOKEN", TOKEN)
        monkeypatch.setenv("CANN_TRIAGE_PUBLISH_API_URL", server.url)
        yield server
        server.shutdown()


@pytest.fixture
def waits(monkeypatch):
    """The pauses that were asked for. None is taken."""
    asked = []
    for module in (connection, gitcode, publisher):
        monkeypatch.setattr(module, "time", SimpleNamespace(sleep=asked.append))
    return asked


@pytest.fixture
def publish(tracker, waits, monkeypatch, capfd):
    def call(folder, *options, url=tracker.url):
        arguments = ["publish", folder, "--api-url", url, "--repo", REPO, "--lang", "en", *options]
        monkeypatch.setattr(sys, "argv", ["cann-triage", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        out, err = capfd.readouterr()
        assert TOKEN not in out + err
        assert stop.value.code in (0, 1, 2), err
        return stop.value.code, out, err

    return call
