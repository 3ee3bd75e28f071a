import gzip
import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from analyzer.api import analyze
from analyzer.dumps import limits
from analyzer.dumps.dtypes import storage_of, values_of
from tests.dumps.writing import SEGMENTS, Dumped, compared, finding_in, save, write_run
from tests.ttk_builder import Case, Run, WrongValues, write

OUTPUT, GOLDEN = "dump/c1/output_eager_0_float16.bin", "dump/c1/golden_0_float32.bin"


def with_block(dtype="float16", golden_dtype="float32", seed=0, shape=(9, 111), start=300, **options):
    golden = np.random.default_rng(seed).uniform(1, 3, shape).astype(dtype)
    output = golden.copy()
    output.reshape(-1)[start : start + 90] = 0
    return Dumped([golden.real.astype("float16")], output, golden.astype(golden_dtype), **options)


def place(finding):
    return finding.dump and (finding.facts["pattern"], finding.dump.first, finding.dump.last)


BLOCK = ("block", 300, 389)


@pytest.mark.parametrize(
    "dtype",
    [
        "float16",
        "bfloat16",
        "float8_e5m2",
        "float8_e4m3fn",
        "float8_e8m0",
        "hifloat8",
        "float4_e2m1",
        "float4_e1m2",
        "int4",
    ],
)
def test_every_value_of_a_dtype_is_that_of_the_library_that_ttk_uses(dtype):
    library = np if dtype == "float16" else ml_dtypes
    name = {"float8_e8m0": "float8_e8m0fnu", "float4_e2m1": "float4_e2m1fn"}.get(dtype, dtype)
    theirs = getattr(library, name, None) or getattr(pytest.importorskip("en_dtypes"), name)
    codes = np.arange(16 if "4_" in dtype or dtype == "int4" else 256 ** storage_of(dtype).itemsize).astype(
        storage_of(dtype)
    )
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(values_of(codes, dtype).astype(float), codes.view(theirs).astype(float))


@pytest.mark.parametrize("format", ["bin", "npy"])
@pytest.mark.parametrize(
    "dtype",
    "float16 bfloat16 float32 float64 float8_e5m2 float8_e4m3fn complex64 complex128 bool int4 int8 uint8 int16 uint16 int32 uint32 int64 uint64".split(),  # noqa: E501, SIM905
)
def test_dtypes(dtype, format, tmp_path):
    write_run(tmp_path, with_block(dtype, dtype), format)
    finding = finding_in(tmp_path)
    assert place(finding) == BLOCK and (finding.dump.dtype, finding.dump.shape) == (dtype, [9, 111])


def test_complex32_against_a_promoted_golden(tmp_path):
    dumped = with_block("complex64", "complex64")
    halves = dumped.output.view("float32").astype("float16")
    dumped.golden = dumped.golden.view("float32").astype("float16").astype("float32").view("complex64")
    dumped.output = halves.astype("float32").view("complex64")
    write_run(tmp_path, dumped)
    (tmp_path / "dump/c1/output_eager_0_complex64.bin").unlink()
    save(tmp_path / "dump/c1/output_eager_0_complex32", halves)
    assert place(finding_in(tmp_path)) == BLOCK


def test_integers_too_large_for_a_float(tmp_path):
    golden = np.arange(1000) + 2**60
    write_run(tmp_path, Dumped([], golden + (golden >= 2**60 + 960), golden))
    assert place(finding_in(tmp_path)) == ("tail", 960, 999)


@pytest.mark.parametrize("format", ["bin", "npy"])
@pytest.mark.parametrize("generation", "AB")
@pytest.mark.parametrize("route", SEGMENTS)
def test_routes(route, generation, format, tmp_path):
    write_run(tmp_path, with_block(), format, route=route, generation=generation)
    finding = finding_in(tmp_path)
    assert place(finding) == BLOCK and finding.dump.shape == [9, 111]


@pytest.mark.parametrize("parts", [{"console"}, {"results"}, {"logs"}, {"console", "logs"}])
def test_any_log_can_vouch_for_a_dump(parts, tmp_path):
    write_run(tmp_path, with_block(), parts=parts)
    assert place(finding_in(tmp_path)) == BLOCK


