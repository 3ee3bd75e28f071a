"""A worker's part of one `ttk e2e` case."""

import json

from tests.ttk_builder import steps
from tests.ttk_builder.spec import Differs, NoBackend, Raises, WrongValues
from tests.ttk_builder.tables import boxed, wrapped

_PHASES = {"eager": "OnEagerProfiling", "aclgraph": "OnGraphAclgraph", "cst": "OnGraphCst", "dyn": "OnGraphDyn"}
_WORDS = {"aclgraph": "aclgraph", "cst": "static", "dyn": "dynamic"}
_KEYS = {"eager": "eager", "cst": "graph_cst", "dyn": "graph_dyn", "aclgraph": "graph_aclgraph"}  # display order


def run_case(worker, modes, locks):
    run, case = worker.run, worker.case
    old = run.generation == "A"
    results = steps.Comparisons(worker, None)
    if case.invalid:
        return _exit_early(results, case.invalid.code)
    _announce_options(worker)
    if not steps.generate_inputs(worker, "OnGenInput", f"[{case.name}] Input generation failure"):
        return {"precision_status": "FAIL", "eager_precision": "INPUT_GEN_FAILURE"}
    if "," in case.device_ids:
        return _run_on_several_devices(results, locks)
    worker.enter("OnDumpInput")
    if not old:
        _golden(results)
    steps.acquire_device(worker, locks)
    worker.enter("OnProfilingPrint")
    worker.log("INFO", "worker.py:112", _input_summary(worker))
    if old and "aclgraph" in modes:
        modes = [mode for mode in modes if mode != "eager"]
        results.cells["eager"] = "NO_OUTPUT"
    outputs = {}
    for mode in modes:
        if mode != "eager" and run.backend == "cpu":
            worker.log("WARNING", "worker.py:455", "Graph mode not supported by backend cpu, skipping graph execution")
            break
        outcome = _execute(worker, mode)
        locks[worker.device] = worker.clock
        if mode == "eager" and isinstance(outcome, Raises):
            worker.log_exception("worker.py:263", f"[{case.name}] Error: {outcome.text}", outcome, "framework_api")
            return _exit_early(results, outcome.text if old else _one_line(worker, outcome.text))
        if isinstance(outcome, Raises | NoBackend):
            message = _report_graph_failure(worker, mode, outcome)
            results.fail(mode, "GRAPH_EXEC_FAILURE" if old else f"GRAPH_EXEC_FAILURE: {_one_line(worker, message)}")
        else:
            outputs[mode] = outcome
    if old:
        _golden(results)
    worker.enter("OnDumpOutput", "OnEagerComparison")
    if "eager" in outputs:
        results.compare("eager", outputs["eager"], "Comparing eager with golden")
    if set(modes) != {"eager"}:
        worker.enter("OnGraphComparison")
    for mode in outputs:
        if mode != "eager":
            results.compare(mode, outputs[mode], f"Comparing graph {_WORDS[mode]} with golden")
    return _finish(results, outputs)


def _run_on_several_devices(results, locks):
    """The ranks run and compare in processes of their own, so nothing goes to the compare log."""
    worker = results.worker
    steps.acquire_device(worker, locks)
    worker.enter("OnProfilingPrint")
    worker.log("INFO", "worker.py:112", _input_summary(worker))
    worker.enter("OnProfiling")
    devices = f"devices=[{worker.case.device_ids.replace(',', ', ')}] graph_mode=none"
    worker.log("INFO", "worker.py:560", f"E2E multi-device: running ['python3', 'multi_device.py'] with {devices}")
    outcome, worker.spent = worker.meet(worker.case.outcome_of("eager")), True
    if isinstance(outcome, Raises):
        error = f"{outcome.type}: {outcome.text}"
        for message in (f"multi-device worker failed (rc=1): {error}", "stderr: none", "tmp_dir preserved: /tmp/md"):
            worker.log("ERROR", "worker.py:590", f"E2E {message}")
        return {"precision_status": "FAIL", "eager_precision": f"MULTI_DEVICE_FAILED: {error}"}
    results.cells["eager"], results.passed["eager"] = outcome.precision, not isinstance(outcome, WrongValues)
    block = _boxed_block(results, {}, None, ((), ())) if worker.run.generation == "B" else None
    worker.log("INFO", "worker.py:241", block or _plain_block(results, {}, ((), ())))
    return {"precision_status": results.status(), "eager_precision": outcome.precision}


