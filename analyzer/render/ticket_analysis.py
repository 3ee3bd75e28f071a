"""The three parts of a ticket's analysis: cause and owner, evidence, and what to do. Each is Markdown."""

import re
from functools import cache
from itertools import islice

from analyzer.records.base import Line
from analyzer.records.names import CATEGORY_NAMES
from analyzer.records.report import Finding
from analyzer.records.vocabulary import Lang
from analyzer.records.wording import say
from analyzer.render import dump_line, overview
from analyzer.render.markup import code, prose
from analyzer.render.provenance import provenance_rows
from analyzer.render.tickets import Ticket
from analyzer.render.words import Words

_OTHER_FINDINGS = 3
_NAMED = 3
_STEPS = "①②③④⑤⑥⑦⑧⑨⑩"
_FRAME = re.compile(r'File "(?:[^"]*/)?([^"/]+)", line (\d+),? ?(.*)')
_LOG_HEADER = re.compile(r"^[\d :,-]{23} \[[A-Z]+\] \[.*?\]: ")
# A row of a table of timings, or a dictionary of metrics. The summary and the modes say what they mean.
_RAW_METRICS = re.compile(r"\s*\|[^|]*\|[^|]*\||.{0,200}?\{\d+: \{'")
# These speak to whoever runs the analysis and routes its tickets, not to whoever gets one.
_NOT_FOR_THE_OWNER = (
    *("advice.ops_repo", "advice.framework", "advice.framework_call", "advice.get_reason", "unknown.advice"),
    *("missing.exception", "missing.console"),
    "reason.runs_differ",  # and this repeats the summary
)


@cache
def _not_for_the_owner(lang: Lang) -> re.Pattern[str]:
    sentences = (say(key)[lang].split("…") for key in _NOT_FOR_THE_OWNER)  # `…` stands where a value would
    return re.compile("|".join(".{1,200}?".join(map(re.escape, parts)) for parts in sentences))


def _for_the_owner(sentences: list[str], lang: Lang) -> list[str]:
    return [sentence for sentence in sentences if not _not_for_the_owner(lang).fullmatch(sentence)]


def error_records(finding: Finding) -> list[Line]:
    """The lines that the symptom quotes whole, in the log's order."""
    lines = [line for line in finding.evidence if line.role == "root" or re.search(r"\[ERROR\]|Error\b", line.text)]
    return sorted(lines, key=lambda line: (line.file, line.line))


def _other_findings(ticket: Ticket) -> list[Finding]:
    """What else the shown case meets when it is rerun. Each has a ticket of its own."""
    findings = ticket.case.findings
    return [] if len(findings) > _OTHER_FINDINGS + 1 else [other for other in findings if other is not ticket.finding]


def causes(ticket: Ticket, words: Words) -> str:
    lang, finding = words.lang, ticket.finding
    wording = finding.worded(lang)
    summary = wording.summary
    if more_codes := [other for other in finding.codes if other != ticket.code]:
        summary = summary.rstrip(".。") + words("ticket.with_codes", codes="/".join(more_codes))
    sentences = [_blame(ticket, words), summary, *_for_the_owner([*wording.reasoning, *overview.gaps(wording)], lang)]
    sentences += [finding.label.note] if finding.label and finding.label.note else []
    # The modes are already in the reasoning and the evidence.
    separators = (item for item in ticket.group.separators if item.feature != "mode")
    sentences += [item.text[lang] for item in separators if item.operator == ticket.case.operator]
    for other in _other_findings(ticket):
        named = {"summary": other.worded(lang).summary.rstrip(".。"), "owner": CATEGORY_NAMES[other.category][lang]}
        key = "ticket.other_in_modes" if other.modes else "ticket.other_finding"
        sentences.append(words(key, modes="/".join(other.modes).upper(), **named))
    if flaky := sum(case.flaky for case in ticket.cases):
        sentences.append(words("ticket.flaky", n=flaky))
    if ticket.victims:
        sentences.append(words("ticket.victims", names=words.some(ticket.victims, _NAMED)))
    return words["space"].join(map(prose, dict.fromkeys(_closed(sentence, words) for sentence in sentences)))


def _blame(ticket: Ticket, words: Words) -> str:
    finding, operators = ticket.finding, ticket.operators
    blame = {True: "operator", False: "cleared", None: "open"}[finding.operator_at_fault]
    if finding.category == "unknown":
        blame = "unknown"
    elif not operators:
        blame = "plain" if finding.operator_at_fault is not None else "plain_open"
    elif finding.category == "operator" and finding.operator_at_fault is None:
        blame = "suspected"
    return words(
        f"ticket.blame.{blame}",
        owner=CATEGORY_NAMES[finding.category][words.lang],
        cause=overview.rated_cause(finding, words),
        operator=operators[0] if len(operators) == 1 else words["ticket.operators_under_test"],
    )


def _closed(sentence: str, words: Words) -> str:
    return sentence if sentence.endswith((".", "。", "?", "？", "!", "！")) else sentence + words["stop"]


def evidence(ticket: Ticket, words: Words) -> list[str]:
    """The root, and what the symptom does not already quote."""
    finding, colon = ticket.finding, words["colon"]
    in_symptom = error_records(finding)
    context = (line for line in overview.quoted_lines(finding) if line not in in_symptom)
    quoted: dict[str, Line] = {overview.brief(_root_gist(finding)): finding.root}
    quoted |= {_gist(line): line for line in context if not _RAW_METRICS.match(line.text)}
    quoted |= {overview.brief(_root_gist(other)): other.root for other in _other_findings(ticket)}
    lines = [f"{code(text)} ({prose(overview.place(line))})" for text, line in quoted.items()]
    verdicts = {"passed": "PASS", "failed": "FAIL", "unknown": words["unknown"]}
    if modes := [f"{mode.upper()} {verdicts[status]}" for mode, status in ticket.case.modes.items()]:
        lines.append(words["modes"] + colon + words["comma"].join(modes))
    if finding.dump:
        lines.append(dump_line.caption(finding.dump, words.lang) + " " + code(dump_line.blocks(finding.dump)))
    for row in provenance_rows(finding, ticket.group, words.lang):
        lines.append(row.label + colon + (code if row.is_code else prose)(row.text))
    return lines


def _root_gist(finding: Finding) -> str:
    return finding.message if finding.message and finding.message in finding.root.text else _gist(finding.root)


def _gist(line: Line) -> str:
    frame = _FRAME.search(line.text)
    return (frame.expand(r"\1:\2 \3") if frame else _LOG_HEADER.sub("", line.text)).strip("| \t")


def advice(ticket: Ticket, words: Words) -> str:
    steps = _for_the_owner(ticket.finding.worded(words.lang).advice, words.lang) or [words["ticket.start_here"]]
    distinct = islice(dict.fromkeys(overview.brief(step).rstrip(".。") for step in steps), len(_STEPS))
    numbered = (_STEPS[at] + words["space"] + prose(step) for at, step in enumerate(distinct))
    return words["semicolon"].join(numbered) + words["stop"]
