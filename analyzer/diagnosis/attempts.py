"""Which tests are attempts at the same case, and what a case's attempts come to."""

from collections import defaultdict
from collections.abc import Callable
from functools import cmp_to_key

from analyzer.records.attempts import after_rerun, differences, worse
from analyzer.records.report import Case
from analyzer.records.tests import Test

Attempt = tuple[Test, Case]
ArgumentOf = Callable[[str], int]  # which of the analysed paths holds a file

MAX_VARIANTS = 50  # of one name. Past that, a name is a label for many cases, and none is taken for a rerun
_VARIANT_LENGTH = 80


def settled(attempts: list[Attempt], argument_of: ArgumentOf) -> list[Attempt]:
    """One for each case, in the place of its first attempt."""
    if len({test.name for test, _ in attempts}) == len(attempts):
        return attempts
    by_name: dict[str, list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        by_name[attempt[1].title].append(attempt)
    outcomes: dict[Test, Attempt] = {}
    for namesakes in by_name.values():
        if len(namesakes) == 1:
            outcomes[namesakes[0][0]] = namesakes[0]
            continue
        cases = _by_case(namesakes)
        kept = [_outcome(own, argument_of) for own in cases]
        outcomes |= {own[0][0]: outcome for own, outcome in zip(cases, kept, strict=True)}
        if len(kept) > 1:
            _tell_apart([case for _, case in kept])
    return [outcomes[test] for test, _ in attempts if test in outcomes]


def _by_case(namesakes: list[Attempt]) -> list[list[Attempt]]:
    cases: list[list[Attempt]] = []
    for attempt in namesakes:
        same = (own for own in cases[:MAX_VARIANTS] if not any(differences(attempt[1], case) for _, case in own[-3:]))
        if own := next(same, None):
            own.append(attempt)
        else:
            cases.append([attempt])
    return cases


def _outcome(attempts: list[Attempt], argument_of: ArgumentOf) -> Attempt:
    def order(one: Attempt, other: Attempt) -> int:
        return _order(one[0], other[0], argument_of)

    kept, *others = sorted(attempts, key=cmp_to_key(order))
    for attempt in others:
        # What one file lists twice, it lists in order.
        is_later = order(kept, attempt) < 0 or set(kept[0].files) == set(attempt[0].files)
        stands = after_rerun(kept[1], attempt[1]) if is_later else worse(kept[1], attempt[1])
        kept = kept if stands is kept[1] else attempt
    return kept


def _order(one: Test, other: Test, argument_of: ArgumentOf) -> int:
    """Negative if the first ran earlier, and 0 if nothing tells."""
    if one.started and other.started and one.started != other.started:
        return -1 if one.started < other.started else 1
    if one.files and other.files and (by_argument := argument_of(one.files[0]) - argument_of(other.files[0])):
        return by_argument
    return one.turn[1] - other.turn[1] if one.turn and other.turn and one.turn[0] == other.turn[0] else 0


def _tell_apart(cases: list[Case]) -> None:
    """By the first thing in which a case differs from each of the others."""
    variants = []
    for case in cases:
        telling = (next(iter(differences(case, other).values()), "") for other in cases[:MAX_VARIANTS])
        variants.append(" ".join(dict.fromkeys(filter(None, [case.variant, *telling])))[:_VARIANT_LENGTH])
    taken: dict[str, int] = defaultdict(int)
    for case, variant in zip(cases, variants, strict=True):
        taken[variant] += 1
        case.variant = variant if variant and taken[variant] == 1 else f"{variant} #{taken[variant]}".lstrip()
