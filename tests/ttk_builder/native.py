"""A worker's part of one `ttk aclnn`, `ttk kernel` or `ttk geir` case."""

from dataclasses import replace

from tests.ttk_builder import steps
from tests.ttk_builder.process import STARS
from tests.ttk_builder.spec import ROUTE_MODES, Raises, WritesOutOfBounds
from tests.ttk_builder.tables import boxed

_BANNER = ["=" * 68, "=" * 55, "=" * 34]
_HEADER = ("MODE", "Performance", "Comparison", "Memory check")


def _early_exit(run, reason):
    cells = ["precision"] if run.route == "aclnn" else [f"{mode}_precision" for mode in ROUTE_MODES[run.route]]
    return dict.fromkeys([*cells, "precision_status"], reason)


def _print_inputs(worker, lines):
    worker.enter("OnProfilingPrint")
    tail = ["Precision Tolerance: None", "Mode: ASCEND_ONBOARD", f"PID: {worker.pid}", f"Device: {worker.device}"]
    worker.log("INFO", "worker.py:92", "\n".join(["", *_BANNER, *lines, *tail, *reversed(_BANNER)]))


def _print_result(worker, rows, verdicts):
    """Rows hold a mode's name, time, precision and (but for geir) memory check; `verdicts` sums up the last three."""
    worker.enter("OnReturning")
    if worker.run.generation == "B":
        worker.log("INFO", "worker.py:76", "\n" + boxed([_HEADER[: len(rows[0])], *rows, ("STATUS", *verdicts)]))
        return
    if worker.run.route == "aclnn":
        lines = [(f"GOLD: {rows[0][2]}",)]
    else:
        lines = [("Performance result:", "Comparison result:", "Memory check:")[: len(verdicts)]]
        for name, *cells in rows:
            lines.append([f"{name}_{key}: {cell}" for key, cell in zip(("PERF", "GOLD", "MEM"), cells, strict=False)])
    lines.append((f"STATUS: {verdicts[0]}", f"PRECISION_STATUS: {verdicts[1]}"))
    body = ["".join(f"{cell:<34} " for cell in line[:-1]) + line[-1] for line in lines]
    worker.log("INFO", "worker.py:205", "\n".join(["", "#" * 24, *body, "#" * 24]))


def _between_stars(lines):
    return "\n".join(["", STARS, *lines, STARS])


def run_aclnn_case(worker, modes, locks):
    run, case = worker.run, worker.case
    if case.invalid:
        return _early_exit(run, case.invalid.code)
    worker.enter("OnParseParameters")
    if not steps.generate_inputs(worker, "OnGenInput", "Input data generation failure:"):
        return _early_exit(run, "INPUT_GEN_FAILURE")
    worker.enter("OnDumpInputDataIfRequired")
    results = steps.Comparisons(worker, steps.generate_golden(worker, "OnGenGolden"))
    worker.enter("OnDumpGoldenDataIfRequired")
    steps.acquire_device(worker, locks)
    _print_inputs(worker, _aclnn_inputs(run, case))
    worker.enter("OnProfiling")
    outcome = worker.meet(case.outcome_of("aclnn"))
    time = "UNKNOWN"
    if isinstance(outcome, Raises):
        plog = worker.plog_excerpt()
        if outcome.stage == "device":
            worker.log("ERROR", "rts_interface.py:612", "VEC_ERROR encountered")
        else:
            message = f"aclnn interface {run.api_of(case)} execute failed: {_between_stars(plog)}"
            worker.log("ERROR", "execute.py:233", message)
        results.fail("aclnn", f"ACLNN_EXECUTE_FAILED: {' | '.join(plog)}")
    else:
        time = steps.microseconds(worker, "aclnn")
        steps.check_determinism(worker, outcome, f"[{case.name}] ", "execute.py:301")
        timings = [("Name", "Total/us", "Avg/us", "Min/us", "Max/us", "# of Calls"), (run.api_of(case), *[time] * 4, 1)]
        worker.log("INFO", "execute.py:340", "".join("\n" + "".join(f"{c:<19} " for c in row) for row in timings))
    locks[worker.device] = worker.clock
    worker.enter("OnDumpOutputDataIfRequired", "OnComparison")
    if not results.cells:
        results.compare("aclnn", outcome, f"Comparing {case.name} with golden")
    deterministic = steps.deterministic_status(run, [outcome])
    status = "FAIL" if deterministic == "FAIL" else results.status()
    # The memory check defaults to UNKNOWN, which reads FAIL even for a case that passes.
    _print_result(worker, [("API", time, results.cells["aclnn"], "UNKNOWN")], ("PASS", status, "FAIL"))
    row = {"precision": results.cells["aclnn"], "precision_status": status, "deterministic_status": deterministic}
    row |= {"soc": run.soc, "api_perf_us": time, "op_perf_us": time, "perf_status": "PASS"}
    return row | {"precision_metrics": results.metrics.get("aclnn") if run.metrics else None}


