"""ttk's main process: it hands cases to workers, and reports how each ended."""

import signal
from bisect import bisect_right
from datetime import datetime

from tests.ttk_builder import e2e, native
from tests.ttk_builder.process import EPOCH, TTK, Process, Stopped, traceback
from tests.ttk_builder.sheets import result_columns
from tests.ttk_builder.spec import Crashes, Frame, NeverFinishes, Raises
from tests.ttk_builder.tables import boxed

_SIGNAL_HINTS = {
    6: "C-level assert/abort, often a driver or native library assertion",
    7: "invalid memory access (bus error / alignment issue)",
    9: "process killed forcibly, commonly the cgroup OOM killer or a manual kill; "
    "check `dmesg | grep -iE 'oom|killed process'` and the node memory limit",
    11: "native library segfault, often a tbe/torch/tf symbol clash or a CANN version mismatch; "
    "faulthandler is enabled on workers and dumps the crash site to stderr",
    15: "terminated, either the TTK timeout path (--proc-timeout) or an external kill; "
    "a terminated worker first dumps all-thread Python stacks to stderr",
}
_ROUTES = {"e2e": e2e.run_case, "aclnn": native.run_aclnn_case, "geir": native.run_geir_case}
_TEST_MODES = {"e2e": "framework-api", "kernel": "op"}
_COUNTED_AS_FAIL = ("FAIL", "PROFILE_CRASH", "COMPILE_FAILURE", "TIMEOUT", "CRASHED AT PROFILING STAGE:", "ERROR:")