def _announce_options(worker):
    run = worker.run
    if run.dl and run.generation == "A":
        message = f"NPU deterministic level set to {run.dl} (e2e batch consistency for {worker.name})"
        worker.log("INFO", "worker.py:88", message)
    elif run.generation == "B" and run.backend == "npu" and worker.is_first("level"):
        worker.log("INFO", "worker.py:88", f"NPU deterministic level={run.dl} for {worker.name}")


def _golden(results):
    worker = results.worker
    results.golden = steps.generate_golden(worker, "OnGenGolden")
    if worker.run.plugin and worker.is_first("plugin"):
        paths = [f"PosixPath({path.rstrip('/')!r})" for path in worker.run.plugin.split(",")]
        message = f"CustomPluginManager initialized with plugin_path: ({', '.join(paths)}{',' * (len(paths) == 1)})"
        worker.log("INFO", "custom_plugin_manager.py:41", message)
    api = worker.run.api_of(worker.case)
    if worker.run.plugin.endswith(".py") and worker.is_first(api):
        file = worker.run.plugin.split(",")[-1]
        worker.log("INFO", "custom_plugin_manager.py:117", f"Loaded custom golden: e2e.{api} from {file}")
    worker.enter("OnDumpGolden", *["OnXpuDispatch"] * worker.run.xpu_perf)


def _execute(worker, mode):
    worker.enter(_PHASES[mode])
    if mode != "eager":
        worker.log("INFO", "graph_runner.py:470", f"Executing graph mode: {_WORDS[mode]}")
    elif worker.run.backend == "npu" and worker.run.generation == "B":
        how = "online (-b=false)" if worker.run.binary == "false" else "binary reuse (-b)"
        worker.log("INFO", "execute.py:77", f"[E2E] eager aclnn compile mode: {how}")
    outcome = worker.meet(worker.case.outcome_of(mode))
    steps.check_determinism(worker, outcome, f"[{worker.name}] E2E ", "utils.py:210")
    if worker.run.dl and not isinstance(outcome, Raises | NoBackend | Differs):
        worker.log("INFO", "utils.py:213", f"[{worker.name}] E2E MD5 consistent across 3 runs: {steps.md5(worker)}")
    return outcome


def _report_graph_failure(worker, mode, outcome):
    if isinstance(outcome, NoBackend):
        message = f"Failed to get TorchAir NPU backend: {outcome.text}"
        worker.log("ERROR", "graph_runner.py:496", message)
    else:
        message = f"Graph {_WORDS[mode]} execution failed: {outcome.text}"
        worker.log_exception("graph_runner.py:540", message, outcome, "framework_api/torch")
    return message


def _one_line(worker, text):
    cell = " | ".join(line.strip() for line in text.split("\n") if line.strip())
    plog = worker.plog_errors()
    return f"{cell} | plog: {' | '.join(plog)}" if plog else cell


def _exit_early(results, cell):
    results.fail("eager", cell)
    if results.worker.run.generation == "B":
        results.worker.log("INFO", "worker.py:241", _boxed_block(results, {}, None, ((), ())))
    return {"precision_status": "FAIL", "eager_precision": cell}


