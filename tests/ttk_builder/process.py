"""A ttk process: its clock, its name and phase, and the records and plog lines that it writes."""

import zlib
from datetime import datetime, timedelta
from functools import lru_cache

from tests.ttk_builder.spec import Crashes, Frame, NeverFinishes, Raises, TimesOut

TTK = "/home/ci/ops-test-kit/ttk/core_modules"
STARS = "*" * 75
EPOCH = datetime(2000, 1, 1)
_NO_PLOG = "No plog file found for current process, please check ascend log manually for details"
_OLD_FILE_NAMES = {
    "worker.py": "profiling.py",
    "graph_runner.py": "graph_execution.py",
    "instance.py": "instance_base.py",
}
_FILLER = (
    "Tensor {n}: shape={case.shapes}, dtype={case.dtypes}, contiguous=True",
    "Resolved tolerance for output {n}: standard=mix_tolerance, max_abs_error_limit=0.1",
    "Device buffer {n} at 0x12c0{address:08x}, 512 bytes aligned",
    "Stage bookkeeping: step={n}, rss=1843 MB, timeout armed, error_count=0",
)


class Stopped(Exception):
    """The case ends here without a result of its own."""

    def __init__(self, outcome):
        self.outcome = outcome


@lru_cache(maxsize=4096)
def _second(second):
    return str(EPOCH + timedelta(seconds=second))


def stamp(milliseconds):
    return f"{_second(milliseconds // 1000)},{milliseconds % 1000:03}"


def traceback(error, *own_frames):
    frames = "".join(
        f'  File "{frame.file}", line {frame.line}, in {frame.function}\n    {frame.source}\n'
        for frame in (*own_frames, *error.frames)
    )
    return f"Traceback (most recent call last):\n{frames}{error.type}: {error.text}"


class Process:
    def __init__(self, run, pid, name, clock, device=0):
        self.run, self.pid, self.name, self.clock, self.device = run, pid, name, clock, device
        self.phase = "MainThread"  # never reset between cases
        self.case = None
        self.announced = set()
        self.records = []  # time, level, text
        self.states = [(clock, name, "UNKNOWN", "IDLE")]
        self.plog = []
        self.plog_times = []
        self.plog_created = clock
        self.poison = None
        self.spent = False  # it is replaced before the next case

    def log(self, level, source, message, trace=""):
        if self.run.generation == "A":
            file, _, line = source.partition(":")
            source = f"{_OLD_FILE_NAMES.get(file, file)}:{line}"
        self.clock += 3
        text = f"{stamp(self.clock)} [{level}] [{self.pid} {self.name} {self.phase}] [{source}]: {message} "
        self.records.append((self.clock, level, f"{text}\n{trace}" if trace else text))

    def log_exception(self, source, message, error, folder="common"):
        file, _, line = source.partition(":")
        own = Frame(f"{TTK}/{folder}/{file}", int(line) - 18, "execute", "result = step(*args, **kwargs)")
        self.log("ERROR", source, message, traceback(error, own))

    def begin(self, case):
        self.case, self.name = case, case.name
        self.log("DEBUG", "logging.py:171", f"Logging single testcase log for testcase {case.name}")
        if self.run.generation == "B":
            self.log("COMPARE", "logging.py:180", f"===== run start (pid {self.pid}) =====")

    def is_first(self, topic):
        """Some things a worker says only once."""
        is_first = topic not in self.announced
        self.announced.add(topic)
        return is_first

    def enter(self, *phases):
        for phase in phases:
            self.phase = phase
            self.states.append((self.clock, self.name, phase, "RUNNING"))
            for n in range(self.run.debug_lines):
                filler = _FILLER[(n + len(phase)) % len(_FILLER)]
                self.log("DEBUG", "utils.py:64", filler.format(n=n, case=self.case, address=self.clock % 2**23 * 512))
            for raw in self.case.extra:
                if raw.phase == phase:
                    self.log(raw.level, raw.source, self.filled(raw.message))
            self.clock += 20 + self.number(phase) % 90

    def number(self, topic):
        """An arbitrary number that is the same on every build."""
        return zlib.crc32(f"{self.name} {topic}".encode())

    def filled(self, text):
        second = _second(self.clock // 1000).replace(" ", "-")
        values = {"pid": self.pid, "device": self.device, "case": self.name, "second": second}
        values["time"] = f"{second}.{self.clock % 1000:03}.{self.clock * 7 % 1000:03}"
        for name, value in values.items():
            text = text.replace(f"<{name}>", str(value))
        return text

    def meet(self, outcome, on_device=True):
        """Let the outcome happen now, and return it with its placeholders filled."""
        outcome = (on_device and self.poison) or outcome
        for line in getattr(outcome, "plog", ()):
            self.clock += 1
            self.plog.append(self.filled(line))
            self.plog_times.append(self.clock)
        if isinstance(outcome, Crashes | TimesOut | NeverFinishes):
            raise Stopped(outcome)
        if isinstance(outcome, Raises):
            self.poison = outcome.then or self.poison
            met = Raises(self.filled(outcome.text), outcome.type, outcome.frames, stage=outcome.stage)
            self.clock += round(outcome.delay * 1000)
            return met
        return outcome

    def plog_errors(self):
        """The last error lines of this pid, whichever case or mode wrote them."""
        self.clock += 500
        lines = [line for record in self.plog for line in record.split("\n") if "[ERROR]" in line]
        return lines[-5 if self.run.generation == "A" else -10 :]

    def plog_excerpt(self):
        return self.plog_errors() or self.plog[-10:] or [_NO_PLOG]
