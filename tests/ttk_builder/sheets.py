"""The case table and the result CSV."""

import csv
import io
import re

_ATTR = "attributes " + " ".join(f"attributes{n}" for n in range(1, 10))
_TOL = "input_data_ranges precision_tolerances absolute_precision"
_OPT = "is_enabled device_ids batch_axis batch_slice_info batch_seed remark soc_series priority"
_KERNEL_INPUTS = (
    f"input_dtypes input_ori_shapes output_ori_shapes input_ori_formats output_ori_formats {_ATTR} {{}} input_shapes "
    f"output_dtypes output_shapes input_formats output_formats {_TOL} output_inplace_indexes "
    f"output_shape_unknown_indexes {_OPT} dump_file_prefix manual_input_binaries manual_golden_binaries "
    "manual_xpu_binaries"
)
_INPUTS = {
    "e2e": "tensor_view_shapes tensor_dtypes tensor_formats tensor_storage_shapes tensor_view_offsets "
    f"tensor_view_strides output_tensor_indexes inplace_input_indexes {_ATTR} golden_api {_TOL} {_OPT} "
    "manual_xpu_binaries",
    "aclnn": "my_rank tensor_view_shapes tensor_formats tensor_dtypes tensor_storage_shapes tensor_view_offsets "
    f"tensor_view_strides output_tensor_indexes output_inplace_indexes {_ATTR} scalar_dtypes {_TOL} "
    f"scalar_data_ranges {_OPT} dump_file_prefix manual_tensor_binaries manual_golden_binaries manual_xpu_binaries",
    "kernel": _KERNEL_INPUTS.format(""),
    "geir": _KERNEL_INPUTS.format("dyn_input_shapes"),
}
_E2E_MODES = " ".join(
    f"{prefix}_{suffix}"
    for prefix in ("eager", "graph_cst", "graph_dyn", "graph_aclgraph")
    for suffix in ("precision", "device_perf_us", "cpu_perf_us", "kernel_count", "kernel_details")
)
_RESULTS = {
    "e2e": f"precision_status {_E2E_MODES} precision_metrics batch_consistency_id deterministic_status xpu_metrics "
    "npu_memory",
    "aclnn": "precision precision_status precision_metrics batch_consistency_id deterministic_status soc api_perf_us "
    "op_perf_us perf_status xpu_metrics npu_memory",
    "kernel": "dyn_tiling_time_us bin_tiling_time_us dyn_kernel_name cst_kernel_name bin_kernel_name dyn_block_dim "
    "cst_block_dim bin_block_dim dyn_perf_us cst_perf_us bin_perf_us dyn_compile_s cst_compile_s bin_compile_s "
    "perf_status dyn_precision cst_precision bin_precision precision_status deterministic_status dyn_oob_result "
    "cst_oob_result bin_oob_result memory_oob_status dyn_tiling_key dyn_tiling_data bin_tiling_key bin_tiling_data "
    "dyn_workspaces cst_workspaces bin_workspaces data_input_size_b data_output_size_b soc xpu_metrics "
    "precision_metrics batch_consistency_id",
    "geir": "precision precision_status cst_perf_us dyn_perf_us cst_precision dyn_precision xpu_metrics "
    "precision_metrics deterministic_status batch_consistency_id fusion_pass_details batch_summary log",
}
_DEFAULTS = {"absolute_precision": (1e-08,), "is_enabled": True, "priority": 0} | dict.fromkeys(_ATTR.split(), "{}")
_RECHECK = "testcase_name precision_status reason total_rounds valid_rounds failed_rounds fail_markers recheck_metrics"


def result_columns(run):
    columns = _RESULTS[run.route].split()
    if (run.generation, run.route) == ("A", "e2e"):
        return columns[: columns.index("precision_metrics") + 1]
    return columns


def given_cells(run, case):
    """The columns that a person would fill in."""
    if run.route in ("e2e", "aclnn"):
        cells = {"api_name": run.api_of(case), "tensor_view_shapes": case.shapes, "tensor_dtypes": case.dtypes}
    else:
        cells = {"op_name": run.api_of(case), "input_shapes": case.shapes, "input_dtypes": case.dtypes}
        cells |= {"output_shapes": case.shapes[:1], "output_dtypes": case.dtypes[:1]}
    ranges = (case.data_range,) * len(case.shapes)
    cells |= {"attributes": case.attributes, "input_data_ranges": ranges, "remark": case.remark}
    return {"testcase_name": case.name} | cells


def case_table(run):
    rows = [given_cells(run, case) | _only_in_case_table(run, case) for case in run.cases]
    return _csv(list(dict.fromkeys(column for row in rows for column in row)), rows)


def _only_in_case_table(run, case):
    cells = {"api_name": f"{run.api_of(case)}.backward"} if case.backward else {}
    return cells | ({"device_ids": case.device_ids} if case.device_ids else {}) | case.columns


def _parsed_cells(run, case):
    """What ttk makes of the row."""
    cells = given_cells(run, case)
    if run.route in ("kernel", "geir"):
        cells |= {"input_ori_shapes": case.shapes, "output_ori_shapes": case.shapes[:1]}
        cells |= dict.fromkeys(("input_formats", "input_ori_formats"), ("ND",) * len(case.shapes))
        cells |= dict.fromkeys(("output_formats", "output_ori_formats"), ("ND",)) | {"dyn_input_shapes": None}
    if run.route == "aclnn":
        cells["tensor_formats"] = ("ND",) * len(case.shapes)
    return cells | {"device_ids": tuple(map(int, case.device_ids.split(","))) if case.device_ids else None}


def recheck_summary(rows):
    return _csv(_RECHECK.split(), (dict(zip(_RECHECK.split(), row, strict=True)) for row in rows))


def result_table(run, finished):
    """`finished` holds each case with its result cells, in order of completion."""
    inputs, results = _INPUTS[run.route].split(), result_columns(run)
    head = list(given_cells(run, run.cases[0]))[:2]
    empty = {column: () for column in inputs if column.endswith(("shapes", "formats", "indexes", "binaries"))}
    rows = (empty | _DEFAULTS | _parsed_cells(run, case) | cells for case, cells in finished)
    header, line_end, body = _csv(head + (inputs + results if run.inputs_first else results + inputs), rows).partition(
        "\n"
    )
    if run.route == "geir" and run.binary:
        header = re.sub(r"\b(cst|dyn)_(?=perf_us|precision)", r"\1_bin_", header)
    return header + line_end + body


def _csv(columns, rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
