"""How values are wrong, and what separates a group's failures from the passing cases."""

import pytest

from tests.diagnosis.helpers import finding_of, report_of
from tests.ttk_builder import Case, WrongValues, failures

PATTERNS = [
    ("nan_inf", failures.not_a_number(), (2, 3)),
    ("nan_inf", failures.overflow(), (2, 3)),
    ("all_zeros", failures.all_zeros(), (2, 3)),
    ("tail", failures.wrong_tail(1000), (1000,)),
    ("marginal", failures.near_miss(), (128,)),
    ("gross", WrongValues("1.0%", [(index * 9, 0.5, -7.0) for index in range(100)]), (1000,)),
    ("size", failures.size_mismatch(), (2, 3)),
]


@pytest.mark.parametrize(("pattern", "outcome", "shape"), PATTERNS)
@pytest.mark.parametrize(
    ("route", "part"), [("e2e", "logs"), ("e2e", "console"), ("aclnn", "logs"), ("kernel", "logs"), ("geir", "results")]
)
def test_the_differences_show_the_pattern(tmp_path, pattern, outcome, shape, route, part):
    finding = finding_of(tmp_path, Case("add_01", shapes=(shape,), outcome=outcome), {part}, route=route)
    assert (finding.cause, finding.facts["pattern"]) == ("precision_mismatch", pattern)


@pytest.mark.parametrize(
    ("pattern", "outcome"),
    [("nan_inf", failures.not_a_number()), ("marginal", failures.near_miss()), ("gross", failures.all_zeros())],
)
def test_the_metrics_alone_show_what_they_can(tmp_path, pattern, outcome):
    finding = finding_of(tmp_path, Case("add_01", outcome=outcome), {"results"})
    assert finding.facts["pattern"] == pattern
    assert "ttk-compare.log" in finding.missing[0]


def test_integers_off_by_one_are_not_rounding(tmp_path):
    outcome = WrongValues("50.0%", [(1, 400, 401)], {"standard": "binary_equal", "pass": False})
    assert finding_of(tmp_path, Case("add_01", outcome=outcome)).facts["pattern"] != "marginal"


def separators(folder, failing, passing, **options):
    cases = [Case(f"bad_{number}", **{"outcome": WrongValues()} | fields) for number, fields in enumerate(failing)]
    cases += [Case(f"good_{number}", **fields) for number, fields in enumerate(passing)]
    (group,) = report_of(folder, *cases, parts={"console"}, **options).groups
    return {separator.feature: separator.text["en"] for separator in group.separators}


def shaped(*shapes):
    return [{"shapes": (shape,)} for shape in shapes]


def test_a_dtype_separates(tmp_path):
    found = separators(tmp_path, [{"dtypes": ("bfloat16",)}] * 3, [{"dtypes": ("float32",)}, {}, {}])
    assert found == {"dtype": "fails with bfloat16; passes with float16, float32"}


def test_a_device_separates(tmp_path):
    found = separators(tmp_path, [{"device": 1}] * 4, [{"device": 0}] * 4, devices=2)
    assert found == {"device": "fails on device 1; passes on device 0"}


def test_a_mode_separates(tmp_path):
    found = separators(tmp_path, [{"outcome": Case("").outcome, "dyn": WrongValues()}], [{}])
    assert found == {"mode": "fails in dyn; passes in eager"}


@pytest.mark.parametrize(
    ("failing", "passing", "words"),
    [
        (shaped((0, 3), (4, 0), (0,)), shaped((2, 3), (4,), (1, 1)), "empty"),
        (shaped((4, 33), (2, 65), (8, 7)), shaped((4, 32), (2, 64), (128, 8)), "multiple of 8"),
        (shaped((8, 8, 8), (2, 8, 8), (1, 1, 8)), shaped((8, 8), (64,), (128, 8)), "rank 3"),
        (shaped((4096,), (8192,), (6000,)), shaped((8,), (64,), (128,)), "4096"),
    ],
)
def test_a_shape_separates(tmp_path, failing, passing, words):
    assert words in separators(tmp_path, failing, passing)["shape"]


@pytest.mark.parametrize(
    ("failing", "passing"),
    [
        ([{"dtypes": ("bfloat16",), "shapes": ((7,),)}], [{}]),
        ([{"device": 1}] * 2, [{"device": 0}]),
        ([{"dtypes": ("bfloat16",)}, {}, {}], [{}] * 5),
    ],
)
def test_a_coincidence_separates_nothing(tmp_path, failing, passing):
    assert separators(tmp_path, failing, passing, devices=2) == {}
