"""Spreads work over forked processes, which inherit what is loaded and never outlive us."""

import os
import signal
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Sequence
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


def parallel_map(
    work: Callable[[Item], Result], items: Sequence[Item], at_most: int = MAX_WORKERS
) -> Generator[Result, None, None]:
    """Like `map`. Only the results must be picklable."""
    workers = min(worker_count(), at_most, len(items))
    if workers <= 1:
        yield from map(work, items)
        return
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    lifeline, held_end = multiprocessing.Pipe(duplex=False)
    arguments = (lambda index: work(items[index]), lifeline, held_end)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, arguments)
    try:
        with warnings.catch_warnings():
            # Python warns of forking beside threads; a worker takes none of their locks.
            warnings.simplefilter("ignore", DeprecationWarning)
            pending = deque([pool.submit(_call, 0)])
        for index in range(1, len(items)):
            pending.append(pool.submit(_call, index))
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