class MainProcess(Process):
    def __init__(self, run):
        started = int((datetime.fromisoformat(run.started) - EPOCH).total_seconds() * 1000)
        super().__init__(run, run.pid, "MP", started)
        self.started, self.phase = started, "MT"
        self.modes, self.cases = run.enabled_modes(), run.selected()
        self.old = run.generation == "A"
        self.processes = []  # every worker and compile task there has been
        self.slots = []  # for each place in the pool, the workers that have held it
        self.locks = {}  # when each device is free again
        self.finished = []  # time, case, result cells
        self.refused = []  # time, name
        self.rechecked = []  # time, row of the rounds' summary
        self.results_opened = self.logs_emptied = None
        self.aborted = False

    def play(self):
        """Yield each case that starts, with the records that its workers wrote."""
        run = self.run
        self._start_up()
        self.slots = [[self._spawn(device, n, self.clock)] for device in range(run.devices) for n in range(run.workers)]
        working = list(self.slots)
        self.logs_emptied = self.clock
        for case in self.cases:
            free = [slot for slot in working if case.device in (None, slot[-1].device)]
            if not free and not self.aborted:
                raise ValueError(f"{case.name} asks for device {case.device}, but the run has {run.devices}")
            if free and not (case.invalid and run.route == "geir"):
                slot = min(free, key=lambda slot: slot[-1].clock)
                yield case, self._dispatch(case, slot, working)
        self.finished.sort(key=lambda entry: entry[0])
        self._wind_up()

    def info(self, *messages):
        for message in messages:
            self.log("INFO", "instance.py:204", message)

    def _spawn(self, device, index, clock):
        self.processes.append(
            Process(self.run, self.pid + 1 + len(self.processes), f"D{device}P{index}", clock, device)
        )
        return self.processes[-1]

    def _start_up(self):
        run = self.run
        self.info(f"Command: ttk {_TEST_MODES.get(run.route, run.route)} -i {run.table}")
        if run.backend == "cpu":
            self.log("WARNING", "__init__.py:58", "NPU probe failed, falling back to CPU: No module named 'torch_npu'")
        if run.route == "e2e":
            self.info(f"Framework API mode: backend={run.backend}, framework=torch")
        self.info("TTK Profiling Start!", "Mode: ASCEND_ONBOARD", f"Device Platform: {run.soc}")
        self.info(f"Device Count: {run.devices}", "Preparing testcases ...")
        self.info(f"Reading testcase file {run.table} ...")
        if self.old:
            self.info(f"Reading testcases from {run.table}{f' sheet={run.sheet}' * bool(run.sheet)} ...")
        self._validate()
        if run.rounds > 1:
            self.info(f"Recheck rounds={run.rounds}, seed mode: random-per-round")
            count = len(self.cases)
            self.info(f"Recheck expanded: {count // run.rounds} cases x {run.rounds} rounds = {count} tasks")
        self.info(f"Case number: {len(self.cases)}", "Initialize output csv file...")
        if not run.output:
            self.info(f"Output csv file is not specified. It will be set as {run.named_after_table('_result.csv')}")
        self.results_opened = self.clock
        self.info(f"Process per device: {run.workers}")
        pool = f"Starting worker processes: {run.devices} device group(s), {run.workers} process(es) per device"
        self.info("Preparing Task Executors..." if self.old else pool)

    def _validate(self):
        if self.old:
            self.name = "TestcaseManager"
        else:
            self.info("Filtering testcases ...", *["Testcases reordered by -t argument order"] * bool(self.run.only))
            self.info("Checking testcase name...", "Validating testcases ...")
        for case in self.cases[:: self.run.rounds]:
            self.phase = case.name.removesuffix("__rc0")  # generation B leaves it at the last one
            if case.invalid and case.invalid.message:
                self.log("ERROR", "testcase.py:377", case.invalid.message.replace("<case>", self.phase))
                self.refused.append((self.clock, self.phase))
        if self.old:
            self.name, self.phase = "MP", "MT"
            self.info("Checking testcase name...")

    def _dispatch(self, case, slot, working):
        if slot[-1].spent:
            slot.append(self._spawn(slot[-1].device, self.slots.index(slot) % self.run.workers, slot[-1].clock + 900))
        worker, records = slot[-1], []
        try:
            cells = self._work(worker, case, records)
        except Stopped as stop:
            self.locks[worker.device] = worker.clock
            cells = self._report_loss(worker, stop.outcome)
        records += worker.records
        worker.records = []
        if cells is None:
            working.remove(slot)
            self.aborted = True
            return records
        worker.spent |= self.run.backend == "cpu"
        worker.states.append((worker.clock, worker.name, worker.phase, "IDLE"))
        self.clock = worker.clock
        self._echo_differences(case, records)
        if not self.old:
            self.info(f"Testcase {case.name} finished: precision_status={str(cells['precision_status']).upper()}")
        self.finished.append((self.clock, case, cells))
        self._recheck(case)
        return records

    def _recheck(self, case):
        """Only cross_check gives the rounds a verdict; here that is every case in `degraded`."""
        rounds = self.run.rounds
        name = case.name.removesuffix(f"__rc{rounds - 1}")
        if name != case.name and name in self.run.degraded:
            reason = f"systematic precision degradation (bootstrap ci_lower>1.0): {self.modes[0]}/out0/mare=1.4"
            self.info(f"[{name}] rerun recheck verdict: FAIL (rounds={rounds}/{rounds}, reason={reason})")
            self.rechecked.append((self.clock, (name, "FAIL", reason, rounds, rounds, 0, "", {})))

    def _work(self, worker, case, records):
        if self.run.route != "kernel":
            worker.begin(case)
            return _ROUTES[self.run.route](worker, self.modes, self.locks)
        unbuilt = {}
        for mode in () if case.invalid else self.modes:
            compiler = self._spawn(worker.device, 0, worker.clock)
            compiler.begin(case)
            unbuilt[mode] = native.compile_kernel(compiler, mode)
            records += compiler.records
            worker.clock, compiler.records = compiler.clock, []
        worker.begin(case)
        return native.run_kernel_case(worker, self.modes, self.locks, unbuilt)

    def _report_loss(self, worker, outcome):
        """The row of a case whose worker returned none. Its first result column holds the detail."""
        if isinstance(outcome, NeverFinishes):
            return None
        self.clock, worker.spent = worker.clock + 200, True
        which = f"for testcase {worker.name} with pid {worker.pid}"
        if isinstance(outcome, Raises):
            frame = Frame(f"{TTK}/common/process/simple_command.py", 131, "run", "result = task(*args)")
            detail, token = traceback(outcome, frame) + "\n", "FAILURE"
            self.log("ERROR", "instance.py:540", f"Profiling process failed {which}, fail reason:\n{detail}")
        else:
            error = (
                self._report_crash(worker, outcome) if isinstance(outcome, Crashes) else self._report_timeout(worker)
            )
            message = f"Profile process crashed at stage {worker.phase} {which}. System error: {error}"
            self.log("CRITICAL", "instance.py:521", message)
            detail, token = f"Crashed at profiling stage: {error}", "PROFILE_CRASH"
        worker.clock = self.clock
        first, *others = result_columns(self.run)
        return {first: detail} | dict.fromkeys(others, token)

    def _report_crash(self, worker, crash):
        error = f"Process {worker.name} exited unexpectedly with code -{crash.signal}"
        if not self.old:
            hint = _SIGNAL_HINTS.get(crash.signal)
            error += f" ({signal.Signals(crash.signal).name})" + (f"：{hint}" if hint else "")
        self.log("WARNING", "simple_command.py:310", error if self.old else f"{error} (last stage: {worker.phase})")
        return error

    def _report_timeout(self, worker):
        self.clock += (self.run.proc_timeout + 15) * 1000
        self.log("WARNING", "simple_command.py:288", f"Process {worker.name} Timeout")
        return "Process Timeout"

    def _echo_differences(self, case, records):
        compared = (text for _, level, text in records if level == "COMPARE")
        lines = [line for text in compared for line in text.split("\n") if line.startswith("Index:")][:20]
        if lines and self.run.route in ("e2e", "aclnn") and not self.old:
            self.info("\n".join(["", f"=========== {case.name} (first {len(lines)}) ===========", *lines]))

    def _wind_up(self):
        end = max(process.clock for process in self.processes) + 20
        times = [time for time, _, _ in self.finished]
        for moment in range(self.logs_emptied, end, 10_000):
            self.clock = moment
            self.log("INFO", "instance.py:655", self._progress(bisect_right(times, self.clock)))
        self.clock = end
        if self.aborted:
            return
        self.info("ttk Profiling complete" if self.old else "All testcases completed")
        if self.finished:
            self.log("INFO", "instance.py:690", self._summary())

    def _summary(self):
        statuses = [str(cells["precision_status"]).upper() for _, _, cells in self.finished]
        total, passed = len(statuses), statuses.count("PASS")
        failed = sum(status.startswith(_COUNTED_AS_FAIL) for status in statuses)
        titles = ("Total", "PASS", "FAIL", "SKIP/NA", "PassRate")
        rate = f"{passed / total:.2%}{'  ' if self.old else ' '}({passed}/{total})"
        counts = (total, passed, failed, total - passed - failed, rate)
        if not self.old:
            return "\n" + boxed([titles, counts])
        rows = [f"  {title:<9}: {count}" for title, count in zip(titles, counts, strict=True)]
        return "\n".join(["", f"{'=' * 20} TTK Test Summary {'=' * 19}", *rows, "=" * 57])

    def _progress(self, done):
        run, total = self.run, len(self.cases)
        title = (
            f"Version: 3.0.0 Summary (Device Total: {run.devices}) Progress: {100 * done // total}% {done} / {total}"
        )
        cells = []
        for device in range(run.devices):
            slots = self.slots[device * run.workers : (device + 1) * run.workers]
            cells += [f"npu:{device}", "\n".join(map(self._worker_line, slots))]
        width = 2 if run.devices == 1 else 4  # two devices a row
        cells += [""] * (-len(cells) % width)
        rows = [cells[start : start + width] for start in range(0, len(cells), width)]
        return "\n" + boxed([(f"{title} ET: {(self.clock - self.started) // 1000}s Rev: 5e10da4",), *rows])

    def _worker_line(self, slot):
        worker = slot[max(0, bisect_right(slot, self.clock, key=lambda worker: worker.states[0][0]) - 1)]
        latest = max(0, bisect_right(worker.states, self.clock, key=lambda state: state[0]) - 1)
        since, name, phase, state = worker.states[latest]
        return f"{worker.pid} {name[-16:]:<16} {phase:<20} {state:<8} {max(0, self.clock - since) // 1000}s"
