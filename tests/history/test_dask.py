"""A real scheduler and real worker processes, on loopback."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from analyzer.history import dask_workers
from analyzer.records.errors import TriageError
from tests.history.helpers import batch, contents, run_count, start, wait_until
from tests.history.planted import NIGHTS, write_night
from tests.ttk_builder import Case

distributed = pytest.importorskip("distributed")

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        self.launch("dask_scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        file = folder / "scheduler.json"
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = stack.enter_context(distributed.Client(self.address, set_as_default=False))

    def launch(self, program, *arguments, first=""):
        code = f"{first}\nfrom distributed.cli.{program} import main\nmain()"
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        command = [sys.executable, "-c", code, *arguments, *LOCAL]
        process = subprocess.Popen(command, cwd=self.folder, env=environment, stderr=subprocess.DEVNULL)
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process

    def add_workers(self, *preambles):
        expected = len(self.client.nthreads()) + len(preambles)
        options = (self.address, "--no-nanny", "--nthreads", "1")
        workers = [self.launch("dask_worker", *options, first=preamble) for preamble in preambles]
        wait_until(lambda: len(self.client.nthreads()) == expected)
        return workers


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        yield Cluster(tmp_path, stack)


def test_losing_a_worker_gives_the_same_store(cluster, nights, nights_db, db):
    doomed, _ = cluster.add_workers("", "")
    client = start("batch", nights, "--db", db, "--scheduler", cluster.address)
    wait_until(lambda: run_count(db) >= 3)
    doomed.kill()
    assert run_count(db) < NIGHTS
    assert f"{NIGHTS} added" in client.communicate()[0]
    assert contents(db) == contents(nights_db)


def test_workers_of_another_release_or_knowledge_are_refused(cluster, db, tmp_path):
    write_night(tmp_path / "runs", 0, [Case("a")])
    other_release = "import analyzer; analyzer.__version__ = '99'"
    other_knowledge = "import analyzer.api; analyzer.api.knowledge_digest = lambda *arguments: 'other'"
    cluster.add_workers(other_release, other_knowledge)
    client = start("batch", tmp_path / "runs", "--db", db, "--scheduler", cluster.address)
    errors = client.communicate()[1]
    assert (client.returncode, run_count(db)) == (2, 0)
    assert "it has cann-triage 99" in errors
    assert "signatures, model or operator repositories differ" in errors
    cluster.add_workers("")
    assert len(batch(tmp_path / "runs", db, "--scheduler", cluster.address)["added"]) == 1


def test_a_cluster_without_workers_is_an_error(cluster, nights, db, monkeypatch):
    monkeypatch.setattr(dask_workers, "WAIT_FOR_WORKERS_SECONDS", 0)
    with pytest.raises(TriageError, match="no usable Dask worker"):
        batch(nights, db, "--scheduler", cluster.address)
