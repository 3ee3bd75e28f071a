import re
import zipfile
from pathlib import Path

import openpyxl
import pytest

from . import NEWER, OLDER, Refused, plan

E2E = """testcase_name,api_name,tensor_view_shapes,tensor_dtypes,priority,is_enabled,soc_series
a,torch.add,"((2,3),(2,3))",'float16',0,,
b,torch.abs,"(4,)","('int8',)",2,TRUE,"('-Ascend950',)"
c,torch.abs,"(4,)","('int8',)",3,false,
"""
ACLNN = "testcase_name,api_name,tensor_view_shapes,tensor_dtypes\na,aclnnAbs,\"((2,),(2,))\",'float32'\n"
KERNEL = """testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes,precision_status
a,abs,"(8,)",'float32',ELEWISE,'float32',PASS
b,abs,"(9,)",'float32',"(9,)",'float32',FAIL
"""
BOTH = (OLDER, NEWER)


@pytest.fixture
def ttk(tmp_path):
    def run(arguments, generation=NEWER, table=None, **machine):
        subcommand, _, rest = arguments.partition(" ")
        table = table or {"e2e": E2E, "aclnn": ACLNN}.get(subcommand, KERNEL)
        (tmp_path / "t.csv").write_bytes(table if isinstance(table, bytes) else table.encode())
        return plan(f"python3 -m ttk {subcommand} -i t.csv {rest}", tmp_path, generation, **machine)

    return run


def one_row(**cells):
    cells = {
        "testcase_name": "a",
        "api_name": "torch.abs",
        "tensor_view_shapes": "(2,)",
        "tensor_dtypes": "'int8'",
    } | cells
    return ",".join(cells) + "\n" + ",".join(f'"{cell}"' for cell in cells.values()) + "\n"


def test_the_oracle_shares_no_code_with_the_analyzer():
    for path in Path(__file__).parent.glob("*.py"):
        assert path.name.startswith("test_") or not re.search(r"(from|import) (analyzer|tests|\.\.)", path.read_text())


@pytest.mark.parametrize(
    ("arguments", "generations", "reason"),
    [
        ("framework-api", BOTH, "four subcommands"),
        ("e2e --plugin (PosixPath('/p'),)", BOTH, "shell"),
        ("e2e -t $HOME", BOTH, "shell"),
        ("e2e -t -a", BOTH, "expected one argument"),
        ("e2e -t nobody", BOTH, "no case"),
        ("e2e -t c", BOTH, "no case"),
        ("e2e -t a --ti 1", BOTH, "no case"),
        ("e2e -t a --operator torch.abs", BOTH, "no case"),
        ("e2e -o x -a y", BOTH, "excludes"),
        ("e2e --pro 1", BOTH, "ambiguous"),
        ("e2e --dl 4", BOTH, "invalid choice"),
        ("e2e --seed=-1", BOTH, "seed"),
        ("e2e --super-kernel", BOTH, "graph mode"),
        ("e2e --super-kernel -c=false", BOTH, "graph mode"),
        ("e2e --super-kernel -c -b", [NEWER], "excludes"),
        ("e2e --eager=false", [NEWER], "graph mode"),
        ("e2e --eager=false -c", [OLDER], "unrecognized"),
        ("e2e -b=false", [OLDER], "unrecognized"),
        ("e2e --devices 0", [OLDER], "unrecognized"),
        ("e2e --backend cpu", [OLDER], "unrecognized"),
        ("e2e --device-whitelist 0-3", [OLDER], "only numbers"),
        ("e2e --golden-mode NPU", [OLDER], "invalid choice"),
        ("e2e --cpu", [NEWER], "unrecognized"),
        ("e2e --single-log", [NEWER], "unrecognized"),
        ("e2e --devices 8", [NEWER], "does not have"),
        ("e2e --dev 2 --device-whitelist 5", BOTH, "no device"),
        ("e2e --dump inputs", [NEWER], "--dump"),
        ("e2e --xpu-perf", BOTH, "third-party"),
        ("e2e --no-prof", BOTH, "dumps the inputs"),
        ("e2e --no-prof --dump in --dump-on-fail", [OLDER], "no output"),
        ("e2e --manual-data-dirs d --golden-mode Disable", BOTH, "its golden"),
        ("e2e --core-limit 0", BOTH, "--core-limit"),
        ("aclnn -d", BOTH, "unrecognized"),
        ("aclnn --core-limit 2", BOTH, "unrecognized"),
        ("aclnn --rerun precision_status", BOTH, "cannot go by"),
        ("kernel --aclgraph", BOTH, "unrecognized"),
        ("kernel --backend cpu", BOTH, "invalid choice"),
        ("kernel --compile-opts oom", BOTH, "KEY=VALUE"),
        ("kernel --rerun 3", [OLDER], "cannot go by"),
        ("kernel --rerun perf_status", BOTH, "result table"),
        ("geir --backend npusim", [NEWER], "invalid choice"),
    ],
)
def test_a_command_is_refused(ttk, arguments, generations, reason):
    for generation in generations:
        with pytest.raises(Refused, match=reason):
            ttk(arguments, generation)


