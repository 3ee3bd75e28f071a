import pytest

from tests.diagnosis.helpers import analyse


@pytest.fixture
def findings(tmp_path):
    def of(*lines):
        (tmp_path / "job.log").write_text("\n".join(lines) + "\n")
        (case,) = analyse(tmp_path).cases
        assert (case.status == "failed") == bool(case.findings)
        return case.findings

    return of