def test_a_column_major_golden(tmp_path):
    dumped = with_block()
    dumped.golden = np.asfortranarray(dumped.golden)
    write_run(tmp_path, dumped, "npy")
    assert place(finding_in(tmp_path)) == BLOCK


@pytest.mark.parametrize("format", ["zip", "tar", "gztar", "xztar"])
@pytest.mark.parametrize("dumps_only", [False, True])
def test_archives(format, dumps_only, tmp_path):
    run = tmp_path / "run"
    write_run(run, with_block())
    archive = shutil.make_archive(tmp_path / "packed", format, run, "dump" if dumps_only else ".")
    shutil.rmtree(run / "dump")
    assert place(finding_in(archive, *[run] * dumps_only)) == BLOCK


def test_each_file_gzipped(tmp_path):
    write_run(tmp_path, with_block())
    for file in (tmp_path / "dump/c1").iterdir():
        Path(f"{file}.gz").write_bytes(gzip.compress(file.read_bytes()))
        file.unlink()
    assert place(finding_in(tmp_path)) == BLOCK


@pytest.mark.parametrize(
    "start", [b"\x1f\x8b\x08", b"PK\x03\x04", b"words and words\n[ERROR] out of memory\n", bytes(9000)]
)
def test_a_tensor_may_start_like_anything(start, tmp_path):
    golden = np.frombuffer(start.ljust(10000, b"a"), np.uint8)
    write_run(tmp_path / "run", Dumped([], np.where(np.arange(10000) < 9950, golden, 7).astype(np.uint8), golden))
    archive = shutil.make_archive(tmp_path / "packed", "gztar", tmp_path / "run")
    assert place(finding_in(archive)) == place(finding_in(tmp_path / "run")) == ("tail", 9950, 9999)


@pytest.mark.parametrize("parts", [{"logs"}, {"results"}])
def test_the_nearest_of_two_dumps_with_equal_figures(parts, tmp_path):
    write_run(tmp_path / "a", with_block(start=100), parts=set())
    write_run(tmp_path / "b", with_block(), parts=parts, metrics=False)
    assert place(finding_in(tmp_path)) == BLOCK


def test_a_case_name_that_no_folder_can_have(tmp_path):
    name = "add[fp16,1]"
    write_run(tmp_path, with_block(name=name))
    (tmp_path / "dump" / name).rename(tmp_path / f"dump/add_fp16_1-{hashlib.sha256(name.encode()).hexdigest()[:12]}")
    assert place(finding_in(tmp_path)) == BLOCK


def test_the_second_output(tmp_path):
    dumped = with_block()
    wrong = compared(dumped.output, dumped.golden)
    files = write(
        Run([Case("c1", outcome=WrongValues(f"100.0%,{wrong.precision}", wrong.differences, {}))], metrics=False),
        tmp_path,
        {"console"},
    )
    for index, output in enumerate([dumped.golden.astype("float16"), dumped.output]):
        save(files.root / f"dump/c1/output_eager_{index}_float16", output)
        save(files.root / f"dump/c1/golden_{index}_float32", dumped.golden)
    finding = finding_in(tmp_path)
    assert place(finding) == BLOCK and finding.summary.startswith("Output 1: ")


def test_a_standard_that_logs_only_relative_errors(tmp_path):
    dumped = with_block()
    write_run(tmp_path, dumped, parts=set())
    worst = float((np.abs(dumped.output - dumped.golden) / (dumped.golden + 2**-11)).max())
    for mare, expected in ((worst, BLOCK), (0.5, None)):
        metrics = {"standard": "stat_rel_err", "mere": 0.09, "mare": mare, "threshold": 2**-10, "pass": False}
        write(Run([Case("c1", outcome=WrongValues("FAIL", (), metrics))]), tmp_path, {"results"})
        assert place(finding_in(tmp_path)) == expected


def _cut(name, size):
    return lambda run: (run / name).write_bytes((run / name).read_bytes()[:size])


def _replaced(dumped):
    return lambda run: write_run(run, dumped, parts=set())