@pytest.mark.parametrize(
    ("table", "generations", "reason"),
    [
        ("\n", BOTH, "empty"),
        (E2E.replace("api_name", "API_name"), BOTH, "api_name is missing"),
        (E2E.replace("priority", "tensor_dtypes"), BOTH, "twice"),
        (E2E.replace(",", ";"), BOTH, "missing"),
        (E2E.replace("torch.add", "tf.add"), BOTH, "frameworks"),
        (E2E + ",,,\n", [OLDER], "missing"),
        ("\ufeff" + E2E, [OLDER], "no case"),
        (one_row(remark="备注").encode("gbk"), [OLDER], "encoding"),
        (ACLNN, [OLDER], "not for e2e"),
        (one_row(tensor_dtypes=""), [OLDER], "missing"),
        (one_row(tensor_dtypes="float16"), BOTH, "tensor_dtypes"),
        (one_row(tensor_formats="None"), BOTH, "tensor_formats"),
        (one_row(tensor_view_shapes="2x3"), BOTH, "tensor_view_shapes"),
        (one_row(tensor_view_shapes="((-3,),)"), BOTH, "tensor_view_shapes"),
        (one_row(attributes="dim: 1"), BOTH, "attributes"),
        (one_row(attributes="{'dtype': torch.float16}"), BOTH, "attributes"),
        (one_row(input_data_ranges="((np.float32(1), 2),)"), BOTH, "input_data_ranges"),
        (one_row(absolute_precision="None"), BOTH, "absolute_precision"),
        (one_row(testcase_name="'a"), BOTH, "no case"),
    ],
)
def test_a_table_is_refused(ttk, table, generations, reason):
    for generation in BOTH:
        if generation in generations:
            with pytest.raises(Refused, match=re.escape(reason)):
                ttk("e2e -t a", generation, table)
        else:
            assert ttk("e2e -t a", generation, table).names == ["a"]


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ("e2e", ["a", "b"]),
        ("e2e -t 'b, a'", ["b", "a"]),
        ("e2e --testcase-index=1-2", ["b"]),
        ("e2e --no-op torch.abs", ["a"]),
        ("e2e --prio 1-", ["b"]),
        ("kernel --rerun", ["b"]),
        ("kernel --rerun precision_status:2", ["b__rc0", "b__rc1"]),
    ],
)
def test_filters_select(ttk, arguments, names):
    assert ttk(arguments).names == names


def test_a_row_can_exclude_a_chip(ttk):
    assert ttk("e2e", soc="Ascend950").names == ["a"]


def test_a_comma_in_a_name_cannot_be_asked_for(ttk):
    with pytest.raises(Refused):
        ttk("e2e -t x,y", table=one_row(testcase_name="x,y"))


