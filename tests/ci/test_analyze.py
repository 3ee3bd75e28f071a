"""The `analyze` command on real runs, as a CI step uses it."""

import json
import os
import pty
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from analyzer.cli import main
from analyzer.render.cannbot import SEPARATOR
from tests.ttk_builder import Case, Raises, Run, failures, write
from tests.ttk_builder.samples import SAMPLES, small_nightly

REAL = SAMPLES / "complex32-copy"


@pytest.fixture
def triage(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["cann-triage", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capfd.readouterr()

    return call


def loaded(file="triage/report.json"):
    return json.loads(Path(file).read_bytes())


def test_a_step_leaves_every_report_and_the_next_night_shows_the_one_new_problem(triage, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "step-summary")
    status, out, err = triage("analyze", SAMPLES / "nightly", "--report-dir", "triage")
    assert status == 0
    assert len(out.splitlines()) <= 100
    assert {"summary.md", "junit.xml", "report.html", "findings.csv", "tickets"} < set(os.listdir("triage"))  # noqa: PTH208
    assert Path("triage/summary.md").read_text("utf-8") in Path("step-summary").read_text("utf-8")
    assert len(re.findall("^::error ", err, re.MULTILINE)) == len(loaded()["groups"]) > 10

    second = small_nightly()
    second.started = "2026-11-12 01:00:00"
    second.cases.insert(0, Case("planted", "torch.erf", outcome=failures.dtype_rejected("aclnnErf", "DT_UINT16")))
    write(second, Path("second"))
    gated = ("analyze", "second", "--report-dir", "triage", "--baseline", "triage/report.json", "--fail-on", "new")
    for _ in range(2):  # a retried step has its own report as the baseline
        assert triage(*gated)[0] == 1
        assert [group["cases"] for group in loaded()["groups"] if group["state"] == "new"] == [["planted"]]
        assert (loaded()["groups"][0]["state"], loaded()["gone"]) == ("new", [])


def test_the_rebuilt_ticket_has_every_field_and_all_the_evidence_of_the_real_one(triage):
    command = (
        "python3 -m ttk e2e -i all.csv --dl=1 --plugin /home/CI/golden/{api}/ --device-whitelist=0 -c -d --aclgraph"
    )
    _, both, _ = triage("analyze", REAL, "--format", "cannbot", "--tickets", "t", "--set", f"command={command}")
    ticket, environment = both.split(SEPARATOR)
    assert ticket.startswith("确定性问题描述:[功能问题-EZ1001][框架/底层库问题]aclnnInplaceCopy")
    assert environment.startswith("确定性问题描述:[功能问题-版本不配套][环境问题]")
    fields = dict(re.findall(r"^([^\s:]+(?: \w+)?):(.*)$", ticket, re.MULTILINE))
    names = "通路 golden版本 golden链接 cann版本 ttk版本 用例链接 用例名 错误码 问题现象"
    names += " 开发责任人 PL 迁移来源 附件下载链接"
    assert {*names.split(), "CANNBot实际失败分析", "1) 失败根因与类别", "2) 关键日志证据", "3) 定位建议"} <= set(fields)
    assert (fields["通路"], fields["用例名"], fields["错误码"]) == ("torchair", "aclnnReal_L1_003", "EZ1001")
    table = "失败用例集_Real_torchair_功能失败-EZ1001.csv"
    expected = command.replace("all.csv", table).replace("{api}", "torch.real")
    assert shlex.split(fields["复现命令"]) == f"{expected} -o repro_aclnnReal_L1_003.csv -t aclnnReal_L1_003".split()
    assert "('complex32',)" in Path("t", table).read_text("utf-8")
    assert Path("t/问题单_Real_torchair_功能失败-EZ1001.txt").read_text("utf-8") == ticket + "\n"
    assert len(re.findall("Real算子", ticket)) == 1
    for said in ("非Real算子缺陷", "aclnnInplaceCopy", "DT_COMPLEX32", "161002", "CST/DYN模式失败是另一独立问题"):
        assert said in fields["1) 失败根因与类别"]
    evidence = ticket.partition("2) 关键日志证据:")[2].partition("3) 定位建议")[0]
    for quoted in (
        "AclNN_Parameter_Error(EZ1001): Tensor self not implemented for DT_COMPLEX32",
        "dst_tensors[0].copy_(src_tensors[0])",
        "acl_graph.py:1535",
        "Failed to get TorchAir NPU backend: cannot import name 'op_broadcast'",
        "EAGER PASS",
        "Golden Dtypes: ('float16',)",
        "('complex32',)",
    ):
        assert quoted in evidence


@pytest.mark.parametrize("folder", ["run", "run/triage"])
def test_reports_left_among_the_logs_change_nothing(triage, folder):
    shutil.copytree(REAL, "run")
    before = triage("analyze", "run", "--format", "json")[1]
    triage("analyze", "run", "--report-dir", folder, "--format", "cannbot", "--output", "run/ticket.txt")
    triage("analyze", "run", "--tickets", "run/log", "--case", "aclnnReal_L1_003", "--output", "run/case.txt")
    after = json.loads(triage("analyze", "run", "--format", "json")[1])
    assert after["cases"] == json.loads(before)["cases"]
    assert after["run"]["digest"] == json.loads(before)["run"]["digest"]


def test_no_secret_of_a_log_reaches_any_file(triage):
    secret = "ghp_" + "a1B2" * 9
    text = f"cannot fetch https://ci:hunter22@example.com/w.bin with {secret}\nretry with password=hunter22"
    write(Run([Case("leaky", attributes={"api_key": "hunter22"}, outcome=Raises(text))]), Path("run"))
    Path(f"run/{secret}.log").write_text(f"export HF_TOKEN=hunter22\nRuntimeError: {text}\n")
    _, out, err = triage("analyze", "run", "--report-dir", "triage", "--case", "leaky")
    files = [file for file in Path("triage").rglob("*") if file.is_file()]
    assert "https://***@example.com" in out
    for content in [out, err, *map(str, files), *(file.read_text("utf-8") for file in files)]:
        assert "hunter22" not in content
        assert secret not in content


@pytest.mark.parametrize(("gate", "status"), [("any", 1), ("operator", 0), ("new", 1)])
def test_gates_set_the_exit_status_after_the_reports_are_written(triage, gate, status):
    assert triage("analyze", REAL, "--fail-on", gate, "--format", "json", "--output", "r.json")[0] == status
    assert len(loaded("r.json")["groups"]) == 2


def test_the_history_tells_what_is_new_and_a_run_is_not_its_own_past(triage):
    first, second = (
        Run([Case("a", outcome=failures.op_broadcast())], started=f"2026-11-0{n} 01:00:00") for n in (1, 2)
    )
    write(first, Path("first"))
    write(second, Path("second"))
    statuses = [triage("analyze", run, "--db", "h.db", "--fail-on", "new")[0] for run in ("first", "first", "second")]
    assert statuses == [1, 1, 0]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--case", "aclnnReal_L1_03"], "aclnnReal_L1_003"),
        (["--baseline", "none.json"], "none.json"),
        (["--config", "none.toml"], "none.toml"),
        (["--output", "."], "cannot write"),
        (["--output", "x" * 300], "cannot write"),
        (["--report-dir", "x" * 300], "cannot write"),
        (["--tickets", "run/console.log"], "cannot write"),
        (["--output", "run/console.log"], "one of the inputs"),
    ],
)
def test_a_wrong_call_ends_in_one_line(triage, arguments, said):
    shutil.copytree(REAL, "run")
    status, _, err = triage("analyze", "run", *arguments)
    assert (status, len(err.splitlines())) == (2, 1)
    assert said in err


def test_the_schema_describes_the_report(triage):
    jsonschema = pytest.importorskip("jsonschema")
    schema, report = json.loads(triage("schema")[1]), json.loads(triage("analyze", REAL, "--format", "json")[1])
    jsonschema.validate(report, schema)
    report["cases"][0]["status"] = "broken"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(report, schema)


@pytest.mark.parametrize("name", ["text", "json"])
def test_the_common_formats_import_nothing_heavy(name):
    call = [sys.executable, "-X", "importtime", "-m", "analyzer", "analyze", str(REAL), "--format", name]
    imported = subprocess.run(call, capture_output=True, check=True, text=True).stderr.split()
    assert "analyzer.api" in imported
    assert not {"jinja2", "rich.console", "numpy", "pandas"} & set(imported)


def test_the_progress_bar_shows_on_a_terminal_only():
    program = "from analyzer.cli import output\noutput._LONG_WORK_SECONDS = 0\n"
    program += "with output.progress_bar() as advance: advance and advance(5, 10)"
    screen, terminal = pty.openpty()
    subprocess.run([sys.executable, "-c", program], stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True)
    os.close(terminal)
    assert b"Reading" in os.read(screen, 9999)
    os.close(screen)
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stderr == b""
