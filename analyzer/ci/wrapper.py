"""Runs a command as if we were not there, and keeps what it prints."""

import os
import select
import signal
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock, Thread
from time import monotonic
from typing import IO

_FORWARDED = {signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2}
_FROM_TERMINAL = 0x80  # SI_KERNEL
_LINGER_SECONDS = 2  # for workers that outlive the command and still hold its output open
_CHUNK = 1 << 20


class Console:
    """Both streams in one file, whole lines at a time. Failing to keep it must not disturb the command."""

    def __init__(self, file: Path) -> None:
        self.error: OSError | None = None
        self._lock = Lock()
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            self._stream = file.open("wb")
        except OSError as error:
            self.error = error

    def keep(self, lines: bytes) -> None:
        with self._lock:
            try:
                if not self.error:
                    self._stream.write(lines)
                    self._stream.flush()
            except OSError as error:
                self.error = error

    def close(self) -> None:
        with suppress(OSError, AttributeError):
            self._stream.close()


def _pass_on(data: bytes, target: int) -> None:
    while data:
        select.select([], [target], [])  # some CI runners hand over a non-blocking pipe
        with suppress(BlockingIOError):
            data = data[os.write(target, data) :]


def _pump(source: IO[bytes], target: int, console: Console, ended: Event) -> None:
    unfinished, deadline = b"", None
    # If our reader goes away, so do we, and the command meets the closed pipe as it would have without us.
    with source, suppress(OSError):
        while deadline is None or monotonic() < deadline:
            if deadline is None and ended.is_set():
                deadline = monotonic() + _LINGER_SECONDS  # one more read takes all that the pipe holds
            if not select.select([source], [], [], 0.1)[0]:
                continue
            if not (data := os.read(source.fileno(), _CHUNK)):
                break
            unfinished += data
            end = unfinished.rfind(b"\n") + 1 if len(unfinished) < _CHUNK else len(unfinished)
            console.keep(unfinished[:end])
            unfinished = unfinished[end:]
            _pass_on(data, target)
        else:  # a background child still holds the pipe, and would die of SIGPIPE if we closed it
            subprocess.Popen(["cat"], stdin=source, stdout=target, stderr=subprocess.DEVNULL, start_new_session=True)
    if unfinished:
        console.keep(unfinished + b"\n")


def _is_one_stream() -> bool:
    """Only a single pipe keeps the order of what is written, and so tells which test printed a line."""
    try:
        return os.path.sameopenfile(1, 2)
    except OSError:
        return False


def run_through(command: Sequence[str], console: Console, watch: Callable[[], None]) -> int:
    """The command's exit status, as a shell reports it. `watch` is called about once a second while it runs.

    Raises OSError if the command cannot be started.
    """
    awaited = {*_FORWARDED, signal.SIGCHLD}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    try:
        child = subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if _is_one_stream() else subprocess.PIPE,
            close_fds=False,
            # Python buffers what it writes to a pipe, and a crash would take the last lines with it.
            env={"PYTHONUNBUFFERED": "1", **os.environ},
            preexec_fn=lambda: signal.pthread_sigmask(signal.SIG_SETMASK, mask),
        )
        ended = Event()
        streams = [stream for stream in ((child.stdout, 1), (child.stderr, 2)) if stream[0]]
        pumps = [Thread(target=_pump, args=(*stream, console, ended), daemon=True) for stream in streams]
        for pump in pumps:
            pump.start()
        while child.poll() is None:
            watch()
            got = signal.sigtimedwait(awaited, 1)
            # The terminal sends Ctrl-C to the command too; a second one would cut its clean-up short.
            typed = got and got.si_code == _FROM_TERMINAL and got.si_signo in (signal.SIGINT, signal.SIGQUIT)
            if got and got.si_signo in _FORWARDED and not typed:
                child.send_signal(got.si_signo)
        ended.set()
        for pump in pumps:
            pump.join()
        if child.returncode < 0:  # as a shell would report it; it may be the only trace of the failure
            console.keep(f"{signal.strsignal(-child.returncode)}\n".encode())
        while signal.sigtimedwait(awaited, 0):  # these were meant for the command
            pass
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        console.close()
    return child.returncode if child.returncode >= 0 else 128 - child.returncode