def test_a_repeated_name_is_dropped_or_renamed(ttk):
    table = E2E.replace("\nb,", "\na,")
    assert ttk("e2e -t a", NEWER, table).names == ["a"]
    assert ttk("e2e -t a", OLDER, table).names == ["a", "a_torch.abs_dup0"]


@pytest.mark.parametrize(
    ("arguments", "generation", "modes", "shipped"),
    [
        ("e2e", NEWER, "eager", True),
        ("e2e -c --aclgraph -b=off", NEWER, "eager cst aclgraph", False),
        ("e2e -d --aclgraph", OLDER, "dyn aclgraph", False),
        ("e2e -d --eager 0 --super-kernel", NEWER, "dyn", False),
        ("kernel -b", NEWER, "dyn bin", False),
        ("kernel -b", OLDER, "dyn", False),
        ("kernel -d=false -b release", OLDER, "bin", True),
        ("geir", NEWER, "cst", False),
        ("geir -c=false -d -b", OLDER, "dyn", True),
        ("aclnn", OLDER, "aclnn", False),
    ],
)
def test_modes(ttk, arguments, generation, modes, shipped):
    planned = ttk(arguments, generation)
    assert (planned.modes, planned.shipped_kernels) == (set(modes.split()), shipped)


def test_only_the_newer_ttk_gives_a_case_the_same_values_alone(ttk):
    def data(arguments, generation):
        return ttk(f"e2e {arguments}", generation).cases[-1].data

    assert data("--seed 0", NEWER) is data("", NEWER) is None
    assert data("--seed 7", NEWER) == data("--random-seed 7 -t b", NEWER) != data("--seed 8", NEWER)
    assert data("--seed 7", OLDER) != data("--seed 7 -t b", OLDER)


@pytest.mark.parametrize(
    ("ids", "devices", "runs"),
    [
        ("0", "0", True),
        ("(0,)", "0", False),
        ("3", "0", False),
        ("3", "0-3", False),
        ("3", "3-4", True),
        ("0,1", "0", False),
        ("0,1", "0-3,^2", True),
    ],
)
def test_a_case_needs_its_devices(ttk, ids, devices, runs):
    assert (ttk(f"e2e --devices {devices}", table=one_row(device_ids=ids)).cases[0].stillborn is None) == runs


def test_two_spellings_of_a_case_have_the_same_inputs(ttk):
    short = one_row(tensor_view_shapes="[[2],[1+1]]", attributes="{'a': nan}", attributes2="{'b': -inf}", Layout="BSND")
    long = one_row(
        tensor_view_shapes="((2,), (2,))",
        tensor_dtypes="('int8', 'int8')",
        attributes="{'a': float('nan'), 'b': -inf}",
        absolute_precision="(1e-08, 1e-08)",
    )
    (first,), (second,) = ttk("e2e", table=short).cases, ttk("e2e", table=long).cases
    assert first.inputs == second.inputs != ttk("e2e", table=one_row()).cases[0].inputs
    assert first.unknown_columns == {"Layout": "BSND"}


def test_sheets_and_archives(tmp_path):
    book = openpyxl.Workbook()
    for row in (["api_name", "tensor_view_shapes"], [], ["torch.abs", "(2,)"]):
        (book["夜间"] if "夜间" in book else book.create_sheet("夜间")).append(row)
    book.save(tmp_path / "t.xlsx")
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("in/t.csv", E2E)
    assert plan("ttk e2e -i t.xlsx --sheet 夜间", tmp_path).names == ["auto_testcase_name_1"]
    assert plan("ttk e2e -i t.zip", tmp_path).names == ["a", "b"]
    for command in ("ttk e2e -i t.xlsx", "ttk e2e -i t.xlsx --sheet x", "ttk e2e -i none.csv", "ttk e2e"):
        with pytest.raises(Refused):
            plan(command, tmp_path)


def test_results_go_beside_the_table_unless_told(ttk):
    assert (ttk("e2e").output.name, ttk("e2e -o again").output.name) == ("t_result.csv", "again.csv")