def _finish(results, outputs):
    worker = results.worker
    run, case = worker.run, worker.case
    times = {mode: (steps.microseconds(worker, mode), f"8{steps.microseconds(worker, 'cpu')}") for mode in outputs}
    if run.backend == "cpu":
        times = {mode: ("----", cpu) for mode, (_, cpu) in times.items()}
    deterministic = steps.deterministic_status(run, outputs.values())
    golden = ((results.golden,),) * 2 if results.golden else (case.shapes[:1], case.golden_dtypes or case.dtypes[:1])
    if run.generation == "A":
        worker.log("INFO", "worker.py:205", _plain_block(results, times, golden))
    else:
        worker.log("INFO", "worker.py:241", _boxed_block(results, times, deterministic, golden))
    row = {"precision_status": results.status(), "deterministic_status": deterministic, "xpu_metrics": {}}
    row["npu_memory"] = 0.001024 if run.backend == "npu" else None
    row |= {f"{_KEYS[mode]}_precision": cell for mode, cell in results.cells.items()}
    if run.metrics:
        row["precision_metrics"] = {_KEYS[mode]: metrics for mode, metrics in results.metrics.items()}
    for mode, (device, cpu) in times.items():
        row[f"{_KEYS[mode]}_cpu_perf_us"] = cpu
        if device != "----":
            total = {"total": round(3 * float(device), 3)} if run.generation == "B" else {}
            details = {"name": _kernel(worker), **total, **dict.fromkeys(("avg", "max", "min"), float(device))}
            row[f"{_KEYS[mode]}_device_perf_us"], row[f"{_KEYS[mode]}_kernel_count"] = device, 1
            row[f"{_KEYS[mode]}_kernel_details"] = json.dumps([details | {"calls": 3}])
    return row


def operator_of(api):
    return api.rpartition(".")[2].title().replace("_", "")


def _kernel(worker):
    operator = operator_of(worker.run.api_of(worker.case))
    return f"aclnn{operator}_{operator}AiCore_{operator}"


def _rows(results):
    return [(mode, key.upper().replace("_", " ")) for mode, key in _KEYS.items() if mode in results.cells]


def _boxed_block(results, times, deterministic, golden):
    name = _kernel(results.worker)
    name = name if len(name) <= 40 else name[:38] + ".."
    tables = [
        [(f"{title.title()} Kernels",), ("Name", "avg", "max", "min", "# of Calls"), (name, *[times[mode][0]] * 3, 3)]
        for mode, title in _rows(results)
        if mode in times and times[mode][0] != "----"
    ]
    rows = [("MODE", "Device/us", "CPU/us", "Comparison")]
    rows += [(title, *times.get(mode, (None, None)), wrapped(results.cells[mode])) for mode, title in _rows(results)]
    rows.append(("STATUS", "", "", results.status()))
    if deterministic:
        rows.append((f"DETERMINISTIC: {deterministic}",))
    rows += [(wrapped(f"Golden Shapes: {golden[0]}"),), (wrapped(f"Golden Dtypes: {golden[1]}"),)]
    return "\n" + "\n\n".join(map(boxed, [*tables, rows]))


def _plain_block(results, times, golden):
    kinds = {"Eager" if mode == "eager" else "Graph" for mode, cell in results.cells.items() if cell != "NO_OUTPUT"}
    title = f"{kinds.pop()} Result Summary" if len(kinds) == 1 else "Result Summary"
    lines = ["", f" {'#' * 42} {title}  {'#' * 43} "]
    for mode, name in _rows(results):
        lines.append(f"{name + ':':<10}   {results.cells[mode]}")
        if mode in times:
            lines += [f"  DEVICE: {times[mode][0]} us", f"  CPU:    {times[mode][1]} us"]
    lines += [f"STATUS: {results.status()}", f"Golden Shapes: {golden[0]}", f"Golden Dtypes: {golden[1]}", "#" * 103]
    return "\n".join(lines)


def _input_summary(worker):
    run, case = worker.run, worker.case
    attributes = "\n".join(f"{key}: {value}" for key, value in case.attributes.items()) or "N/A"
    return f"""
{"-" * 100}
API Name: {run.api_of(case)}
Golden API:{" "}
Backend: {run.backend}
////////////// Tensors //////////////
Input View Shapes: {case.shapes}
Input Dtypes: {case.dtypes}
Input Storage Shapes: ()
Input Formats: ()
Input View Offsets: ()
Input View Strides: ()
//////////// Output Info //////////
Output Tensor Indexes: ()
//////////// Attributes //////////
{attributes}
//////////// Test Config //////////
Input Data Range: {(case.data_range,) * len(case.shapes)}
Precision Tolerance: None
Absolute Precision: (1e-08,)
Mode: ASCEND_ONBOARD
PID: {worker.pid}
Device: {worker.device}
{"-" * 100}"""
