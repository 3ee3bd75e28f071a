"""Past a limit the file is refused, with the reason, and the rest is analysed. Limits are scaled down here."""

import gzip
import tarfile
import tracemalloc
import zipfile

import pytest

from analyzer import analyze
from analyzer.logs import log
from analyzer.sources import limits
from tests.inputs.packing import COMPRESSORS, tar, workbook, zipped
from tests.inputs.texts import CHAINED, PLOG, QUIET_PLOG, RESULTS, analyze_bytes, answer, clean, fill

MIB = 1 << 20
FLOOD = b"\n" * (16 * MIB)


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 8 * MIB)
    monkeypatch.setattr(limits, "SUSPECT_EXPANSION", MIB)
    monkeypatch.setattr(limits, "MAX_IN_MEMORY", MIB)
    monkeypatch.setattr(limits, "MAX_LINE", 4 * MIB)
    monkeypatch.setattr(limits, "MAX_HOLE", 2 * MIB)


def _layers(count, pack):
    data = CHAINED.encode()
    for _ in range(count):
        data = pack(data)
    return data


def _branching():
    data = zipped({"a": ""})
    for _ in range(6):
        data = zipped({f"{number}.zip": data for number in range(16)})
    return data


def _long_name():
    return tar({"a" * 2 * MIB: "text"}, tarfile.GNU_FORMAT)


REFUSED = {
    **{
        f"{name} bomb": (lambda pack=pack: pack(FLOOD[: 4 * MIB]) * 4, "times its size")
        for name, pack in COMPRESSORS.items()
    },
    "tar bomb": (lambda: gzip.compress(tar({"a": FLOOD})), "times its size"),
    "zip bomb": (lambda: zipped({"a": FLOOD}), "times its size"),
    "bzip2 zip bomb": (lambda: zipped({"a": FLOOD}, zipfile.ZIP_BZIP2), "times its size"),
    "bomb in a bomb": (lambda: gzip.compress(gzip.compress(FLOOD) * 500), "times its size"),
    "branching zips": (_branching, "times its size"),
    "many empty members": (lambda: gzip.compress(tar([("a", "")] * 3000)), "times its size"),
    "deep gzip": (lambda: _layers(9, gzip.compress), "nested more than 8 deep"),
    "deep zip": (lambda: _layers(9, lambda data: zipped({"a": data})), "nested more than 8 deep"),
    "endless line": (lambda: b"a" * 6 * MIB, "a line longer than 4 MiB"),
    "endless hole": (lambda: bytes(3 * MIB), "NUL bytes in a row"),
    "endless tar header": (_long_name, "tar header"),
    "large table": (lambda: RESULTS * 200, "more than 1 MiB"),
    "large nested zip": (lambda: tar({"a": zipped({"a": FLOOD[: 2 * MIB]}, zipfile.ZIP_STORED)}), "more than 1 MiB"),
    "far corner of a sheet": (lambda: workbook({"A1": "testcase_name", "XFD1048576": 1}), "a sheet spans"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name, tmp_path):
    make, reason = REFUSED[name]
    report = analyze(fill(tmp_path, {"refused": make(), "other.log": PLOG}))
    assert [case.name for case in report.cases] == ["other.log"]
    assert report.unread
    assert all(entry.file.startswith("refused") and reason in entry.reason for entry in report.unread)


@pytest.mark.parametrize("piped", [False, True])
def test_bomb_is_found_before_it_is_parsed(tmp_path, monkeypatch, piped):
    fed, original = [], log.filtered
    monkeypatch.setattr(log, "filtered", lambda block, **how: fed.append(len(block)) or original(block, **how))
    fill(tmp_path, {"a.gz": gzip.compress(FLOOD), "other.log": PLOG})
    with (tmp_path / "a.gz").open() as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        report = analyze(["-" if piped else tmp_path / "a.gz", tmp_path / "other.log"])
    assert "times its size" in report.unread[0].reason
    assert 0 < sum(fed) < limits.FREE_EXPANSION * 0.75


def test_deepest_nesting_is_read():
    assert answer(analyze_bytes(_layers(8, gzip.compress))) == clean(CHAINED)


def test_repetitive_log_inside_the_allowance_is_read():
    assert answer(analyze_bytes(gzip.compress(FLOOD[: 4 * MIB] + CHAINED.encode())), 4 * MIB) == clean(CHAINED)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: gzip.compress(tar({"a": data}))])
def test_honest_log_of_any_size_is_read_in_little_memory(pack, tmp_path):
    filler = QUIET_PLOG * 10_000
    assert len(filler) > 3 * limits.FREE_EXPANSION
    fill(tmp_path, {"a": pack((filler + PLOG).encode())})
    expected = clean(PLOG)
    tracemalloc.start()
    try:
        report = analyze(tmp_path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert answer(report, filler.count("\n")) == expected
    assert peak < len(filler) / 3


# Each of these once took minutes, or gigabytes.
@pytest.mark.parametrize(
    "line", [" " * 30_000 + "x", "|" + " " * 30_000 + "x", "\\" * 30_000 + "\\nx", "error " * 500_000], ids=range(4)
)
def test_awkward_line(line):
    assert answer(analyze_bytes(f"{CHAINED}{line}\n")) == clean(CHAINED)
