"""Gathers what one wrapped run left behind: its command line, ttk's files, its plogs and the installed versions."""

import os
import re
import shlex
import shutil
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from time import time

from analyzer.records.masking import mask_secrets
from analyzer.records.paths import CONSOLE, EXIT_STATUS
from analyzer.render.inert import plain

_ASCEND = Path("/usr/local/Ascend")
_CANN_LOG = re.compile(r"(?:plog|device(?:-app)?)-(\d+)_")
_WRITER = re.compile(rb"\] \[(\d+) (.{1,300}?) \w+\] \[")
_TTK_FILE = re.compile(rb"Reading testcase file (.+) \.\.\.|It will be set as (.+)")
_LIST_PACKAGES = """
import platform
from importlib.metadata import distributions
print("Python version:", platform.python_version())
for package in distributions():
    print(str(package.metadata["Name"]).ljust(30), "", package.version)
"""


def _stamps(files: Iterator[Path]) -> dict[Path, tuple[int, int]]:
    stamps = {}
    for file in files:
        with suppress(OSError):  # rotated away meanwhile
            info = file.stat()
            stamps[file] = (info.st_mtime_ns, info.st_size)
    return stamps


def _cann_log_root() -> Path:
    work = os.getenv("ASCEND_WORK_PATH")
    return Path(os.getenv("ASCEND_PROCESS_LOG_PATH") or (f"{work}/log" if work else Path.home() / "ascend/log"))


class Collector:
    """Made before the command starts. The plogs are not redirected, because ttk reads them from their usual place."""

    def __init__(self, command: Sequence[str], folder: Path) -> None:
        self._command, self._folder, self._root = command, folder, _cann_log_root()
        self._before = _stamps(self._cann_logs())
        self._started = time() - 1  # file times are coarser than the clock
        self._is_ours = {os.getpid(): True}
        self.watch()

    def _cann_logs(self) -> Iterator[Path]:
        for pattern in ("*/*.log", "*/*/*.log"):
            yield from (file for file in self._root.glob(pattern) if _CANN_LOG.match(file.name))

    def watch(self) -> None:
        """Note which processes are not the command's: other jobs of this account write plogs to the same folder."""
        living = {int(entry.name) for entry in Path("/proc").iterdir() if entry.name.isdigit()}
        for pid in living - self._is_ours.keys():
            self._descends(pid)

    def _descends(self, pid: int) -> bool:
        if pid not in self._is_ours:
            try:
                parent = int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])
            except (OSError, IndexError):
                return False
            self._is_ours[pid] = self._descends(parent)
        return self._is_ours[pid]

    def collect(self, status: int) -> list[str]:
        """Fill the folder. Returns what could not be copied."""
        self.watch()
        command = plain(shlex.join(self._command))
        (self._folder / "command.txt").write_text(f"复现命令:{mask_secrets(command)}\n", "utf-8")
        by_signal = f" ({signal.Signals(status - 128).name})" if status - 128 in set(signal.Signals) else ""
        (self._folder / EXIT_STATUS).write_text(f"cann-triage: the command exited with status {status}{by_signal}\n")
        failures = []
        for source, name in [*self._logs(), *_version_files()]:
            try:
                (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(source, self._folder / name)
            except OSError as error:
                failures.append(f"{source}: {error.strerror}")
        self._list_packages()
        return failures

    def _logs(self) -> Iterator[tuple[Path, Path]]:
        pids, cases, tables = self._named_on_console()
        for file, stamp in _stamps(self._cann_logs()).items():
            pid = int(re.findall(r"\d+", file.name)[0])
            # A process too brief to be seen counts as ours: one that used an NPU lives for seconds.
            if stamp != self._before.get(file) and (pid in pids or self._is_ours.get(pid, True)):
                yield file, "ascend" / file.relative_to(self._root)
        yield from ((file, file) for file in Path("log").glob("*/*/ttk*.log") if self._is_this_runs(file, cases))
        if tables:  # ttk got as far as reading its cases
            results = [Path(name if name.endswith(".csv") else f"{name}.csv") for name in self._result_options()]
            fresh = [file for file in results if self._is_fresh(file)]
            yield from ((file, Path(file.name)) for file in [*tables, *fresh] if file.is_file())

    def _is_fresh(self, file: Path) -> bool:
        return file.is_file() and file.stat().st_mtime >= self._started

    def _is_this_runs(self, file: Path, cases: set[str]) -> bool:
        return file.parent.name in cases and self._is_fresh(file)

    def _result_options(self) -> Iterator[str]:
        words = [part for word in self._command for part in (word.split() if " -" in word else [word])]
        for word, following in zip(words, [*words[1:], ""], strict=True):
            flag, _, value = word.partition("=")
            if flag in ("-o", "--output", "-a", "--append"):
                yield value or following

    def _named_on_console(self) -> tuple[set[int], set[str], list[Path]]:
        writers: set[tuple[bytes, bytes]] = set()
        tables = []
        with (self._folder / CONSOLE).open("rb") as console:
            while block := b"".join(console.readlines(1 << 20)):
                writers.update(_WRITER.findall(block))
                tables += [Path(os.fsdecode(b"".join(found).strip())) for found in _TTK_FILE.findall(block)]
        return {int(pid) for pid, _ in writers}, {os.fsdecode(name) for _, name in writers}, tables

    def _list_packages(self) -> None:
        """Those of the command's Python, which need not be ours."""
        python = next((word for word in self._command if re.fullmatch(r"(?:[^\s=]*/)?python[\d.]*", word)), "python3")
        with suppress(OSError, subprocess.SubprocessError):
            listed = subprocess.run([python, "-c", _LIST_PACKAGES], capture_output=True, timeout=30, check=True)
            (self._folder / "versions").mkdir(exist_ok=True)
            (self._folder / "versions/pip-list.txt").write_bytes(listed.stdout)


def _version_files() -> Iterator[tuple[Path, Path]]:
    default = _ASCEND / "cann" if (_ASCEND / "cann").exists() else _ASCEND / "ascend-toolkit/latest"
    home = Path(os.getenv("ASCEND_HOME_PATH") or default)
    files = [_ASCEND / "driver/version.info", _ASCEND / "firmware/version.info", home / "runtime/version.info"]
    for file in [*files, *home.glob("share/info/*/version.info"), *home.glob("*/ascend_*_install.info")]:
        if os.access(file, os.R_OK):
            yield file, Path("versions", file.parent.name, file.name)
