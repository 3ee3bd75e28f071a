import pytest

from analyzer.knowledge.versions import VERSION_MARKERS, compatibility_notes, versions_in

SHOWN = [
    ("Ascend/driver/version.info", "Version=24.1.rc2", {"driver": "24.1.rc2"}),
    ("driver_version.info", "\ufeffVersion=25.2.0\r", {"driver": "25.2.0"}),
    ("env\\firmware\\version.info", "Version=7.5.0.1.129", {"firmware": "7.5.0.1.129"}),
    ("cann/share/info/runtime/version.info", "Version=9.1.0-beta.1", {"cann": "9.1.0-beta.1"}),
    ("driver-bug/runtime/version.info", "Version=8.5.0", {"cann": "8.5.0"}),
    ("latest/runtime/version.info", "version_dir=8.0.RC3", {"cann": "8.0.RC3"}),
    ("ascend_toolkit_install.info", "version=8.2.RC1.alpha002", {"cann": "8.2.RC1.alpha002"}),
    ("env.txt", "version=8.3.RC1", {"cann": "8.3.RC1"}),
    ("torch_npu/version.py", "__version__ = '2.1.0.post8'", {"torch_npu": "2.1.0.post8"}),
    ("env.txt", "PyTorch version: 2.7.1+cpu", {"torch": "2.7.1+cpu"}),
    ("env.txt", "Torch-npu version: 2.7.1.post2", {"torch_npu": "2.7.1.post2"}),
    ("env.txt", "Python version: 3.10.17 (main, May  8 2025) [GCC 11.4.0] (64-bit runtime)", {"python": "3.10.17"}),
    ("env.txt", "vLLM Ascend Version: 0.9.2rc2.dev5+g1a2b (git sha: 1a2b)", {"vllm_ascend": "0.9.2rc2.dev5+g1a2b"}),
    ("env.txt", "CANN:\n8.0.0", {"cann": "8.0.0"}),
    ("ticket.md", "- CANN版本：8.5.0", {"cann": "8.5.0"}),
    ("env.txt", "[pip3] torch-npu==2.5.1.post1.dev20250619", {"torch_npu": "2.5.1.post1.dev20250619"}),
    ("env.txt", "[conda] torch      2.5.1      pypi_0    pypi", {"torch": "2.5.1"}),
    ("pip.txt", "torch_npu 2.6.0", {"torch_npu": "2.6.0"}),
    ("pip.txt", "vllm       0.11.0+empty   /src/vllm", {"vllm": "0.11.0+empty"}),
    ("pip.txt", "torch-npu @ file:///w/torch_npu-2.4.0.post2-cp310-cp310-linux.whl", {"torch_npu": "2.4.0.post2"}),
    ("env.txt", "| npu-smi 24.1.0      Version: 24.1.0      |", {"driver": "24.1.0"}),
    ("ttk.log", "| Version: 3.0.0 Summary (Device Total: 1) Progress: 50% 1 / 2 |", {"ttk": "3.0.0"}),
    ("a.log", "TTK v3.0.0, build 5e10da4", {"ttk": "3.0.0"}),
    ("a.log", "INFO [core.py:70] Initializing a V1 LLM engine (v0.9.1) with config", {"vllm": "0.9.1"}),
    ("plog-1.log", "[ASSERT] [CANN_VERSION : 8.2.RC1][TimeStamp : 0] gather.h:137", {"cann": "8.2.RC1"}),
    ("a.log", "oppath[/usr/local/Ascend/ascend-toolkit/8.0.RC3/opp/x.py], please check", {"cann": "8.0.RC3"}),
    ("a.log", 'File "/usr/local/Ascend/cann-8.5.0/python/te/a.py", line 3', {"cann": "8.5.0"}),
]
NOT_SHOWN = [
    ("latest/runtime/version.info", "Version=7.6.0.1.220"),
    ("runtime/version.info", 'required_driver_version=">=23.0.0"'),
    ("nnal/atb/version.info", "Version=8.1.RC1"),
    ("requirements-dev.txt", "torch==2.1.0"),
    ("a.log", "torch-npu 2.1.0 requires torch==2.1.0, but you have torch 2.3.1 which is incompatible."),
    ("a.log", "Collecting torch==2.5.1"),
    ("a.log", "pip install torch_npu==2.5.1"),
    ("a.log", "Minimum PyTorch version: 2.1.0"),
    ("a.log", "Please run source /usr/local/Ascend/cann-8.5.0/set_env.sh"),
    ("a.log", "PATH=/opt/ascend-toolkit/8.0.RC3/bin:/opt/cann-8.5.0/bin"),
    ("a.log", "/usr/local/Ascend/ascend-toolkit/latest/opp"),
    ("pip.txt", "torchvision    0.20.1"),
    ("pip.txt", "rotary-embedding-torch==0.5.3"),
    ("env.txt", "GCC version: 9.4.0"),
    ("env.txt", "Torch-npu version: N/A"),
]


@pytest.mark.parametrize(("file", "line", "expected"), SHOWN)
def test_reads_a_version(file, line, expected):
    assert any(marker in line.lower() for marker in VERSION_MARKERS)
    assert versions_in(file, line) == expected


@pytest.mark.parametrize(("file", "line"), NOT_SHOWN)
def test_ignores_what_is_not_an_installed_version(file, line):
    assert versions_in(file, line) == {}


@pytest.mark.parametrize(
    ("versions", "said"),
    [
        ({"torch": "2.6.0+cpu", "torch_npu": "2.6.0", "cann": "8.2.rc1"}, "recommended pair"),
        ({"torch": "2.5.1", "torch_npu": "2.6.0", "cann": "8.2.RC1"}, "built for torch 2.6.0"),
        ({"torch": "2.10.0", "torch_npu": "2.1.0"}, "built for torch 2.1.0"),
        ({"torch": "2.1.2", "torch_npu": "2.1.0"}, "unknown"),
        ({"torch": "2.6.0", "torch_npu": "2.6.0", "cann": "8.5.0"}, "recommended with CANN 8.2.RC1"),
        ({"torch": "2.14.0", "torch_npu": "2.14.0", "cann": "9.2.0"}, "does not list"),
    ],
)
def test_compatibility(versions, said):
    notes = compatibility_notes(versions)
    assert said in " ".join(notes["en"])
    assert len(notes["zh"]) == len(notes["en"])


def test_one_version_alone_says_nothing():
    assert compatibility_notes({"torch_npu": "2.6.0"}) == compatibility_notes({"cann": "8.5.0"}) == {}