def _aclnn_inputs(run, case):
    return [
        f"Op Api Name: {run.api_of(case)}",
        "////////////////// Tensors //////////////",
        f"View Shape: {case.shapes}\nView Stride: ()\nView Offset: ()\nStorage Shape: ()",
        f"Format: {('ND',) * len(case.shapes)}\nDtype: {case.dtypes}",
        "////////////////// Scalars //////////////\nValue: ()\nDtype: ()",
        "//////////// Attributes/Arrays //////////",
        "\n".join(f"{key}: {value}" for key, value in case.attributes.items()),
        "/" * 41,
        f"Output Shape: {case.shapes[-1:]}\nOutput Dtype: {case.dtypes[-1:]}",
        f"Tensor Data Range: {(case.data_range,) * len(case.shapes)}\nScalar Data Range: ()",
    ]


def compile_kernel(compiler, mode):
    """A compile task, which has a pid of its own. Returns the token for its failure, if it fails."""
    title, outcome = mode.title(), compiler.case.outcome_of(mode)
    stage = outcome.stage if isinstance(outcome, Raises) else None
    compiler.enter("InitCompilation", f"Init{title}Compilation", f"{title}EstablishInterface", f"On{title}Compilation")
    if stage == "compile" or (stage, mode) == ("tiling", "cst"):
        message = f"Compilation of {title} operator {mode}_op_{compiler.name} failed"
        compiler.log_exception("dynamic.py:144", message, compiler.meet(outcome), "kernel/compile")
        return f"{mode.upper()}_COMPILE_FAILURE"
    compiler.enter(f"{title}WriteJson", *[f"On{title}OpTiling"] * (mode != "cst"))
    if stage == "tiling":
        compiler.meet(outcome)
        error = Raises(f"OPTILING_FAILURE: {_between_stars(compiler.plog_excerpt())}")
        compiler.log_exception("dynamic.py:260", "OPTILING_FAILURE", error, "kernel/compile")
        return "OPTILING_FAILURE"
    return None


