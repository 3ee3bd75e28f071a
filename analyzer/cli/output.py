"""Where a command's result and its messages go."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

from analyzer.cli.options import Format
from analyzer.records.errors import TriageError
from analyzer.records.files import encoded, write_atomically
from analyzer.records.vocabulary import Lang

if TYPE_CHECKING:
    from analyzer.records.report import Report

_LONG_WORK_SECONDS = 0.7


def emit(content: str, output: Path | None) -> None:
    """Write to standard output, or replace the file in one step."""
    data = encoded(content)
    try:
        if output is None or str(output) in ("-", "/dev/stdout"):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
        elif output.exists() and not output.is_file():  # a pipe or a device such as /dev/null must not be replaced
            output.write_bytes(data)
        else:
            write_atomically(Path(os.path.realpath(output)), data)
    except BrokenPipeError:
        # The reader has seen enough (`| head`). The rest of the work, and the exit status, stand.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        raise TriageError(f"cannot write {output or 'to standard output'}: {error.strerror}") from None


def rendered(
    report: "Report", format: Format, lang: Lang, ticket_lang: Lang, output: Path | None, view: str = "report"
) -> str:
    """`view` chooses among the layouts that only the text format has."""
    from analyzer.render.formats import render, render_text

    if format is not Format.text:
        return render(report, format.value, lang, ticket_lang)
    from analyzer.render.terminal import WIDTH, Screen

    screen = Screen()
    if output is None and sys.stdout.isatty():
        width = min(max(os.get_terminal_size().columns or WIDTH, 60), 160)
        screen = Screen(width, colour=not os.getenv("NO_COLOR") and os.getenv("TERM") != "dumb")
    return render_text(report, view, lang, screen)


def tell(message: str) -> None:
    from analyzer.records.masking import mask_secrets
    from analyzer.render.inert import plain

    print(f"cann-triage: {plain(mask_secrets(message))}", file=sys.stderr, flush=True)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """A callback for bytes done and bytes in all. The bar appears only on a terminal, once the work proves long."""
    if not sys.stderr.isatty():
        yield None
        return
    started = monotonic()
    show: Callable[[int, int], None] | None = None

    def advance(done: int, total: int) -> None:
        nonlocal show
        if show is None and monotonic() - started > _LONG_WORK_SECONDS:
            show = _open_bar(stack)
        if show:
            show(done, total)

    with ExitStack() as stack:
        yield advance


def _open_bar(stack: ExitStack) -> Callable[[int, int], None]:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    columns = ("Reading", BarColumn(), DownloadColumn(), TimeRemainingColumn())
    bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False))
    task = bar.add_task("", total=None)
    return lambda done, total: bar.update(task, completed=done, total=total if total >= done else None)
