"""`cann-triage run`, around small programs that stand in for ttk."""

import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="`run` needs Linux")
SAMPLE = Path(__file__).parents[2] / "samples/complex32-copy"
FAULT = "[ERROR] RUNTIME(1,python3):2026-11-10-20:03:27.101.202 [a.cc:1]1 Alloc:out of memory"


@pytest.fixture
def start(tmp_path):
    def started(program, *options, arguments=(), **streams):
        (tmp_path / "ttk.py").write_text("import os, signal, sys, time, shutil, pathlib\n" + program)
        environment = os.environ | {
            "ASCEND_PROCESS_LOG_PATH": str(tmp_path / "ascend"),
            "ASCEND_HOME_PATH": str(tmp_path / "cann"),
        }
        call = [sys.executable, "-m", "analyzer", "run", *options, "--", sys.executable, "ttk.py", *arguments]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(call, cwd=tmp_path, env=environment, **pipes | streams)

    return started


def kept(tmp_path):
    (folder,) = (tmp_path / "triage-logs").iterdir()
    return folder


def test_streams_and_status_pass_through_even_when_the_analysis_fails(start, tmp_path):
    (tmp_path / "cann-triage.toml").write_text("misspelt = 1")
    process = start("os.write(1, sys.stdin.buffer.read()); os.write(2, b'warned\\n'); sys.exit(7)")
    out, err = process.communicate(b"\xff\x1b[31mraw")
    assert (process.returncode, out) == (7, b"\xff\x1b[31mraw")
    assert err.startswith(b"warned\n")
    assert b"misspelt" in err
    assert sorted((kept(tmp_path) / "console.log").read_bytes().splitlines()) == [b"warned", b"\xff\x1b[31mraw"]


def test_the_command_runs_even_if_its_logs_cannot_be_kept(start, tmp_path):
    (tmp_path / "triage-logs").write_text("a file")
    process = start("print('ran')")
    out, err = process.communicate()
    assert (process.returncode, out) == (0, b"ran\n")
    assert b"not analysed" in err


@pytest.mark.parametrize(("handler", "status"), [("lambda *_: sys.exit(9)", 9), ("signal.SIG_DFL", 143)])
def test_a_signal_reaches_the_command(start, handler, status):
    process = start(f"signal.signal(signal.SIGTERM, {handler}); print('ready'); time.sleep(60)")
    process.stdout.readline()
    process.send_signal(signal.SIGTERM)
    process.communicate(timeout=50)
    assert process.returncode == status


def test_ctrl_c_at_a_terminal_reaches_the_command_once(start):
    keyboard, terminal = pty.openpty()
    name = os.ttyname(terminal)
    program = "seen = []; signal.signal(2, lambda *_: seen.append(1)); print('ready')\n"
    program += "while not seen: time.sleep(0.01)\ntime.sleep(0.3); sys.exit(40 + len(seen))"
    process = start(program, start_new_session=True, preexec_fn=lambda: os.open(name, os.O_RDWR))
    process.stdout.readline()
    os.write(keyboard, b"\x03")
    process.communicate(timeout=50)
    os.close(keyboard)
    os.close(terminal)
    assert process.returncode == 41


def test_a_silent_death_is_diagnosed_and_its_report_is_not_left_for_the_next_run(start, tmp_path):
    start("os.kill(os.getpid(), signal.SIGKILL)").communicate()
    assert "<failure" in (tmp_path / "triage/junit.xml").read_text("utf-8")
    start("", "--config=absent.toml").communicate()
    assert [file.name for file in (tmp_path / "triage").rglob("[!.]*.*")] == ["report.json"]


def test_a_command_that_does_not_exist(tmp_path):
    call = [sys.executable, "-m", "analyzer", "run", "--", "./no-such-program"]
    assert subprocess.run(call, cwd=tmp_path, capture_output=True, check=False).returncode == 127


