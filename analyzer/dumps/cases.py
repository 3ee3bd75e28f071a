"""Examines the dumps of each test that gave wrong values."""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from analyzer.dumps.choosing import Chosen, beside, choose
from analyzer.dumps.fetching import Dumps
from analyzer.dumps.patterns import find_pattern
from analyzer.dumps.pictures import map_of, plot_of, strip_of
from analyzer.dumps.tensors import UnusableError
from analyzer.dumps.witnesses import golden_is_not_finite, modes_compared, side_of
from analyzer.records.dumps import DumpAnalysis, Examination
from analyzer.records.tests import Comparison, Test
from analyzer.records.vocabulary import Mode
from analyzer.records.wording import say
from analyzer.records.workers import parallel_map
from analyzer.sources.walking import File

PICTURED = 30  # tests that all get pictures; after them, the first of each problem does
WORTH_SHARING = 50  # tests


def examine_dumps(tests: list[Test], files: list[File]) -> None:
    """Gives each comparison that has dumps its examination."""
    names = {
        file.name for test in tests for _, each in test.comparisons() for file in each.dumps if file.format != "pt"
    }
    with TemporaryDirectory(prefix="cann-triage-") as scratch:
        dumps = Dumps(files, names, Path(scratch))
        share = parallel_map if len(tests) >= WORTH_SHARING else map
        examined = list(share(lambda test: _examine_test(test, dumps), tests))
    pictured = set()
    for number, (test, examinations) in enumerate(zip(tests, examined, strict=True)):
        for (mode, comparison), examination in zip(test.comparisons(), examinations, strict=True):
            comparison.examination = examination
            if examination and examination.analysis:
                problem = (test.api, mode, bool(examination.against_golden))
                if number >= PICTURED and problem in pictured:
                    examination.analysis.map = examination.analysis.plot = None
                pictured.add(problem)


def _examine_test(test: Test, dumps: Dumps) -> list[Examination | None]:
    examinations: list[Examination | None] = []
    usable: dict[Mode, tuple[Chosen, Examination]] = {}
    with ExitStack() as stack, np.errstate(all="ignore"):
        for mode, comparison in test.comparisons():
            try:
                chosen = choose(comparison, dumps, stack) if comparison.dumps else None
                examination = _examine(chosen, mode, comparison, dumps) if chosen else None
            except UnusableError as error:
                chosen, examination = None, Examination(missing=[error.reason])
            examinations.append(examination)
            if mode and chosen and examination:
                usable[mode] = chosen, examination
        for mode, (own, examination) in usable.items():
            # One file may serve several modes, where its name gives none.
            others = {
                other: each.sample
                for other, (each, _) in usable.items()
                if each is own or (each.index == own.index and each.sample.output.name != own.sample.output.name)
            }
            examination.reasoning += modes_compared(mode, others)
    return examinations


def _examine(chosen: Chosen, mode: Mode | None, comparison: Comparison, dumps: Dumps) -> Examination:
    sample, scan = chosen.sample, chosen.sample.scan
    with ExitStack() as stack:
        inputs = beside(chosen, "input", comparison, dumps, stack)
        sides = {side_of(each, sample) for each in beside(chosen, "third_party", comparison, dumps, stack).values()}
        pattern = find_pattern(sample, inputs)
        is_not_finite = golden_is_not_finite(sample, inputs)
    analysis = DumpAnalysis(
        output_file=sample.output.name,
        golden_file=sample.golden.name,
        mode=mode,
        dtype=sample.output.dtype,
        shape=list(sample.shape),
        elements=sample.size,
        wrong=scan.wrong.count,
        first=int(scan.wrong.earliest[0]),
        last=scan.wrong.last,
        strip=strip_of(scan),
        map=map_of(sample, pattern.period),
        plot=plot_of(sample),
    )
    has_several = any(file.role == "output" and file.index for file in comparison.dumps)
    summary = (
        say("dump.common.of_output", index=chosen.index, summary=pattern.summary) if has_several else pattern.summary
    )
    examination = Examination(analysis, pattern.name, summary, pattern.details, [], [pattern.advice])
    if "golden" in sides:
        examination.reasoning.append(say("dump.third_party.golden"))
    elif "output" in sides or is_not_finite:
        doubt = "third_party" if "output" in sides else "not_finite"
        examination.against_golden, examination.advice = say(f"dump.{doubt}.doubt"), [say(f"dump.{doubt}.advice")]
        examination.summary = say("dump.common.golden_first", summary=summary)
    elif sides:
        examination.reasoning.append(say("dump.third_party.neither"))
    return examination
