"""Spreads work over forked processes, which inherit what is loaded and never outlive us."""

import os
import signal
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from analyzer.records.errors import TriageError

if TYPE_CHECKING:
    from concurrent.futures import Future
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
    with _pool(work, workers) as submit:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(submit(item))
            if len(pending) > 16 * workers:  # results must not pile up
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def shared_out(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, in any order. Only the results must be picklable.

    This process takes the first item, and later whichever no worker has begun: those results need no sending.
    """
    workers = min(worker_count(), MAX_WORKERS, len(items)) - 1
    if workers < 1:
        yield from ((item, work(item)) for item in items)
        return
    import multiprocessing

    claims = [multiprocessing.get_context("fork").Lock() for _ in items]
    claims[0].acquire()

    def if_unclaimed(index: int) -> list[tuple[int, Result]]:
        return [(index, work(items[index]))] if claims[index].acquire(False) else []

    with _pool(if_unclaimed, workers) as submit, _quick_turns():
        pending = deque(map(submit, range(1, len(items))))
        yield items[0], work(items[0])
        for index in range(1, len(items)):
            done = if_unclaimed(index)
            while pending and (pending[0].done() or index == len(items) - 1):
                done += pending.popleft().result()
            yield from ((items[at], result) for at, result in done)


@contextmanager
def _quick_turns() -> Iterator[None]:
    """A worker stands still until a thread here has taken its result, which needs the interpreter for each 64 KB."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0001)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


@contextmanager
def _pool(work: Callable[[Item], Result], workers: int) -> "Iterator[Callable[[Item], Future[Result]]]":
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    lifeline, held_end = multiprocessing.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (work, lifeline, held_end))
    try:
        with warnings.catch_warnings():
            # Python warns of forking beside threads; a worker takes none of their locks.
            warnings.simplefilter("ignore", DeprecationWarning)
            pool.submit(int)
        yield lambda item: pool.submit(_call, item)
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
