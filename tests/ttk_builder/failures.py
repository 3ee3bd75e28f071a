"""Ready-made outcomes, worded as CANN, torch_npu and torchair word them."""

from dataclasses import replace
from math import inf, nan

from tests.ttk_builder.spec import Frame, NoBackend, Raises, WrongValues

SITE = "/npu/miniconda3/envs/CI_py310_aclnn/lib/python3.10/site-packages"
_TRAILER = "[ERROR] <second> (PID:<pid>, Device:<device>, RankID:-1) ERR00100 PTA call acl api failed."
_CALL_SITE = "operator():build/CMakeFiles/torch_npu.dir/compiler_depend.ts:40"
_COPY_DTYPES = (
    "DT_INT8,DT_INT16,DT_INT32,DT_INT64,DT_UINT8,DT_UINT16,DT_UINT32,DT_UINT64,DT_FLOAT16,DT_FLOAT,DT_BOOL,DT_DOUBLE,"
    "DT_COMPLEX64,DT_COMPLEX128,DT_BFLOAT16,"
)
MTE_OUT_OF_RANGE = "The DDR address of the MTE instruction is out of range."


def aclnn_plog(api, errno, message, function="CheckParams"):
    where = f"[{api.lower().replace('aclnn', 'aclnn_')}.cpp:64][NNOP][{function}][<pid>]"
    return f"[ERROR] OP(<pid>,python3):<time> {where} errno[{errno}] OpName:[{api}_0] {message}"


def runtime_plog(function, message):
    return f"[ERROR] RUNTIME(<pid>,python3):<time> [device_error_proc.cc:1402]<pid> {function}:{message}"


def _call_failed(api, code, block, site=_CALL_SITE):
    return f"{site} NPU function error: call {api} failed, error code is {code}\n{_TRAILER}\n{block}\n"


def _inner_block(head, *entries):
    lines = ["EZ9999: Inner Error!", f"EZ9999[PID: <pid>] <time> (EZ9999):  {head}"]
    return "\n".join([*lines, "        TraceBack (most recent call last):", *(f"       {entry}" for entry in entries)])


def rejected(api, message, site=_CALL_SITE):
    """Any argument check of an aclnn API."""
    block = f"[PID: <pid>] <time> AclNN_Parameter_Error(EZ1001): {message}"
    return Raises(_call_failed(api, 161002, block, site), plog=[aclnn_plog(api, 161002, message)])


def dtype_rejected(api="aclnnAdd", dtype="DT_COMPLEX32", param="self", supported="DT_FLOAT,DT_FLOAT16,", **options):
    message = f"Tensor {param} not implemented for {dtype}, should be in dtype support list [{supported}]."
    return rejected(api, message, **options)


def shape_rejected(api="aclnnAdd"):
    return rejected(api, "Shape of self and other can't broadcast.")


def input_copy_rejected(dtype="DT_COMPLEX32"):
    """aclgraph cannot copy the inputs, which is no fault of the tested operator."""
    site = "copy_d2d_baseformat_opapi:../torch_npu/csrc/aten/ops/op_api/CopyKernelOpApi.cpp:125"
    file = f"{SITE}/torch_npu/dynamo/npugraph_ex/_acl_concrete_graph/acl_graph.py"
    frames = [
        Frame(f"{SITE}/torch/_dynamo/eval_frame.py", 1044, "_fn", "return fn(*args, **kwargs)"),
        Frame(file, 1535, "process_input", "dst_tensors[0].copy_(src_tensors[0])"),
    ]
    return replace(dtype_rejected("aclnnInplaceCopy", dtype, supported=_COPY_DTYPES, site=site), frames=frames, delay=6)


def op_broadcast():
    module = "torchair._ge_concrete_graph.ge_converter.experimental.hcom_broadcast"
    file = f"{SITE}/torch_npu/dynamo/{module.replace('.', '/')}.py"
    return NoBackend(f"cannot import name 'op_broadcast' from '{module}' ({file})")


