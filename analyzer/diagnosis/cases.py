"""Turns tests into the report's cases: each by itself, and then the cascades."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from msgspec import Struct

from analyzer.diagnosis.bare import bare_case
from analyzer.diagnosis.cascades import Cascades, DeviceState, device_state
from analyzer.diagnosis.causes import diagnose_test
from analyzer.diagnosis.circumstances import Circumstances
from analyzer.diagnosis.findings import FindingWriter
from analyzer.diagnosis.modes import settled_modes
from analyzer.diagnosis.negative import accepted, was_accepted, was_rejected
from analyzer.knowledge.operators import operator_name
from analyzer.ranking.diagnosis import Diagnosis
from analyzer.ranking.ranker import Ranker
from analyzer.records.entries import MAX_TEXT
from analyzer.records.report import Case, Finding
from analyzer.records.tests import Test
from analyzer.records.vocabulary import Lang, Status
from analyzer.records.wording import LANGS, Text, say
from analyzer.signatures.ids import PLUGIN_NOT_LOADED

BATCH = 100  # tests

# No case for a log that shows no failure but was not read to its end. A state for each finding.
Diagnosed = tuple[Case | None, list[DeviceState]]


class CaseWriter(Struct):
    ranker: Ranker
    findings: FindingWriter
    negative_cases: Sequence[str] = ()

    def diagnosed(self, tests: list[Test]) -> list[Diagnosed]:
        """One stage for all, then the next: its code and tables then stay in the processor's cache."""
        ranked = [diagnose_test(test, self.ranker) if test.failures or test.fallback else ([], []) for test in tests]
        return [self._written(test, *each) for test, each in zip(tests, ranked, strict=True)]

    def _written(self, test: Test, diagnoses: list[Diagnosis], notes: list[Text]) -> Diagnosed:
        if not diagnoses and not (test.was_read_whole and (test.status or test.is_listed_if_clean)):
            return None, []
        status: Status = "failed" if diagnoses else test.status or "passed"
        notes = test.notes + notes if test.status in (status, None) else notes
        modes = settled_modes(test, diagnoses)
        if test.expects_rejection or (test.layer and any(fnmatchcase(test.name, each) for each in self.negative_cases)):
            if rejection := was_rejected(test, diagnoses):
                status, diagnoses = "expected_failure", []
                notes = [say("note.rejected_as_expected", message=rejection.root.message[:200])]
            elif test.status_line and was_accepted(test, diagnoses):
                status, diagnoses = "failed", [accepted(test.status_line)]
        golden_replaced = any(diagnosis.is_from(PLUGIN_NOT_LOADED) for diagnosis in diagnoses)
        circumstances = [Circumstances(test, diagnosis, modes, golden_replaced) for diagnosis in diagnoses]
        case = bare_case(
            test,
            api=test.api,
            operator=test.operator or (operator_name(test.api) if test.api else None),
            status=status,
            reproduce=test.reproduce if status == "failed" else None,
            soc=test.soc,
            modes=modes,
            findings=list(map(self.findings.write, circumstances)),
            route=test.route,
            ttk_status=test.status_text and test.status_text.partition("\n")[0][:200],
            notes={lang: [note[lang] for note in notes] for lang in LANGS} if notes else {},
            dtypes=test.dtypes and test.dtypes[:MAX_TEXT],
            shapes=test.shapes and test.shapes[:MAX_TEXT],
            device=test.device,
            started=test.started,
            inputs=test.inputs if diagnoses else {},
            traits=test.traits,
            unfinished=bool(diagnoses) and test.lacks_verdict(),
        )
        return case, list(map(device_state, circumstances))


def diagnose_all(tests: list[Test], writer: CaseWriter, lang: Lang) -> list[tuple[Test, Case]]:
    cascades, cases = Cascades(lang), dict[Test, Case]()
    telling = [test for test in tests if not (test.status and test.was_read_whole) or test.has_more_than_a_verdict()]
    for batch in (telling[start : start + BATCH] for start in range(0, len(telling), BATCH)):
        for test, (case, states) in zip(batch, writer.diagnosed(batch), strict=True):
            if not case:
                continue
            if test.used_device:
                cascades.device_worked(test)
            if states:
                traced = [cascades.traced(test, *each) for each in zip(case.findings, states, strict=True)]
                case.findings = _one_for_each_problem(traced)
            cases[test] = case
            test.failures, test.fallback, test.mode_lines = [], None, {}  # the next cases need the memory
    left_out = set(telling) - cases.keys()
    return [(test, cases.get(test) or bare_case(test)) for test in tests if test not in left_out]


def _one_for_each_problem(findings: list[Finding]) -> list[Finding]:
    firsts: dict[str, Finding] = {}
    for finding in findings:
        first = firsts.setdefault(finding.fingerprint, finding)
        first.modes += [mode for mode in finding.modes if mode not in first.modes]
    return list(firsts.values())
