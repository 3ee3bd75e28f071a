"""Real processes: killed, interrupted, racing each other, and out of disk."""

import os
import resource
import signal
from contextlib import suppress

import psutil
import pytest

from tests.history.helpers import batch, contents, run_count, start, wait_until
from tests.history.planted import NIGHTS


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def batch_under_way(nights, db, **options):
    client = start("batch", nights, "--db", db, "--workers", 1, **options)
    wait_until(lambda: run_count(db) >= 2)
    return client, psutil.Process(client.pid).children(recursive=True)


def assert_resumes(nights, nights_db, db):
    kept, whole = contents(db)[0], contents(nights_db)
    assert 0 < len(kept) < NIGHTS
    assert kept == {run: whole[0][run] for run in kept}
    assert len(batch(nights, db)["unchanged"]) == len(kept)
    assert contents(db) == whole


@pytest.mark.parametrize("how", ["kill", "ctrl-c"])
def test_a_stopped_batch_leaves_no_workers_and_resumes(nights, nights_db, db, how):
    client, workers = batch_under_way(nights, db, start_new_session=True)
    if how == "kill":
        client.kill()
    else:
        os.killpg(client.pid, signal.SIGINT)
    errors = client.communicate()[1]
    assert client.returncode != 0
    assert "Traceback" not in errors
    assert workers
    wait_until(lambda: all(map(is_gone, workers)))
    assert_resumes(nights, nights_db, db)


def test_a_worker_that_dies_is_replaced(nights, nights_db, db):
    client, children = batch_under_way(nights, db)
    [worker] = children
    worker.kill()
    assert f"{NIGHTS} added" in client.communicate()[0]
    assert contents(db) == contents(nights_db)


def test_two_batches_write_at_once(nights, nights_db, db):
    clients = [start("batch", nights, "--db", db, "--workers", 1) for _ in range(2)]
    assert [(client.communicate()[1], client.returncode) for client in clients] == [("", 0)] * 2
    assert contents(db) == contents(nights_db)


def test_a_full_disk_loses_nothing(nights, nights_db, db):
    room = nights_db.stat().st_size - 20_000
    client = start(
        "batch", nights, "--db", db, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    errors = client.communicate()[1]
    assert (client.returncode, errors.count("\n")) == (2, 1)
    assert "cannot use the history" in errors
    assert_resumes(nights, nights_db, db)
