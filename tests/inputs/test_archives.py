import gzip
import random
import tarfile
import zipfile

import pytest

from analyzer import TriageError, analyze
from tests.inputs.packing import COMPRESSORS, tar, zipped
from tests.inputs.texts import CHAINED, LOGS, PLOG, QUIET_PLOG, RESULTS, RUN_FILES, analyze_bytes, answer, clean, fill

TEXTS = LOGS | {"results": RESULTS}
ARCHIVES = {
    "tar": tar,
    "gnu tar": lambda files: tar({f"./{name}": content for name, content in files.items()}, tarfile.GNU_FORMAT),
    "zip": zipped,
    "stored zip": lambda files: zipped(files, zipfile.ZIP_STORED),
    "bzip2 zip": lambda files: zipped(files, zipfile.ZIP_BZIP2),
    "lzma zip": lambda files: zipped(files, zipfile.ZIP_LZMA),
    "windows zip": lambda files: zipped({name.replace("/", "\\"): content for name, content in files.items()}),
    "tars joined with cat": lambda files: b"".join(tar([member]) for member in files.items()),
} | {f"tar.{name}": lambda files, pack=pack: pack(tar(files)) for name, pack in COMPRESSORS.items()}
# Compresses badly, so that a cut falls inside it.
_chance = random.Random(0)
FILLER = "".join(f"step {_chance.random()} loss {_chance.random()}\n" for _ in range(8000))


def _names(report):
    return [case.name for case in report.cases]


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compressed_in_two_parts(name, suffix):
    data, pack = TEXTS[name].encode(), COMPRESSORS[suffix]
    assert answer(analyze_bytes(pack(data[:300]) + pack(data[300:]), "any-name")) == clean(TEXTS[name])


def test_gzip_with_a_long_index_in_its_header():
    packed, index = gzip.compress(CHAINED.encode()), bytes(60_000)
    indexed = packed[:3] + b"\4" + packed[4:10] + len(index).to_bytes(2, "little") + index + packed[10:]
    assert answer(analyze_bytes(indexed * 2, "any-name")) == clean(CHAINED * 2)


@pytest.mark.parametrize("kind", ARCHIVES)
def test_archive_reads_as_its_folder(kind, tmp_path):
    packed = analyze_bytes(ARCHIVES[kind](RUN_FILES), surroundings=True)
    unpacked = analyze(fill(tmp_path, RUN_FILES), surroundings=True)
    assert (packed.cases, packed.groups, packed.unread) == (unpacked.cases, unpacked.groups, [])
    assert all(finding.surroundings for case in packed.cases for finding in case.findings)


def test_nested_archives():
    inner = gzip.compress(tar({"logs/a.log.gz": gzip.compress(CHAINED.encode())}))
    report = analyze_bytes(tar({"night.zip": zipped({"node1.tgz": inner})}))
    assert (answer(report), _names(report)) == (clean(CHAINED), ["night.zip/node1.tgz/logs/a.log.gz"])


def test_rotated_plogs_are_one_case(tmp_path):
    files = {"plog-4242_20260302101400000.log.gz": gzip.compress(PLOG.encode())}
    files |= {"plog-4242_20260302101500000.log.1": QUIET_PLOG, "plog-4242_20260302101600000.log": QUIET_PLOG}
    assert answer(analyze(fill(tmp_path, files))) == clean(PLOG)