def run_kernel_case(worker, modes, locks, unbuilt):
    run, case = worker.run, worker.case
    if case.invalid:
        return _early_exit(run, case.invalid.code)
    worker.enter("OnParseParameters")
    if not steps.generate_inputs(worker, "OnGenInput", "Input data generation failure:"):
        return _early_exit(run, "INPUT_GEN_FAILURE")
    results = steps.Comparisons(worker, steps.generate_golden(worker, "OnGenGolden"))
    worker.enter("OnGenWorkspace", "OnDumpInputDataIfRequired", "OnDumpGoldenDataIfRequired")
    steps.acquire_device(worker, locks)
    _print_inputs(worker, _kernel_inputs(run, case, modes, unbuilt))
    times, memory, outputs = {}, {}, {}
    for mode in ROUTE_MODES["kernel"]:
        worker.enter(f"On{mode.title()}Profiling")
        memory[mode] = "UNKNOWN"
        if mode not in modes:
            times[mode] = results.cells[mode] = f"{mode.upper()}_OFF"
        elif unbuilt[mode]:
            times[mode] = unbuilt[mode]
            results.fail(mode, unbuilt[mode])
        elif isinstance(outcome := worker.meet(case.outcome_of(mode)), Raises):
            times[mode] = _report_kernel_failure(worker, outcome)
            results.fail(mode, "NO_OUTPUT")
        else:
            times[mode], memory[mode] = steps.microseconds(worker, mode), _check_memory(worker, outcome)
            steps.check_determinism(worker, outcome, "", "execute.py:301")
            outputs[mode] = outcome
    locks[worker.device] = worker.clock
    worker.enter("PostProfiling", "OnDumpOutputDataIfRequired", "OnComparison")
    for mode, outcome in outputs.items():
        results.compare(mode, outcome, f"Comparing {mode}_op_{case.name} with ['mix_tolerance']")
    verdicts = (
        "PASS" if len(outputs) == len(modes) else "FAIL",
        results.status(),
        "FAIL" if "FAIL,OK" in memory.values() else "PASS",
    )
    _print_result(worker, [(mode.upper(), times[mode], results.cells[mode], memory[mode]) for mode in times], verdicts)
    row = dict(zip(("perf_status", "precision_status", "memory_oob_status"), verdicts, strict=True))
    for mode in times:
        row[f"{mode}_kernel_name"] = f"{mode}_op_{case.name}" if mode in modes else times[mode]
        is_built = mode in modes and not unbuilt[mode]
        row[f"{mode}_block_dim"] = case.block_dim if is_built else times[mode]
        row[f"{mode}_tiling_key"] = _tiling_key(case) if is_built else f"{times[mode]} ({times[mode]})"
        row[f"{mode}_oob_result"] = memory[mode]
    return row | _mode_cells(results, times, outputs) | {"soc": run.soc}


def _tiling_key(case):
    return f"{case.tiling_key} (0x{case.tiling_key:016x})"


def _mode_cells(results, times, outputs):
    run = results.worker.run
    row = {f"{mode}_precision": cell for mode, cell in results.cells.items()}
    row |= {f"{mode}_perf_us": time for mode, time in times.items()}
    row["deterministic_status"] = steps.deterministic_status(run, outputs.values())
    return row | {"precision_metrics": results.metrics if run.metrics else None}


def _report_kernel_failure(worker, error):
    worker.spent = True
    if error.stage == "device":
        worker.log("ERROR", "rts_interface.py:612", "VEC_ERROR encountered")
        return "VEC_ERROR"
    worker.log_exception("execute.py:188", "Kernel launch failed with an unexpected RTS error:", error, "kernel")
    return "LAUNCH_FAILED"


def _check_memory(worker, outcome):
    if not isinstance(outcome, WritesOutOfBounds):
        return "OK,OK"
    message = "The 0th (count from 0) output memory out of bound !! All data in the list below should all be 1 (uint8)"
    worker.log("ERROR", "execute.py:412", f"{message}, but got:\n{[0, 60, 0, 60, 1, 1, 1, 1]}")
    return "FAIL,OK"


