"""Spreads work over forked processes, which inherit what is loaded and never outlive us."""

import os
import signal
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from analyzer.records.errors import TriageError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

MAX_WORKERS = 8  # beyond this the one process that takes their results is the limit

Item = TypeVar("Item")
Result = TypeVar("Result")

_work: Callable[[Any], Any]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_count() -> int:
    """1 where we cannot fork, or are ourselves some pool's worker."""
    multiprocessing = sys.modules.get("multiprocessing")
    if sys.platform != "linux" or (multiprocessing and multiprocessing.parent_process()):
        return 1
    return usable_cores()


def exit_with_parent(lifeline: "Connection") -> None:
    """The parent never writes to the pipe. Its end closes when it is done, interrupted or killed."""

    def watch() -> None:
        lifeline.poll(None)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def forked_map(work: Callable[[Item], Result], items: Iterable[Item], at_most: int = MAX_WORKERS) -> Iterator[Result]:
    """Like `map`. `work` need not be picklable; its items and results must be."""
    workers = min(worker_count(), at_most)
    if workers == 1:
        yield from map(work, items)
        return
    import multiprocessing
    from concurrent.futures import Future
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    lifeline, held_end = multiprocessing.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (work, lifeline, held_end))
    pending: deque[Future[Result]] = deque()
    try:
        with warnings.catch_warnings():
            # Python warns of forking beside threads; a worker takes none of their locks.
            warnings.simplefilter("ignore", DeprecationWarning)
            pool.submit(int)
        for item in items:
            pending.append(pool.submit(_call, item))
            if len(pending) > 16 * workers:  # results must not pile up
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
        pool.shutdown()
    except BrokenProcessPool:
        raise TriageError("a worker process was killed, perhaps for want of memory") from None
    finally:
        held_end.close()
        lifeline.close()
        pool.shutdown(wait=False)


def _start(work: Callable[[Any], Any], lifeline: "Connection", held_end: "Connection") -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    held_end.close()
    exit_with_parent(lifeline)


def _call(item: Any) -> Any:
    return _work(item)
