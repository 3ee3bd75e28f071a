from collections import Counter

import numpy as np
import pytest

from tests.dumps.kernels import KERNELS
from tests.dumps.planting import outcomes
from tests.dumps.writing import Dumped, finding_in, write_run

X = np.random.default_rng(0).uniform(-4, 4, (40, 96)).astype(np.float16)
GOLDEN = np.tanh(X.astype(np.float32)) + 2


def examined(folder, output, golden=GOLDEN, inputs=(X,)):
    write_run(folder, Dumped(list(inputs), output.astype(inputs[0].dtype), golden))
    finding = finding_in(folder)
    assert finding.dump
    return finding


def test_planted_defects_are_named():
    totals = Counter(outcome for _, outcome in outcomes(0, 20))
    assert totals["named"] >= 0.98 * totals.total() and totals["misnamed"] < 0.01 * totals.total()


@pytest.mark.parametrize("name", KERNELS)
def test_buggy_kernel(name, tmp_path):
    kernel, pattern = KERNELS[name]
    write_run(tmp_path, Dumped(*kernel(np.random.default_rng(0))))
    finding = finding_in(tmp_path)
    assert finding.dump and finding.facts["pattern"] == pattern
    sentences = [finding.summary, *finding.advice, finding.translation.summary, *finding.translation.advice]
    assert "…" not in "".join(sentences)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("add_drops_the_last_tile", "from element 9,728 on, past the last whole multiple of 512"),
        ("relu_copies_whole_blocks_only", "last 8 of every 200 elements are wrong, past the last whole 32-byte block"),
        ("mul_races_on_one_core", "elements 3,360 to 3,839 of 19,200, core 7's share of 40"),
        ("softplus_exponentiates_in_half", "exceeds 11.09, where exp overflows float16"),
        ("mean_divides_by_the_padded_length", "0.781"),
        ("slice_aligns_its_offset_down", "moved by 5 toward the end"),
        ("sigmoid_masks_half_of_each_repeat", "last 64 of every 128"),
    ],
)
def test_the_summary_has_the_numbers_of_the_bug(name, words, tmp_path):
    write_run(tmp_path, Dumped(*KERNELS[name][0](np.random.default_rng(1))))
    assert words in finding_in(tmp_path).summary


def test_half(tmp_path):
    assert examined(tmp_path, GOLDEN / 2).summary == "The output is exactly half the golden."


def test_a_constant_offset_is_no_input_range(tmp_path):
    golden = 30 * X.astype(np.float32)
    finding = examined(tmp_path, golden + 0.09, golden)
    assert finding.facts["pattern"] == "gross" and "constant" in finding.summary


def test_a_factor_within_rounding_is_marginal(tmp_path):
    finding = examined(tmp_path, GOLDEN * 1.006)
    assert finding.facts["pattern"] == "marginal" and "1.006 times" in finding.reasoning[-1]


def test_the_place_leads_and_the_values_follow(tmp_path):
    output = GOLDEN.copy()
    output[11:14] *= 2
    finding = examined(tmp_path, output)
    assert finding.facts["pattern"] == "block" and "rows 11 to 13" in finding.summary
    assert finding.reasoning[-1] == "Where it is wrong, the output is exactly twice the golden."


def test_sorted_inputs_do_not_turn_a_tail_into_a_range(tmp_path):
    x = np.linspace(0, 1, 1000).astype(np.float32)
    assert examined(tmp_path, np.where(x < 0.9, x + 1, 7), x + 1.0, [x]).facts["pattern"] == "tail"


@pytest.mark.parametrize(("low", "words"), [(0, "just over the tolerance"), (3, "builds up")])
def test_an_error_that_builds_up_is_no_tail(low, words, tmp_path):
    x = np.maximum(np.abs(X), low).ravel()
    assert words in examined(tmp_path, np.cumsum(x), np.cumsum(x.astype(np.float32)), [x]).summary


@pytest.mark.parametrize(
    "output",
    [
        GOLDEN + np.random.default_rng(1).normal(0, 0.1, 96),  # a bias is dropped
        np.tanh(1.5 * X) * np.abs(X) + 2,  # another formula, which agrees at zero
    ],
)
def test_lucky_places_make_no_pattern(output, tmp_path):
    assert examined(tmp_path, output).facts["pattern"] in ("gross", "undetermined")


def test_a_missing_causal_mask_is_no_repeat(tmp_path):
    square = GOLDEN[:, :40]
    assert examined(tmp_path, square, np.tril(square), [X[:, :40]]).facts["pattern"] == "gross"


def test_where_nothing_fits_it_says_so(tmp_path):
    finding = examined(tmp_path, np.sin(3 * X))
    assert finding.facts["pattern"] == "gross" and "no pattern" in finding.summary


@pytest.mark.parametrize(
    ("where", "words"),
    [
        (np.s_[:, 700:1300], "Places 700 to 1,299 of every 2,000"),
        (np.s_[200:400], "elements 400,000 to 799,999 of 2,400,000, core 1's share of 6"),
        (np.s_[-1, -5:], "the last 5 of 2,400,000"),
    ],
)
def test_an_output_too_large_to_hold(where, words, tmp_path):
    golden = np.random.default_rng(0).uniform(1, 2, (1200, 2000)).astype(np.float32)
    output = golden.copy()
    output[where] = -(golden[where] ** 2)
    finding = examined(tmp_path, output, golden, [golden + 1])
    assert words in finding.summary and finding.dump.wrong == output[where].size
    assert len(finding.dump.model_dump_json()) < 5000


@pytest.mark.parametrize("split", [(40, 6, 16), (6, 40, 16)])
def test_a_matrix_in_the_other_layout(tmp_path, split):
    finding = examined(tmp_path, GOLDEN.reshape(split).transpose(1, 0, 2).reshape(GOLDEN.shape))
    assert finding.facts["pattern"] == "transposed" and "FRACTAL_NZ" in finding.summary


def test_scattered_zeros_are_not_all_zeros(tmp_path):
    finding = examined(tmp_path, GOLDEN * (np.random.default_rng(1).random(GOLDEN.shape) > 0.1))
    assert (finding.facts["pattern"], finding.summary) == ("gross", "Where it is wrong, the output is zero.")


def test_integers_that_went_through_a_double_are_no_copy_of_the_input(tmp_path):
    large = np.random.default_rng(0).integers(2**54, 2**62, 500) | 1
    finding = examined(tmp_path, large.astype(np.float64), large, [large])
    assert finding.facts["pattern"] == "undetermined" and "2^53" in finding.summary