def test_only_this_runs_plogs_are_collected(start, tmp_path):
    plogs = tmp_path / "ascend/debug/plog"
    plogs.mkdir(parents=True)
    (plogs / "plog-4000001_20260101000000000.log").write_text(FAULT)
    process = start(f"open(f'{plogs}/plog-{{os.getpid()}}_1.log', 'w').write('ours'); print(os.getpid()); input()")
    pid = int(process.stdout.readline())
    (plogs / f"plog-{os.getpid()}_1.log").write_text(FAULT)  # another job, at the same time
    process.communicate(b"\n")
    assert [file.name for file in kept(tmp_path).rglob("plog-*")] == [f"plog-{pid}_1.log"]


def test_a_ttk_run_leaves_tickets_with_its_true_command_and_versions(start, tmp_path):
    (tmp_path / "cann/share/info/runtime").mkdir(parents=True)
    (tmp_path / "cann/share/info/runtime/version.info").write_text("Version=9.1.0\n")
    program = f"shutil.copytree({str(SAMPLE)!r}, '.', dirs_exist_ok=True, copy_function=shutil.copyfile)\n"
    program += "sys.stdout.buffer.write(open('console.log', 'rb').read()); sys.exit(1)"
    process = start(program, arguments=["e2e", "-i", "a.csv", "--compare", "close", "--token", "hunter22", "-c", "-d"])
    process.communicate()
    assert process.returncode == 1
    assert (kept(tmp_path) / "log/e2e/aclnnReal_L1_003/ttk.log").is_file()
    assert list(kept(tmp_path).glob("*_result.csv"))
    report = json.loads((tmp_path / "triage/report.json").read_bytes())
    assert [case["name"] for case in report["cases"]] == ["aclnnReal_L1_003"]
    (ticket,) = (file.read_text("utf-8") for file in (tmp_path / "triage/tickets").glob("问题单_*EZ1001.txt"))
    assert "--compare close --token '***'" in ticket
    assert "\ncann版本:9.1.0\n" in ticket


def reported(tmp_path):
    return json.loads((tmp_path / "triage/report.json").read_text())


@pytest.mark.parametrize("program", ["print('step 1'); sys.exit(3)", "sys.exit(3)"])
def test_the_exit_status_fails_a_quiet_job(start, tmp_path, program):
    start(program).communicate()
    report = reported(tmp_path)
    (case,) = report["cases"]
    assert (case["status"], report["run"]["exit_status"]) == ("failed", 3)
    assert "status 3" in case["findings"][0]["evidence"][0]["text"]


def test_the_signal_stands_beside_the_error(start, tmp_path):
    start("print('RuntimeError: NPU out of memory. Tried to allocate 2.00 GiB', flush=True); os.abort()").communicate()
    (finding,) = reported(tmp_path)["cases"][0]["findings"]
    assert finding["cause"] == "out_of_memory"
    assert any("SIGABRT" in line["text"] for line in finding["evidence"])


def test_a_job_that_exits_with_0_outlived_its_errors(start, tmp_path):
    start("print('RuntimeError: NPU out of memory. Tried to allocate 2.00 GiB')").communicate()
    (case,) = reported(tmp_path)["cases"]
    assert case["status"] == "passed"
    assert "out of memory" in case["notes"]["en"][0]


def test_a_background_child_is_left_alive(start, tmp_path):
    os.mkfifo(tmp_path / "go")
    process = start("if not os.fork(): open('go').read(); print('late', flush=True); open('done', 'w')")
    assert process.wait() == 0
    (tmp_path / "go").write_text("")
    assert process.communicate()[0] == b"late\n"
    assert (tmp_path / "done").exists()


def test_streams_that_go_to_one_place_keep_their_order(start, tmp_path):
    process = start("for n in range(500): os.write(1 + n % 2, b'%d\\n' % n)", stderr=subprocess.STDOUT)
    printed = [b"%d" % n for n in range(500)]
    assert process.communicate()[0].splitlines()[:500] == printed
    assert (kept(tmp_path) / "console.log").read_bytes().splitlines() == printed