def _as(name, write_file):
    def spoil(run):
        (run / OUTPUT).unlink()
        write_file(run / "dump/c1" / name)

    return spoil


def _more_wrong(run):
    output = np.fromfile(run / OUTPUT, np.float16)
    output[:200] += 0.05
    output.tofile(run / OUTPUT)


class _Trap:
    def __reduce__(self):
        return pytest.fail, ("unpickled",)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (_cut(OUTPUT, 1001), "cut off or odd-sized, with 1,001 bytes"),
        (_cut(OUTPUT, 1000), "it has 500 elements and its golden 999"),
        (_cut(GOLDEN, 0), "it has 999 elements and its golden 0"),
        (_replaced(with_block(seed=1)), "is not what the log lists"),
        (_more_wrong, "of it matches and the log says 90.991%"),
        (lambda run: (run / GOLDEN).unlink(), "or its golden is not among them"),
        (lambda run: (run / OUTPUT).unlink(), "failed output is not among them"),
        (_as("output_eager_0_float16.pt", lambda file: file.write_bytes(b"\x80\x04\x00\x01")), "never opened"),
        (_as("output_eager_0_float16.npy", lambda file: np.save(file, np.array([_Trap()]))), "dtype is unknown"),
        (_as("output_eager_0_float16.npy", lambda file: file.write_bytes(b"\x93NUMPY\x01\x00\x76")), "header"),
        (_as("output_eager_0_float12.bin", lambda file: file.write_bytes(bytes(1998))), "dtype is unknown"),
        (
            _as("output_eager_0_float16.bin.gz", lambda file: file.write_bytes(gzip.compress(bytes(1998))[:20])),
            "cut off",
        ),
    ],
)
def test_an_unusable_dump_costs_only_its_analysis(spoil, words, tmp_path):
    write_run(tmp_path, with_block())
    spoil(tmp_path)
    finding = finding_in(tmp_path)
    assert words in finding.missing[-1] and "…" not in finding.translation.missing[-1]
    shutil.rmtree(tmp_path / "dump")
    finding.missing.pop(), finding.translation.missing.pop()
    assert finding == finding_in(tmp_path)


@pytest.mark.parametrize(
    ("limit", "words"),
    [("MAX_ELEMENTS", "more than 900"), ("MAX_UNPACKED", "Unpack them"), ("MAX_COLUMN_MAJOR", "column-major")],
)
def test_limits(limit, words, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, 900)
    dumped = with_block()
    dumped.golden = np.asfortranarray(dumped.golden)
    write_run(tmp_path / "run", dumped, "npy")
    finding = finding_in(shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "run"))
    assert not finding.dump and words in finding.missing[-1]


def test_dumps_change_no_fingerprint(tmp_path):
    dumped = with_block()
    dumped.third_party = dumped.output
    write_run(tmp_path, dumped)
    with_dumps = finding_in(tmp_path)
    shutil.rmtree(tmp_path / "dump")
    assert with_dumps.category == "golden" and with_dumps.fingerprint == finding_in(tmp_path).fingerprint


def test_dumps_of_passing_cases_are_not_opened(tmp_path):
    write(Run([Case("c1"), Case("c2", outcome=WrongValues())]), tmp_path)
    save(tmp_path / "dump/c1/output_eager_0_float16", np.ones(6, np.float16))
    code = "import sys, analyzer.api; analyzer.api.analyze(sys.argv[1]); sys.exit('analyzer.dumps' in sys.modules)"
    assert not subprocess.run([sys.executable, "-c", code, tmp_path], cwd=Path(__file__).parents[2]).returncode


def test_only_the_first_cases_of_a_problem_keep_pictures(tmp_path):
    write_run(tmp_path, [with_block(name=f"c{n:02}", api="torch.abs" if n == 57 else "torch.add") for n in range(60)])
    report = analyze(tmp_path)
    assert all(place(case.findings[0]) == BLOCK for case in report.cases)
    assert sum(bool(case.findings[0].dump.map) for case in report.cases) == 31
    assert all(finding.dump.plot for _, finding in report.examples().values())
