"""Runs jobs on the workers of a Dask cluster that have the client's release and knowledge."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from analyzer.history.entry import Knowledge
from analyzer.history.jobs import Job, Recipe, Result, died_on, perform
from analyzer.records.errors import TriageError

CONNECT_SECONDS = 10
WAIT_FOR_WORKERS_SECONDS = 60
_ATTEMPTS = 3
_POLL_SECONDS = 0.5
_ONE_AT_A_TIME = threading.Lock()


def run_on_cluster(jobs: Sequence[Job], address: str, tell: Callable[[str], None]) -> Generator[Result]:
    try:
        import distributed
    except ImportError:
        raise TriageError("--scheduler needs Dask: pip install 'cann-triage[dask]'") from None
    dask: Any = distributed  # its client has no type annotations
    try:
        client = dask.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise TriageError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            yield from _spread(dask, client, jobs, _Roster(client, jobs[0], tell))
        except OSError as error:
            raise TriageError(f"lost the Dask scheduler at {address} ({error}); run again to resume") from None


def _spread(dask: Any, client: Any, jobs: Sequence[Job], roster: "_Roster") -> Generator[Result]:
    # Each job is pinned to one worker. Left to itself, Dask would rerun a lost job on a worker that nobody has checked.
    waiting = deque((job, 1) for job in jobs)
    running: dict[str, tuple[Any, Job, int]] = {}
    while waiting or running:
        fit = roster.fit_workers()
        results: list[Result] = []
        for worker, (future, job, attempt) in list(running.items()):
            if worker in fit and not future.done():
                continue
            del running[worker]
            if result := _result_of(future):
                results.append(result)
            elif attempt == _ATTEMPTS:
                results.append(died_on(job))
            else:
                waiting.append((job, attempt + 1))
        for worker in sorted(fit - running.keys())[: len(waiting)]:
            job, attempt = waiting.popleft()
            running[worker] = (client.submit(_perform, _Sealed(job), workers=[worker], pure=False), job, attempt)
        yield from results
        with suppress(dask.TimeoutError, dask.CancelledError):
            if running:
                dask.wait([future for future, _, _ in running.values()], _POLL_SECONDS, "FIRST_COMPLETED")
            elif waiting:
                time.sleep(_POLL_SECONDS)


def _result_of(future: Any) -> Result | None:
    """None if the job or its result was lost with its worker."""
    result: Result | None = None
    if future.status == "finished":
        with suppress(Exception):
            result = future.result(timeout=CONNECT_SECONDS)
    future.cancel()
    return result


class _Sealed:
    """Keeps Dask from searching a job's tuples for tasks."""

    def __init__(self, job: Job) -> None:
        self.job = job


def _perform(sealed: _Sealed) -> Result:
    with _ONE_AT_A_TIME:  # two batches may share a worker with several threads
        return perform(sealed.job)


class _Roster:
    """Checks each worker once, when it first appears."""

    def __init__(self, client: Any, job: Job, tell: Callable[[str], None]) -> None:
        self.client, self.job, self.tell = client, job, tell
        self.objections: dict[str, str | None] = {}
        self.last_manned = time.monotonic()

    def fit_workers(self) -> set[str]:
        present = sorted(self.client.nthreads())
        for worker in present:
            if worker not in self.objections:
                self.objections[worker] = objection = self._objection(worker)
                if objection:
                    self.tell(f"refusing worker {worker}: {objection}")
        fit = {worker for worker in present if not self.objections[worker]}
        if fit:
            self.last_manned = time.monotonic()
        elif present and all(self.objections.values()):
            raise TriageError("every Dask worker was refused; give them this release, knowledge and storage")
        elif time.monotonic() - self.last_manned > WAIT_FOR_WORKERS_SECONDS:
            raise TriageError(f"no usable Dask worker for {WAIT_FOR_WORKERS_SECONDS} s; start one, and run again")
        return fit

    def _objection(self, worker: str) -> str | None:
        ours = self.job.knowledge
        try:
            theirs = self.client.run(_introduce, self.job.recipe, self.job.path.parent, workers=[worker])[worker]
        except Exception as error:  # whatever went wrong over there, it cannot do our work
            return f"{type(error).__name__}: {error}"
        if theirs.version != ours.version:
            return f"it has cann-triage {theirs.version}, not {ours.version}"
        return None if theirs == ours else "its signatures, model or operator repositories differ from ours"


def _introduce(recipe: Recipe, root: Path) -> Knowledge:
    if not root.is_dir():
        raise TriageError(f"it cannot see {root}")
    return recipe.knowledge()
