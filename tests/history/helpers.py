"""Made-up reports, and ways to look into a store."""

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from typer.testing import CliRunner

from analyzer.cli import build_app
from analyzer.history.packing import stored_report, unpack_ids
from analyzer.history.recording import record_run
from analyzer.records.report import Case, Evidence, Finding, Group, Report, Run

COMMAND = [sys.executable, "-m", "analyzer"]


def finding(fingerprint, message=None, cause="unknown", category="unknown", line=1, **fields):
    message = f"RuntimeError: trouble {fingerprint}" if message is None else message
    root = Evidence(role="root", file="console.log", line=line, text=message)
    fields = {"operator_at_fault": None, "confidence": 0.5, "modes": ["eager"], "advice": ["Ours."]} | fields
    return Finding(fingerprint=fingerprint, cause=cause, category=category, message=message, evidence=[root], **fields)


def report(day, cases, knowledge="k1", **run):
    """`cases` maps a name to a status, a Finding, a Case or, for short, a fingerprint."""
    built, groups = [], {}
    for name, given in cases.items():
        if given in ("passed", "skipped", "unverified"):
            given = Case(name=name, status=given, modes={"eager": "passed"} if given == "passed" else {})
        elif not isinstance(given, Case):
            found = finding(given) if isinstance(given, str) else given
            given = Case(name=name, status="failed", findings=[found], operator=name.title())
        built.append(given)
        for found in given.findings:
            verdict = found.model_dump(include={"fingerprint", "cause", "category", "operator_at_fault", "confidence"})
            groups.setdefault(found.fingerprint, Group(cases=[], **verdict)).cases.append(name)
    run = {"started": f"2026-01-{day:02} 01:00:00.000", "digest": sha256(bytes(day)).hexdigest()} | run
    return Report(run=Run(knowledge=knowledge, **run), cases=built, groups=list(groups.values()))


def add(db, day, cases, **options):
    return record_run(db, report(day, cases, **options), [Path(f"day{day}")])


def add_story(db, **stories):
    """Each story is one case, a letter a day: `.` passed, `s` skipped, space absent, else a fingerprint."""
    for day in range(max(map(len, stories.values()))):
        results = {name: story[day] for name, story in stories.items() if story[day : day + 1].strip()}
        add(db, day + 1, {name: {".": "passed", "s": "skipped"}.get(mark, mark) for name, mark in results.items()})


def cli(*arguments):
    result = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def ask(db, query, *arguments):
    """The rows of a `history` query; for `show`, its whole answer."""
    answer = json.loads(cli("history", query, *arguments, "--db", db, "--format", "json"))
    return answer if query == "show" else list(answer.values())[-1]


def batch(root, db, *options):
    return json.loads(cli("batch", root, "--db", db, "--format", "json", "--workers", 1, *options))


def contents(db):
    """All that a store holds, but for row ids and the time of analysis."""
    with closing(sqlite3.connect(db)) as store:
        assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        names = dict(store.execute("SELECT id, name FROM cases"))

        def rows(query, *parameters):
            return store.execute(query, parameters).fetchall()

        runs = {}
        for run, *facts in rows("SELECT id, digest, name, path, time, soc, versions, unread, knowledge FROM runs"):
            statuses = rows("SELECT status, modes, cases FROM statuses WHERE run = ?", run)
            runs[tuple(facts)] = (
                {names[case]: (status, modes) for status, modes, cases in statuses for case in unpack_ids(cases)},
                [(names[row[1]], *row[2:]) for row in rows("SELECT * FROM findings WHERE run = ? ORDER BY rowid", run)],
                stored_report(store, run),
                rows("SELECT path, knowledge, listing FROM sources WHERE run = ? ORDER BY path", run),
            )
        return runs, sorted(rows("SELECT * FROM sightings")), rows("SELECT * FROM knowledge"), sorted(names.values())


def run_count(db):
    try:
        with closing(sqlite3.connect(f"file:{db}?mode=ro", uri=True)) as store:
            return store.execute("SELECT count(*) FROM runs").fetchone()[0]
    except sqlite3.OperationalError:  # not created yet
        return 0


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.005)
    return value


def start(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **options)