def core_fault(operator="Add", error=MTE_OUT_OF_RANGE, cascade=True, reported_by=None):
    """A vector core exception. With `cascade`, every later call of that pid fails on the same device error."""
    kernel = f"{operator}_3ee04b5d550e4239498c29151be6bb50_high_performance_210000000"
    head = (
        "The error from device(chipId:<device>, dieId:0), serial number is 7, there is an exception of aivec error, "
        "core id is 10, error code = 0x800000, dump info: pc start: 0x12c100014fd0, current: 0x12c10001580c, "
        "vec error info: 0x740000003a, mte error info: 0xb900026605, ifu error info: 0x29883d2080000, "
        "ccu error info: 0x37, cube error info: 0, biu error info: 0, aic error mask: 0x6500020bd00028c, "
        "para base: 0x12c1c0000400."
    )
    synchronize = "rtStreamSynchronize execute failed, reason=[vector core exception]"
    entries = [
        ("ProcessStarsCoreErrorInfo", head),
        (
            "ProcessStarsCoreErrorInfo",
            f"The extend info: errcode:(0x800000, 0, 0) errorStr: {error} fixp_error0 info: 0x26605, "
            "fixp_error1 info: 0xb9, fsmId:1, tslot:0, thread:0, ctxid:0, blk:1, sublk:0, subErrType:4.",
        ),
        ("PreCheckTaskErr", "Kernel task happen error, retCode=0x31, [vector core exception]."),
        (
            "PrintErrorInfoForDavinciTask",
            "[DFX_INFO]Aicore kernel execute failed, device_id=<device>, stream_id=2, report_stream_id=2, task_id=1, "
            f"flip_num=0, fault kernel_name={kernel}, fault kernel info ext=none, "
            "program id=0, hash=1208019939949783628.",
        ),
        ("FuncErrorReason", synchronize),
    ]
    reported = [f"{text}[FUNC:{function}][FILE:device_error_proc.cc][LINE:1402]" for function, text in entries]
    sync_failed = f"ACL stream synchronize failed, error code:507035\n{_TRAILER}\n"
    block = _inner_block(*reported)
    victim = Raises(
        sync_failed + _inner_block(reported[-1]), plog=[runtime_plog("FuncErrorReason", synchronize)], stage="device"
    )
    return Raises(
        _call_failed(reported_by, 507035, block) if reported_by else sync_failed + block,
        frames=[Frame(f"{SITE}/torch_npu/npu/utils.py", 72, "synchronize", "return torch_npu._C._npu_synchronize()")],
        plog=[runtime_plog(*entry) for entry in entries],
        stage="device",
        then=victim if cascade else None,
    )


def out_of_memory(wanted="8.00 GiB"):
    text = (
        f"NPU out of memory. Tried to allocate {wanted} (NPU <device>; 60.96 GiB total capacity; 56.12 GiB already "
        "allocated; 56.12 GiB current active; 3.71 GiB free; 56.30 GiB reserved in total by PyTorch)."
    )
    plog = [runtime_plog("FuncErrorReason", "rtMalloc execute failed, reason=[driver error:out of memory]")]
    return Raises(text, "torch.OutOfMemoryError", plog=plog)


def tiling_failed(operator="Add", reason="Failed to execute tiling function"):
    api = f"aclnn{operator}"
    wrappers = [
        "Tiling failed",
        f"Kernel Run failed. opType: 3, {operator}",
        f"launch failed for {operator}, errno:561002.",
    ]
    where = f"[{operator.lower()}_tiling.cpp:118][OPS_BASE][Tiling4{operator}][<pid>]"
    plog = [f"[ERROR] OP(<pid>,python3):<time> {where} OpName:[{operator}] {reason}"]
    plog += [aclnn_plog(api, 561002, wrapper, "Launch") for wrapper in wrappers]
    return Raises(_call_failed(api, 561002, _inner_block(reason, *wrappers)), plog=plog, stage="tiling")


def converter_missing(op="aten.add.Tensor"):
    text = f"torch.ops.{op} ge_converter is not implemented!"
    trailer = "[ERROR] <second> (PID:<pid>, Device:<device>, RankID:-1) ERR03007 GRAPH feature not supported"
    file = f"{SITE}/torch_npu/dynamo/torchair/_ge_concrete_graph/fx2ge_converter.py"
    frame = Frame(file, 187, "wrapped_converter", "ge_outputs = converter(*args, **kwargs)")
    wrapped = (
        f"backend='functools.partial(<function _npu_backend at 0x7f3a5c1d2e60>)' raised:\nNotImplementedError: {text}"
    )
    return Raises(f"{wrapped}\n{trailer}", "torch._dynamo.exc.BackendCompilerFailed", [frame])


def compile_failed(operator="Add"):
    text = f"KERNEL_COMPILE_FAILURE: op_compiler exit code 1; compile output: /home/ci/kernel_meta/{operator}"
    return Raises(text, stage="compile")


def golden_raises(text="\"addmm_impl_cpu_\" not implemented for 'Half'"):
    return Raises(text, frames=[Frame("/home/ci/golden/plugin.py", 23, "golden", "return function(*inputs)")])


def not_a_number():
    return WrongValues("83.33333333333334%", [(3, 0.5, nan)])


def overflow():
    return WrongValues("66.66666666666666%", [(2, 61440.0, inf), (5, -60000.0, -inf)])


def all_zeros():
    return WrongValues("0.0%", [(index, 0.25 * (index + 1), 0.0) for index in range(6)])


def near_miss():
    return WrongValues("98.4375%", [(7, 0.5, 0.50390625), (40, 0.25, 0.2529296875)])


def wrong_tail(size=1000):
    """Only the last elements are wrong, as when a kernel mishandles its tail block."""
    return WrongValues(f"{100 * (size - 24) / size}%", [(index, 0.5, 7.25) for index in range(size - 24, size)])


def size_mismatch(output=6, golden=8):
    return WrongValues(f"{output} vs {golden}", ())


def bitwise_mismatch():
    return WrongValues("50.0%", [(1, 4, 5)], {"standard": "binary_equal", "pass": False, "reason": "bitwise mismatch"})