def test_rotated_console(tmp_path):
    text = LOGS["console"]
    cut = text.index("\n2026-", len(text) // 2) + 1
    report = analyze(
        fill(tmp_path, {"console.log.1.gz": gzip.compress(text[:cut].encode()), "console.log": text[cut:]})
    )
    assert answer(report, lines=False) == clean(text, lines=False)


def test_zip_with_names_in_a_chinese_code_page():
    data = zipped({"ABCDEFGH.log": CHAINED}).replace(b"ABCDEFGH", "训练日志".encode("gbk"))
    assert _names(analyze_bytes(data)) == ["训练日志.log"]


def test_members_of_one_name_are_both_read():
    report = analyze_bytes(tar([("a.log", CHAINED), ("a.log", QUIET_PLOG)]))
    assert [(case.name, case.status) for case in report.cases] == [("a.log", "failed"), ("a.log (2)", "passed")]


def test_members_are_never_written_to_disk(tmp_path, monkeypatch):
    monkeypatch.chdir(fill(tmp_path, {"in/a.tar": tar({"../out.log": CHAINED})}) / "in")
    assert answer(analyze("a.tar")) == clean(CHAINED)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.tar", "in"]


def _packed(kind, text):
    return COMPRESSORS[kind](text.encode()) if kind in COMPRESSORS else ARCHIVES[kind]({"a.log": text})


@pytest.mark.parametrize("kind", [*COMPRESSORS, "tar", "tar.gz", "tar.zst", "zip"])
@pytest.mark.parametrize("share", [0, 0.00001, 0.001, 0.5, 0.9])
def test_cut_archive_never_passes(kind, share, tmp_path):
    data = _packed(kind, FILLER + CHAINED)
    report = analyze(fill(tmp_path, {f"a.{kind}": data[: int(len(data) * share)], "other.log": PLOG}))
    assert _names(report) == ["other.log"]
    assert report.unread[0].file == f"a.{kind}"


@pytest.mark.parametrize("kind", [*COMPRESSORS, "tar.gz", "tar.xz", "zip", "stored zip", "bzip2 zip"])
def test_damaged_archive_never_passes(kind, tmp_path):
    data = bytearray(_packed(kind, FILLER))
    data[len(data) // 2 : len(data) // 2 + 300] = bytes(300)
    report = analyze(fill(tmp_path, {"a": bytes(data), "other.log": PLOG}))
    assert {case.name for case in report.cases if case.status == "passed"} == set()
    assert report.unread


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_damaged_second_part_never_passes(suffix):
    pack = COMPRESSORS[suffix]
    with pytest.raises(TriageError, match="damaged"):
        analyze_bytes(pack(b"all is well\n") + b"?" + pack(CHAINED.encode())[1:])


def test_tar_cut_in_its_first_header_is_no_dump():
    with pytest.raises(TriageError, match="cut off"):
        analyze_bytes(gzip.compress(tar({"a.log": CHAINED}), compresslevel=0)[:200])


def test_wrong_checksum_of_a_tar_taints_its_members(tmp_path):
    data = gzip.compress(tar({"a.log": "all is well\n"}), compresslevel=0).replace(b"well", b"wall")
    report = analyze(fill(tmp_path, {"a.tgz": data, "other.log": QUIET_PLOG}))
    assert (_names(report), [entry.file for entry in report.unread]) == (["other.log"], ["a.tgz", "a.tgz/a.log"])


@pytest.mark.parametrize("kind", ["gz", "xz", "tar", "tar.gz"])
def test_failure_before_a_cut_is_still_diagnosed(kind):
    data = _packed(kind, FILLER[:20000].rpartition("\n")[0] + "\n" + CHAINED + FILLER)
    report = analyze_bytes(data[: len(data) // 2])
    assert [finding.cause for finding in report.cases[0].findings] == ["install_incomplete"]
    assert {entry.reason for entry in report.unread} == {"it is cut off"}


@pytest.mark.parametrize("damage", [lambda data: data[:1024], lambda data: data[:1024] + b"x" + data[1025:]])
def test_tar_that_breaks_between_members(damage, tmp_path):
    report = analyze(fill(tmp_path, {"a.tar": damage(tar({"a.log": "ok\n", "b.log": CHAINED})), "other.log": PLOG}))
    assert "a.tar" in [entry.file for entry in report.unread]


def test_one_bad_member_leaves_the_rest():
    report = analyze_bytes(zipped({"a.gz": gzip.compress(FILLER.encode())[:5000], "b.log": CHAINED}))
    assert (_names(report), [entry.file for entry in report.unread]) == (["b.log"], ["a.gz"])


def test_encrypted_zip():
    data = bytearray(zipped({"a.log": CHAINED}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(TriageError, match=r"a\.log: it is encrypted"):
        analyze_bytes(bytes(data))


def test_format_that_is_not_read():
    with pytest.raises(TriageError, match="use tar, zip"):
        analyze_bytes(b"7z\xbc\xaf\x27\x1c" + bytes(100))