def _kernel_inputs(run, case, modes, unbuilt):
    lines = [f"Op Name: {run.api_of(case)}"]
    for mode, title in {"dyn": "Dynamic Shape", "cst": "Const Shape", "bin": "Binary Release"}.items():
        how = "RELEASE" if (mode, run.binary) == ("bin", "release") else "TE_COMPILE"
        lines.append(f"//////////// {title}: {'ENABLED' if mode in modes else 'DISABLED'}, {how}, ONLINE //////////")
        if mode == "dyn":
            lines += [
                f"Input Shape: {case.shapes}",
                f"Input Dtype: {case.dtypes}",
                f"Input Actual Shape: {case.shapes}",
            ]
        result = (unbuilt[mode] or "SUCC") if mode in modes else f"{mode.upper()}_OFF"
        lines.append(f"Kernel Name: {mode}_op_{case.name}\nCompilation Result: {result}")
        lines.append(f"BlockDim: {case.block_dim if result == 'SUCC' else result}\nWorkspace Bytes: (0,)")
        if mode != "cst":
            key = _tiling_key(case) if result == "SUCC" else f"{result} ({result})"
            lines += ["Tiling Data Parsed Dict: {}", "Tiling Data Parsed Tuple(int32): (256, 1)", f"Tiling Key: {key}"]
        lines.append("Clear Atomic: False\nSimt UB: 0")
    lines.append("/" * 28)
    for side in ("Golden", "Output"):
        lines += [f"{side} Shape: {case.shapes[:1]}", f"{side} Dtype: {case.dtypes[:1]}"]
    return [*lines, f"Input Data Range: {(case.data_range,) * len(case.shapes)}"]


def run_geir_case(worker, modes, locks):
    case = worker.case
    results = steps.Comparisons(worker, None)
    times, outputs = {}, {}
    for mode in ROUTE_MODES["geir"]:
        if mode not in modes:
            times[mode] = results.cells[mode] = f"{mode.upper()}_OFF"
            continue
        if not steps.generate_inputs(worker, "OnGenerateInput", "GEIR profiling exception"):
            return _geir_error(worker, modes, case.inputs.text)
        worker.enter("OnResolveTolerance")
        results.golden = steps.generate_golden(worker, "OnGenerateGolden")
        outcome = case.outcome_of(mode)
        worker.enter("OnGeirCompile", *["OnGeirExecute"] * (getattr(outcome, "stage", "") != "compile"))
        if isinstance(outcome := worker.meet(outcome), Raises):
            return _geir_error(worker, modes, _report_geir_failure(worker, outcome))
        steps.check_determinism(worker, outcome, f"[{case.name}] GEIR ", "execute.py:301")
        worker.enter("OnGeirCompare")
        results.compare(mode, outcome, f"Comparing geir_{case.name} with ['mix_tolerance']")
        times[mode], outputs[mode] = steps.microseconds(worker, mode), outcome
    status = results.status(passes=any)  # one passing mode is enough for geir
    _print_result(worker, [(_geir_row(worker, m), times[m], results.cells[m]) for m in times], (status, status))
    row = {"precision": results.cells[modes[0]], "precision_status": status, "log": results.text}
    row["fusion_pass_details"] = ",".join(f"{mode}:{case.fusion}" for mode in modes if case.fusion) or "NA"
    return row | _mode_cells(results, times, outputs)


def _report_geir_failure(worker, error):
    text = f"GEIR execution failed (serve):{error.text}"
    if error.stage == "compile":
        worker.log("ERROR", "compiler.py:97", f"GEIR op compile failed:\n{error.text}")
        text = "GEIR compilation failed"
    worker.log_exception("worker.py:158", "GEIR profiling exception", replace(error, text=text, frames=()), "geir")
    return text


def _geir_row(worker, mode):
    return mode.upper() + "_BIN" * bool(worker.run.binary)


def _geir_error(worker, modes, text):
    status = f"ERROR: {text[:200]}"
    off = {mode: f"{mode.upper()}_OFF" for mode in ROUTE_MODES["geir"] if mode not in modes}
    if worker.run.generation == "B":
        rows = [(_geir_row(worker, mode), off.get(mode), off.get(mode, "")) for mode in ROUTE_MODES["geir"]]
        _print_result(worker, rows, ("FAIL", status))
    row = {"precision": "EXEC_FAILURE", "precision_status": status, "cst_perf_us": "CST_OFF", "dyn_perf_us": "DYN_OFF"}
    return row | {f"{mode}_precision": cell for mode, cell in off.items()}
