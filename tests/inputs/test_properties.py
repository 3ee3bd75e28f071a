"""Prefixes, interleaving, block boundaries and noise never change a verdict."""

from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from analyzer.sources import blocks, unpacking
from tests.inputs.carriers import CARRIERS, carried
from tests.inputs.texts import CHAINED, CONSOLE, LAYOUTS, LOGS, PLOG, QUIET_PLOG, analyze_bytes, answer, clean

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)
tracebacks = st.sampled_from([*LAYOUTS.values(), CHAINED])
any_log = st.one_of(tracebacks, st.sampled_from([PLOG, CONSOLE]))
harmless = st.sampled_from(
    [
        "",
        "epoch 3 step 120 loss 0.482",
        "INFO 03-02 10:15:01 [loggers.py:122] Avg prompt throughput: 0.0 tokens/s",
        "/site-packages/torch_npu/utils/collect_env.py:59: UserWarning: The owner does not match the current owner.",
        "[WARNING] GE(4242,python3):2026-03-02-10:15:00.100.000 [a.cc:9]4242 Init:Failed to read option, use default",
        " 45%|████▌     | 45/100 [00:05<00:06,  9.1it/s]",
        "加载模型完成",
        QUIET_PLOG.partition("\n")[0],
    ]
)


def _lines(text):
    return text.removesuffix("\n").split("\n")


def _assert_same_with(text, insertions):
    """Inserts (position, line) pairs, and expects the same answer on the same lines."""
    numbered = list(enumerate(_lines(text), 1))
    for position, line in sorted(insertions, key=lambda insertion: -insertion[0]):
        numbered.insert(position, (None, line))
    report = analyze_bytes("".join(f"{line}\n" for _, line in numbered))
    for finding in (finding for case in report.cases for finding in case.findings):
        finding.evidence[0] = finding.root.model_copy(update={"line": numbered[finding.root.line - 1][0] or 0})
    assert answer(report) == clean(text)


@seeded
@given(any_log, st.sets(st.sampled_from(list(CARRIERS))))
def test_prefixes(text, names):
    assert answer(analyze_bytes(carried(text, names))) == clean(text)


@seeded
@given(st.sampled_from([*LOGS.values(), *LAYOUTS.values()]), st.integers(1, 700), st.integers(300, 900), st.booleans())
def test_block_boundaries(text, size, head, crlf):
    expected = clean(text)
    with patch.object(blocks, "BLOCK_SIZE", size), patch.object(unpacking, "HEAD", head):
        assert answer(analyze_bytes(text.replace("\n", "\r\n") if crlf else text)) == expected


@seeded
@given(any_log, st.data())
def test_noise(text, data):
    # ttk writes each record at once, so nothing lands inside one.
    places = [at for at, line in enumerate(_lines(text)) if text != CONSOLE or line.startswith("2026-")]
    _assert_same_with(text, data.draw(st.lists(st.tuples(st.sampled_from(places), harmless), max_size=30)))


@seeded
@given(tracebacks, st.data())
def test_interleaved_with_other_ranks(text, data):
    own = carried(text, ["rank"])
    others = st.builds("[rank{}]: {}".format, st.integers(0, 2), harmless)
    _assert_same_with(own, data.draw(st.lists(st.tuples(st.integers(0, len(_lines(own))), others), max_size=60)))


@seeded
@given(tracebacks, st.randoms(use_true_random=False))
def test_ranks_that_fail_alike_at_once(text, chance):
    queues = {rank: _lines(text) for rank in range(3)}
    turns = [rank for rank, lines in queues.items() for _ in lines]
    chance.shuffle(turns)
    mixed = "".join(f"[rank{rank}]: {queues[rank].pop(0)}\n" for rank in turns)
    assert answer(analyze_bytes(mixed), lines=False) == clean(text, lines=False)


@seeded
@given(st.randoms(use_true_random=False))
def test_workers_in_any_interleaving(chance):
    by_pid, order = {}, []
    for record in f"\n{CONSOLE}".removesuffix("\n").split("\n2026-")[1:]:
        order.append(pid := record.split("[")[2].split()[0])
        by_pid.setdefault(pid, []).append(f"2026-{record}\n")
    opening, order = order[:1], order[1:]
    chance.shuffle(order)
    mixed = "".join(by_pid[pid].pop(0) for pid in opening + order)
    assert answer(analyze_bytes(mixed), lines=False) == clean(CONSOLE, lines=False)
