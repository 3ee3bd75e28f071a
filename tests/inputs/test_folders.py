import builtins
import errno
import os
import random
import struct

import pytest

from analyzer import TriageError, analyze
from analyzer.logs import log
from analyzer.records.errors import BugWarning
from tests.inputs.packing import tar, zipped
from tests.inputs.texts import CHAINED, PLOG, RUN_FILES, answer, clean, fill


@pytest.fixture
def run(tmp_path):
    return fill(tmp_path / "昨晚 run", {"logs/a.log": CHAINED})


def _outline(report):
    return [case.name for case in report.cases], {entry.file: entry.reason for entry in report.unread}


def test_missing_path(run):
    with pytest.raises(TriageError, match="gone: No such file"):
        analyze([run, run / "gone"])


@pytest.mark.parametrize("files", [{}, {"empty.log": ""}, {"a.bin": bytes(range(256))}, {"empty.zip": zipped({})}])
def test_folder_with_nothing_to_read(tmp_path, files):
    with pytest.raises(TriageError, match="no log or result table"):
        analyze(fill(tmp_path, files))


def test_dumps_are_only_counted(run):
    chance = random.Random(0)
    dumps = [b"\x7fELF" + CHAINED.encode(), b"\x93NUMPY", bytes(100), bytes(2 << 20), zipped({"m/data.pkl": "x"})]
    for count in (16, 300, 5000):
        dumps += [chance.randbytes(2 * count), struct.pack(f"{count}i", *range(count))]
        for code in "efd":
            dumps.append(struct.pack(f"{count}{code}", *(chance.uniform(-1, 1) for _ in range(count))))
            dumps += [struct.pack(code, value) * count for value in (1, 0.1, -2)]
    report = analyze(fill(run, {f"dump/{number}": dump for number, dump in enumerate(dumps)}))
    assert (answer(report), report.run.binary_files) == (clean(CHAINED), len(dumps))


def test_source_code_is_no_log(run):
    assert answer(analyze(fill(run, {"train.py": CHAINED, ".git/COMMIT_EDITMSG": CHAINED}))) == clean(CHAINED)


def test_links_neither_loop_nor_repeat(run):
    fill(run.parent, {"another night/b.log": PLOG})
    (run / "first").mkdir()
    for name, target in {"logs/up": "..", "here": ".", "above": "..", "first/latest": "../logs"}.items():
        (run / name).symlink_to(target)
    os.link(run / "logs/a.log", run / "logs/copy.log")
    assert _outline(analyze(run)) == (["logs/a.log"], {})


def test_link_to_logs_elsewhere_is_followed(run):
    (run / "plog").symlink_to(fill(run.parent / "elsewhere", {"b.log": PLOG}))
    assert _outline(analyze(run)) == (["logs/a.log", "plog/b.log"], {})


def test_broken_links_and_pipes_are_unread(run):
    (run / "self").symlink_to("self")
    (run / "dangling").symlink_to("gone")
    os.mkfifo(run / "pipe")
    unread = {"self": os.strerror(errno.ELOOP), "dangling": os.strerror(errno.ENOENT), "pipe": "not a regular file"}
    assert _outline(analyze(run)) == (["logs/a.log"], unread)


def test_device_is_not_read():
    with pytest.raises(TriageError, match="not a regular file"):
        analyze("/dev/zero")


@pytest.mark.parametrize(("module", "function", "locked"), [(builtins, "open", "x/b.log"), (os, "scandir", "x")])
def test_what_cannot_be_opened_is_unread(run, monkeypatch, module, function, locked):
    """Permissions do not stop root, so the refusal is played."""
    original = getattr(module, function)

    def refuse(path, *arguments, **options):
        if str(path) == str(run / locked):
            raise PermissionError(errno.EACCES, "Permission denied")
        return original(path, *arguments, **options)

    fill(run, {"x/b.log": PLOG})
    monkeypatch.setattr(module, function, refuse)
    assert _outline(analyze(run)) == (["logs/a.log"], {locked: "Permission denied"})


def test_bug_in_a_parser_costs_one_file_and_is_called_a_bug(run, monkeypatch):
    original = log.filtered
    monkeypatch.setattr(log, "filtered", lambda block, **how: [][0] if b"poison" in block else original(block, **how))
    fill(run, {"b.tar": tar({"b.log": "poison\n"})})
    with pytest.raises(BugWarning):  # as every other test would see it
        analyze(run)
    with pytest.warns(BugWarning):
        names, unread = _outline(analyze(run))
    assert names == ["logs/a.log"]
    assert "has a bug" in unread["b.tar/b.log"]


def test_files_of_one_name_stay_apart(tmp_path):
    fill(tmp_path, {"node1/a.log": CHAINED, "node2/a.log": PLOG})
    paths = [tmp_path / "node1/a.log", tmp_path / "node2/a.log", tmp_path / "node1/../node2/a.log"]
    assert _outline(analyze(paths)) == (["node1/a.log", "node2/a.log"], {})


@pytest.mark.parametrize("pack", [tar, zipped, None])
def test_order_of_paths_and_members_does_not_matter(tmp_path, pack):
    files = RUN_FILES | {"x.log": CHAINED, "y.log": CHAINED, "z.gz": b"\x1f\x8b\x08"}
    fill(tmp_path, files)
    reports = set()
    for seed in range(4):
        names = random.Random(seed).sample(sorted(files), len(files))
        if pack:
            paths = [fill(tmp_path, {"packed": pack({name: files[name] for name in names})}) / "packed"]
        else:
            paths = [tmp_path / name for name in names]
        reports.add(analyze(paths).model_dump_json())
    assert len(reports) == 1
