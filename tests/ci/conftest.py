import pytest


@pytest.fixture(autouse=True)
def outside_github_actions(monkeypatch):
    """Or these tests, run there, would write to the job's own summary."""
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
