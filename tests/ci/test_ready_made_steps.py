"""The GitHub Action and the examples: linted, and their commands really run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.ttk_builder.samples import SAMPLES

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples/ci"
BIN = Path(sys.executable).parent
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the steps are for Linux runners")


def shell(script, folder, **variables):
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | variables
    return subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script], cwd=folder, env=environment, check=False
    ).returncode


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_example_workflow_and_the_action_pass_actionlint(tmp_path):
    # actionlint reads an action's own file, and so checks its inputs, only when the action is local.
    workflow = (EXAMPLES / "github.yml").read_text().replace("your-org/cann-triage@main", "./triage-action")
    for folder in (".git", ".github/workflows", "triage-action"):
        (tmp_path / folder).mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path / "triage-action")
    (tmp_path / ".github/workflows/nightly.yml").write_text(workflow)
    assert shell("actionlint", tmp_path) == 0
    (tmp_path / ".github/workflows/nightly.yml").write_text(workflow.replace("baseline:", "baselin:"))
    assert shell("actionlint", tmp_path) == 1


def test_the_actions_script_takes_its_inputs_as_text(tmp_path):
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    step = action["runs"]["steps"][-1]
    (tmp_path / "cann-triage").symlink_to(BIN.parent)
    shutil.copytree(SAMPLES / "complex32-copy", tmp_path / "-my $(logs)")
    inputs = {name: declared.get("default") for name, declared in action["inputs"].items()}
    inputs |= {"paths": "-my $(logs)\n", "baseline": "not-yet.json", "fail-on": "any", "options": "--tickets=a b"}
    variables = {name: inputs[re.fullmatch(r"\${{ inputs\.(\S+) }}", value)[1]] for name, value in step["env"].items()}
    assert shell(step["run"], tmp_path, RUNNER_TEMP=str(tmp_path), **variables) == 1
    assert (tmp_path / "triage/report.html").is_file()
    assert list((tmp_path / "a b").glob("问题单_Real_*"))


def gitlab():
    job = yaml.safe_load((EXAMPLES / "gitlab-ci.yml").read_text())["nightly"]
    return job["script"][0], [job["artifacts"]["reports"]["junit"], *job["cache"]["paths"]]


def jenkins():
    pipeline = (EXAMPLES / "Jenkinsfile").read_text()
    return re.search(r"sh '(.*)'", pipeline)[1], re.findall(r"testResults: '(.*?)'", pipeline)


@pytest.mark.parametrize("example", [gitlab, jenkins])
def test_an_example_leaves_the_files_that_it_publishes(example, tmp_path):
    script, published = example()
    console = str(SAMPLES / "complex32-copy/console.log")
    (tmp_path / "ttk.py").write_text(
        f"import sys; sys.stdout.buffer.write(open({console!r}, 'rb').read()); sys.exit(1)"
    )
    assert shell(script, tmp_path, ASCEND_PROCESS_LOG_PATH=str(tmp_path / "ascend")) == 1
    assert all((tmp_path / file).is_file() for file in published)
    assert "aclnnInplaceCopy" in (tmp_path / published[0]).read_text("utf-8")
