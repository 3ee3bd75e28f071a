"""Spreads work over forked processes, which inherit what is loaded and never outlive us."""

import gc
import os
import signal
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from analyzer.records.errors import TriageError

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing.connection import Connection

MAX_WORKERS = 8  # beyond this the one process that takes their results is the limit
AHEAD = 16  # items for each worker whose results may wait to be taken

Item = TypeVar("Item")
Result = TypeVar("Result")

_work: Callable[[int], Any]


class WorkerDiedError(TriageError):
    pass


def worker_count() -> int:
    """The usable cores; 1 where we cannot fork, or are ourselves some pool's worker."""
    multiprocessing = sys.modules.get("multiprocessing")
    if sys.platform != "linux" or (multiprocessing and multiprocessing.parent_process()):
        return 1
    return len(os.sched_getaffinity(0))


def parallel_map(
    work: Callable[[Item], Result], items: Sequence[Item], at_most: int = MAX_WORKERS, own: int = 0
) -> Generator[Result, None, None]:
    """Like `map`. Only the results must be picklable. The first `own` items are done here meanwhile, and not sent."""
    workers = min(worker_count(), at_most, len(items))
    yield from _in_workers(work, items, workers, own) if workers > 1 else map(work, items)


def isolated_map(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int, if_fatal: Callable[[Item], Result]
) -> Generator[Result, None, None]:
    """Like `parallel_map`, but an item that kills its worker costs only itself: its result is that of `if_fatal`."""
    done = 0
    while done < len(items):
        try:
            for result in _in_workers(work, items[done:], min(workers, len(items) - done)):
                done += 1
                yield result
        except WorkerDiedError:
            try:
                (result,) = _in_workers(work, items[done : done + 1], 1)  # it may have been another's death
            except WorkerDiedError:
                result = if_fatal(items[done])
            done += 1
            yield result


def _in_workers(work: Callable[[Item], Result], items: Sequence[Item], workers: int, own: int = 0) -> Iterator[Result]:
    with _pool(lambda index: work(items[index]), workers) as pool:
        submitted = (pool.submit(_call, index) for index in range(own, len(items)))
        pending = deque(islice(submitted, AHEAD * workers))
        yield from map(work, items[:own])
        while pending:
            yield pending.popleft().result()
            pending += islice(submitted, 1)


@contextmanager
def _pool(work: Callable[[int], Any], workers: int) -> "Iterator[ProcessPoolExecutor]":
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    lifeline, held_end = multiprocessing.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (work, lifeline, held_end))
    results = pool._result_queue._writer  # type: ignore[attr-defined]
    try:
        with warnings.catch_warnings():
            # Python warns of forking beside threads; a worker takes none of their locks.
            warnings.simplefilter("ignore", DeprecationWarning)
            pool.submit(int)
        yield pool
        pool.shutdown()
    except BrokenProcessPool:
        raise WorkerDiedError("a worker process was killed, perhaps for want of memory") from None
    finally:
        held_end.close()
        lifeline.close()
        # A worker may end halfway through a result. While our end is open, the pool waits for the rest for ever.
        results.close()
        pool.shutdown(wait=False)


def _start(work: Callable[[int], Any], lifeline: "Connection", held_end: "Connection") -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Collecting would copy the inherited pages, and walk young objects again and again to find almost nothing.
    gc.freeze()
    gc.set_threshold(200_000)
    held_end.close()
    threading.Thread(target=_exit_with_parent, args=[lifeline], daemon=True).start()


def _exit_with_parent(lifeline: "Connection") -> None:
    """The parent never writes to the pipe. Its end closes when it is done, interrupted or killed."""
    lifeline.poll(None)
    os._exit(0)


def _call(index: int) -> Any:
    return _work(index)
