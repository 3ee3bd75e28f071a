"""Runs the analysis on built runs and on hand-written records."""

import csv
import io
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import pytest

from analyzer.api import diagnose
from analyzer.classifier.model import load_model
from analyzer.ranking.ranker import Ranker
from analyzer.signatures.library import load_library
from analyzer.sources.walking import list_files
from tests.ttk_builder import PARTS, Run, write

CHECKOUT = Path(__file__).parents[2]
SHARED = CHECKOUT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the real logs are not beside the checkout")
ALL_MODES = ("eager", "aclgraph", "cst", "dyn")


@cache
def _reader():
    return Ranker(load_library(), load_model(None))


def analyse(*paths, **options):
    """As `analyzer.analyze`, but the signatures are loaded once."""
    return diagnose(list_files(list(paths), []), _reader(), **options)


def report_of(folder, *cases, parts=PARTS, **options):
    write(Run(cases, **options), folder, parts)
    return analyse(folder)


def case_of(folder, case, parts=PARTS, **options):
    (found,) = report_of(folder, case, parts=parts, **options).cases
    return found


def finding_of(folder, case, parts=PARTS, **options):
    (finding,) = case_of(folder, case, parts, **options).findings
    return finding


def analyse_text(folder, text, name="console.log"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    return analyse(folder)


def blame(finding):
    return finding.cause, finding.category, finding.operator_at_fault


def by_name(report):
    return {case.name: case for case in report.cases}


class Log:
    """ttk records, written by hand, a second apart."""

    def __init__(self, pid=501, start="2026-11-10 20:00:00"):
        self.pid, self.now, self.text = pid, datetime.fromisoformat(start), ""

    def add(self, level, writer, message, source="worker.py:1", pid=None):
        self.now += timedelta(seconds=1)
        self.text += f"{self.now},000 [{level}] [{pid or self.pid} {writer}] [{source}]: {message} \n"
        return self

    def main(self, level, message, thread="MT", source="instance.py:1"):
        return self.add(level, f"MP {thread}", message, source, pid=500)

    def raw(self, text):
        self.text += f"{text}\n"
        return self

    def inputs(self, case, api="torch.add"):
        lines = [
            "",
            "-" * 100,
            f"API Name: {api}",
            "Backend: npu",
            "Input Dtypes: ('float16',)",
            "Device: 0",
            "-" * 100,
        ]
        return self.add("INFO", f"{case} OnProfilingPrint", "\n".join(lines))

    def finished(self, case, status):
        return self.main("INFO", f"Testcase {case} finished: precision_status={status}")


def raised(message, exception, file="/ttk/core_modules/common/invoke.py"):
    """A message with a traceback attached."""
    return f'{message} \nTraceback (most recent call last):\n  File "{file}", line 7, in run\n    step()\n{exception}'


def table(*rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(column for row in rows for column in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def e2e_row(status, eager="", cst="", dyn="", aclgraph="", name="add_01", api="torch.add", **more):
    cells = {"eager": eager, "graph_cst": cst, "graph_dyn": dyn, "graph_aclgraph": aclgraph}
    row = {"testcase_name": name, "api_name": api, "precision_status": status}
    return row | {f"{prefix}_precision": cell for prefix, cell in cells.items()} | more


def aclnn_row(status, precision, **more):
    return {
        "testcase_name": "add_01",
        "api_name": "aclnnAdd",
        "precision": precision,
        "precision_status": status,
    } | more


def kernel_row(status, dyn, cst="CST_OFF", **more):
    cells = {"dyn_precision": dyn, "cst_precision": cst, "bin_precision": "BIN_OFF"}
    return {"testcase_name": "add_01", "op_name": "add", **cells, "precision_status": status} | more


def case_of_row(folder, row):
    (case,) = analyse_text(folder, table(row), "result.csv").cases
    return case
