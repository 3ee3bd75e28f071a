"""Has all the cases of a run judged, on several cores if many failed, and then traces the cascades among them."""

from analyzer.cases.record import CaseRecord
from analyzer.diagnosis.cascades import Cascades
from analyzer.diagnosis.judge import Judge, Judgement
from analyzer.records.report import Case, Finding
from analyzer.records.vocabulary import Lang
from analyzer.records.workers import shared_out

WORTH_SHARING = 300  # troubled cases; each worker compiles the signatures anew
BATCH = 50


def judge_all(records: list[CaseRecord], judge: Judge, lang: Lang) -> list[Case]:
    """The records lose their events."""
    judgements = _judgements(records, judge)
    cascades, cases = Cascades(lang), []
    for record in records:
        case, bearings, device_worked = judgements[record]
        if not case:
            continue
        if device_worked:
            cascades.device_worked(record)
        if bearings:
            traced = [cascades.traced(record, *each) for each in zip(case.findings, bearings, strict=True)]
            case.findings = _one_for_each_problem(traced)
        cases.append(case)
    return cases


def _judgements(records: list[CaseRecord], judge: Judge) -> dict[CaseRecord, Judgement]:
    # A flawless case has no use for a plog line, so its dossier can wait.
    dossiers = {record: judge.dossier(record) for record in records if not record.is_flawless}

    def judged(batch: list[CaseRecord]) -> list[Judgement]:
        judgements = []
        for record in batch:
            judgements.append(judge.judgement(dossiers.pop(record) if record in dossiers else judge.dossier(record)))
            record.events, record.context = [], {}  # their memory serves for the report
        return judgements

    troubled, batches = list(dossiers), [records]
    if len(troubled) >= WORTH_SHARING:
        # The flawless ones come first and so stay here: they take longer to send than to judge.
        batches = [[record for record in records if record not in dossiers]]
        batches += [troubled[start : start + BATCH] for start in range(0, len(troubled), BATCH)]
    return {
        record: judgement
        for batch, results in shared_out(judged, batches)
        for record, judgement in zip(batch, results, strict=True)
    }


def _one_for_each_problem(findings: list[Finding]) -> list[Finding]:
    firsts: dict[str, Finding] = {}
    for finding in findings:
        first = firsts.setdefault(finding.fingerprint, finding)
        first.modes += [mode for mode in finding.modes if mode not in first.modes]
    return list(firsts.values())
