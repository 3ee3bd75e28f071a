"""Runs jobs in processes on this machine."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack

from analyzer.history.jobs import Job, Result, died_on, perform
from analyzer.records.workers import exit_with_parent


def run_locally(jobs: Iterable[Job], workers: int) -> Generator[Result]:
    """Each job's result, as it comes. However this ends, no worker outlives it."""
    context = multiprocessing.get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)
    waiting = deque((job, False) for job in jobs)
    running: dict[Future[Result], tuple[ProcessPoolExecutor, Job, bool]] = {}
    idle: list[ProcessPoolExecutor] = []

    def hand_out() -> None:
        while waiting and len(running) < workers:
            if not idle:
                # A pool for each worker: when one dies, the others go on and we know whose job it was.
                idle.append(ProcessPoolExecutor(1, context, exit_with_parent, (lifeline,)))
                pools.callback(idle[0].shutdown)
            pool, (job, is_retry) = idle.pop(), waiting.popleft()
            running[_submit(pool, job)] = (pool, job, is_retry)

    with ExitStack() as pools, lifeline, held_end:
        hand_out()
        while running:
            results: list[Result] = []
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                pool, job, is_retry = running.pop(future)
                if not isinstance(future.exception(), BrokenProcessPool):
                    idle.append(pool)
                    results.append(future.result())
                elif is_retry:
                    results.append(died_on(job))
                else:
                    waiting.append((job, True))
            hand_out()
            yield from results


def _submit(pool: ProcessPoolExecutor, job: Job) -> Future[Result]:
    # A worker started here inherits the mask, so Ctrl-C reaches only the client.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return pool.submit(perform, job)
    except BrokenProcessPool as error:  # it died between two jobs
        failed: Future[Result] = Future()
        failed.set_exception(error)
        return failed
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
