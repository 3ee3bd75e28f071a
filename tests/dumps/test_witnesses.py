import numpy as np
import pytest

from tests.dumps.writing import Dumped, finding_in, save, write_run

X = np.random.default_rng(0).uniform(1, 3, (20, 50)).astype(np.float16)
GOLDEN = X.astype(np.float32) ** 2


def spoilt(value, where=np.s_[-3:], source=GOLDEN, dtype=np.float16):
    array = source.astype(dtype)
    array[where] = value
    return array


def owner(folder, dumped):
    write_run(folder, dumped)
    finding = finding_in(folder)
    return finding.category, finding.operator_at_fault, " ".join(finding.reasoning)


@pytest.mark.parametrize(
    ("third_party", "expected", "words"),
    [
        (spoilt(-1.0005), ("golden", None), "agree with each other against the golden"),
        (GOLDEN.astype(np.float16), ("operator", True), "agrees with the golden"),
        (X[::-1] * 7, ("operator", True), "neither"),
    ],
)
def test_third_party(third_party, expected, words, tmp_path):
    *found, reasoning = owner(tmp_path, Dumped([X], spoilt(-1), GOLDEN, third_party=third_party))
    assert tuple(found) == expected and words in reasoning


def test_a_golden_that_is_not_finite_leads(tmp_path):
    golden = spoilt(np.nan, X > 2.8, dtype=np.float32)
    assert owner(tmp_path, Dumped([X], GOLDEN.astype(np.float16), golden))[:2] == ("golden", None)


def test_a_golden_that_passes_on_a_nan_of_the_input_does_not(tmp_path):
    dumped = Dumped([spoilt(np.nan, X > 2.8, X)], GOLDEN.astype(np.float16), spoilt(np.nan, X > 2.8, dtype=np.float32))
    assert owner(tmp_path, dumped)[:2] == ("operator", True)


def test_nan_in_both_is_no_doubt(tmp_path):
    golden = spoilt(np.nan, np.s_[:10], dtype=np.float32)
    assert owner(tmp_path, Dumped([X], spoilt(0, source=golden), golden))[:2] == ("operator", True)


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (spoilt(-1), "same wrong values in dyn as in eager"),
        (spoilt(-5), "same elements wrong in dyn as in eager, with other values"),
        (spoilt(-1, np.s_[4:7]), "other elements wrong in dyn than in eager"),
    ],
)
def test_modes(other, words, tmp_path):
    assert words in owner(tmp_path, Dumped([X], {"eager": spoilt(-1), "dyn": other}, GOLDEN))[2]


def test_an_old_dump_of_a_mode_that_passed_is_left_out(tmp_path):
    save(tmp_path / "dump/c1/output_eager_0_float16", spoilt(-1))
    assert "dumps show" not in owner(tmp_path, Dumped([X], {"dyn": spoilt(-1)}, GOLDEN))[2]
    assert finding_in(tmp_path).dump.mode == "dyn"
