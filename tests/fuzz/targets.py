"""What is fuzzed. Each target takes any bytes, and raises only if it has found a fault."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from analyzer.api import diagnose
from analyzer.classifier.model import load_model
from analyzer.contracts.audit import audit
from analyzer.ranking.ranker import Ranker
from analyzer.records.entries import MAX_TEXT
from analyzer.records.errors import TriageError
from analyzer.signatures.library import load_library
from analyzer.sources.walking import list_files
from tests.fuzz import dumps as tensors
from tests.fuzz.saved_reports import reports

NEXT_FILE = b"\n@@@\n"  # one input can fill several files
TTK_FILES = ("console.log", "cases_result.csv", "log/e2e/a/ttk.log", "plog/plog-41001_20261111010000051.log")
REPOSITORY_FILES = (
    "math/foo/op_api/aclnn_foo.cpp",
    "math/foo/docs/aclnnFoo.md",
    "math/foo/op_api/aclnn_foo.h",
    "docs/zh/context/互推导关系.md",
)


@cache
def _knowledge():
    return load_library(()), load_model(None)


def _fill(folder, names, data):
    contents = dict(zip(names, data.split(NEXT_FILE, len(names) - 1), strict=False))
    for name, content in contents.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(content)


def _diagnose(names, data):
    with TemporaryDirectory() as folder:
        _fill(folder, names, data)
        report = diagnose(list_files([Path(folder)]), Ranker(*_knowledge()))
    report.model_dump_json()
    unread = {entry.file for entry in report.unread}
    for case in report.cases:
        assert bool(case.findings) == (case.status == "failed" or case.flaky)
        assert not (case.status == "passed" and case.name in unread)
        for finding in case.findings:
            assert 0 <= finding.confidence <= 1
            assert [line.role for line in finding.evidence].count("root") == 1
            assert all(line.line >= 1 and len(line.text) <= MAX_TEXT for line in finding.evidence)
    return report


def logs(data):
    _diagnose(("app.log", "plog-7_20261111010000051.log"), data)


def ttk(data):
    _diagnose(TTK_FILES, data)


def suites(data):
    _diagnose(("job.log", "junit.xml", "plog-4242_20261201100000000.log"), data)


def junit(data):
    _diagnose(("junit.xml",), data)


def tables(data):
    _diagnose(("cases_result.csv", "cases.csv"), data)


def dumps(data):
    files = tensors.files_in(data)
    tensors.check(_diagnose(list(files), NEXT_FILE.join(files.values())))


def contracts(data):
    with TemporaryDirectory() as folder, suppress(TriageError):
        _fill(folder, REPOSITORY_FILES, data)
        audit([Path(folder)]).model_dump_json()


TARGETS = {target.__name__: target for target in (logs, ttk, suites, junit, tables, contracts, reports, dumps)}
