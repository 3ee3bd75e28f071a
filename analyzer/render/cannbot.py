"""The CANNBot ticket: its fields, the symptom, and the three-part analysis."""

import re

from analyzer import __version__
from analyzer.records.base import Line
from analyzer.records.own_output import MARK, TICKET_MARK
from analyzer.records.report import Case, Finding, Report
from analyzer.records.vocabulary import CATEGORY_NAMES, Lang
from analyzer.render import overview
from analyzer.render.inert import clip
from analyzer.render.markup import code, fenced, prose, verbatim
from analyzer.render.reproduce import Reproducer, fill
from analyzer.render.tickets import Ticket, plan_tickets
from analyzer.render.words import Words

SEPARATOR = "\n\n" + "-" * 80 + "\n\n"
_NAMED_CASES = 10
_FRAME = re.compile(r'File "(?:[^"]*/)?([^"/]+)", line (\d+),? ?(.*)')
_TTK_HEADER = re.compile(r"^[\d :,-]{23} \[[A-Z]+\] \[.*?\]: ")
_STEPS = "①②③④⑤⑥⑦⑧⑨⑩"

# The header's fields by their Chinese names, which are also the keys of `Run.ticket`.
_FIELDS = {
    "确定性问题描述": "Problem",
    "通路": "Route",
    "golden版本": "Golden version",
    "golden链接": "Golden link",
    "cann版本": "CANN version",
    "ttk版本": "ttk version",
    "用例链接": "Case link",
    "用例名": "Cases",
    "错误码": "Error code",
    "复现命令": "Reproduce",
    "问题现象": "Symptom",
    "CANNBot实际失败分析": "CANNBot analysis",
    "1) 失败根因与类别": "1) Root cause and category",
    "2) 关键日志证据": "2) Key log evidence",
    "3) 定位建议": "3) What to do",
    "开发责任人": "Developer",
    "PL": "PL",
    "迁移来源": "Source",
    "附件下载链接": "Attachments",
}


class TicketWriter:
    def __init__(self, report: Report, lang: Lang) -> None:
        self._report, self._lang, self._words = report, lang, Words(lang)
        self._reproducer = Reproducer(report.run)
        self._versions = {name.lower(): version for name, version in report.run.versions.items()}

    def text(self, ticket: Ticket) -> str:
        case = ticket.case
        findings = [ticket.finding, *(finding for finding in case.findings if finding is not ticket.finding)]
        people = self._report.owners.of(case.operator, ticket.finding)
        field = self._field

        def given(name: str, otherwise: str | None = None) -> str:
            value = fill(self._report.run.ticket.get(name, ""), case) or otherwise or ""
            return field(name, _link(value))

        return "\n".join(
            [
                field("确定性问题描述", prose(clip(self._title(ticket), 300))),
                f"{TICKET_MARK[self._lang]} {__version__}",
                field("通路", prose(ticket.path)),
                given("golden版本"),
                given("golden链接"),
                given("cann版本", self._versions.get("cann")),
                given("ttk版本", self._versions.get("ttk")),
                given("用例链接"),
                field("用例名", prose(",".join(case.name for case in ticket.cases[:_NAMED_CASES]))),
                field("错误码", prose(ticket.code)),
                field("复现命令", verbatim(self._reproducer.command(case, ticket.table) or "")),
                field("问题现象"),
                self._symptom(case, findings),
                field("CANNBot实际失败分析"),
                field("1) 失败根因与类别", self._causes(ticket, findings)),
                field("2) 关键日志证据"),
                *(f"   - {line}" for line in self._evidence(case, findings)),
                field("3) 定位建议", self._advice(findings)),
                "",
                given("开发责任人", people.developer),
                given("PL", people.pl),
                given("迁移来源"),
                given("附件下载链接"),
            ]
        )

    def _field(self, name: str, value: str = "") -> str:
        return f"{name}:{value}" if self._lang == "zh" else f"{_FIELDS[name]}: {value}".rstrip()

    def _title(self, ticket: Ticket) -> str:
        words, finding = self._words, ticket.finding
        wrong_values = finding.cause in ("precision_mismatch", "nondeterminism")
        kind = words["precision_problem" if wrong_values else "functional_problem"]
        kind += "-" + (ticket.code or overview.cause_name(finding.cause, words))
        if ticket.case.operator:
            return words("operator_title", kind=kind, subject=ticket.subject)
        return words("log_title", kind=kind, subject=ticket.subject or ticket.case.name)

    def _symptom(self, case: Case, findings: list[Finding]) -> str:
        """The error records, as ttk or the program printed them."""
        shown = [
            line
            for finding in findings
            for line in finding.evidence
            if line.role == "root" or re.search(r"\[ERROR\]|Error\b", line.text)
        ]
        ordered = sorted(shown, key=lambda line: (line.file, line.line))
        texts = list(dict.fromkeys(line.text.strip() for line in ordered))
        return self._words("case_heading", name=prose(case.name)) + "\n" + fenced(texts)

    def _causes(self, ticket: Ticket, findings: list[Finding]) -> str:
        words, lang, group = self._words, self._lang, ticket.group
        wording, summary = ticket.finding.worded(lang), ticket.finding.worded(lang).summary
        if ticket.finding.codes:
            summary = summary.rstrip(".。") + words("with_codes", codes="/".join(ticket.finding.codes))
        sentences = [self._blame(ticket.finding, ticket.case), summary, *wording.reasoning, *overview.gaps(wording)]
        # The modes are already in the reasoning and the evidence.
        separators = (item for item in group.separators if item.feature != "mode")
        sentences += [item.text[lang] for item in separators if item.operator == ticket.case.operator]
        for other in findings[1:]:
            modes = "/".join(other.modes).upper()
            opening = words("other_in_modes", modes=modes) if modes else words["other_finding"]
            wording = other.worded(lang)
            owner = words("side_owner", owner=CATEGORY_NAMES[other.category][lang])
            sentences += [opening + wording.summary.rstrip(".。") + owner, *overview.gaps(wording)]
        if len(ticket.cases) > 1:
            sentences.append(words("same_problem", n=len(ticket.cases), name=ticket.case.name))
        if ticket.victims:
            sentences.append(words("victims", names=words.some(ticket.victims, 3)))
        text = words["space"].join(prose(self._closed(sentence)) for sentence in dict.fromkeys(sentences))
        return text + (f" {words['known']}{words['colon']}{_link(group.known_issue)}" if group.known_issue else "")

    def _blame(self, finding: Finding, case: Case) -> str:
        words = self._words
        owner, cause = CATEGORY_NAMES[finding.category][self._lang], overview.cause_name(finding.cause, words)
        blame = {True: "blame_operator", False: "blame_cleared", None: "blame_open"}[finding.operator_at_fault]
        if finding.category == "unknown":
            blame = "blame_unknown"
        elif finding.category == "operator" and case.operator and not finding.operator_at_fault:
            blame = "blame_suspected"
        elif not case.operator:
            blame = "blame_plain" if finding.operator_at_fault is not None else "blame_plain_open"
        certainty = overview.certainty(finding, words)
        return words(blame, owner=owner, cause=cause, operator=case.operator, certainty=certainty)

    def _closed(self, sentence: str) -> str:
        return sentence if sentence.endswith((".", "。", "?", "？", "!", "！")) else sentence + self._words["stop"]

    def _evidence(self, case: Case, findings: list[Finding]) -> list[str]:
        words = self._words
        quoted = {_gist(line, finding): line for finding in findings for line in overview.quoted_lines(finding)}
        lines = [f"{code(text)} ({prose(overview.place(line))})" for text, line in quoted.items()]
        verdicts = {"passed": "PASS", "failed": "FAIL", "unknown": words["unknown"]}
        if modes := [f"{mode.upper()} {verdicts[status]}" for mode, status in case.modes.items()]:
            lines.append(words["modes"] + words["colon"] + words["comma"].join(modes))
        inputs = {"input_dtype": case.dtypes, "input_shape": case.shapes}
        if known := [f"{words[key]} {code(value)}" for key, value in inputs.items() if value]:
            lines.append(words["comma"].join(known))
        return lines

    def _advice(self, findings: list[Finding]) -> str:
        each = max(2, len(_STEPS) // len(findings))
        advice = dict.fromkeys(
            overview.brief(item) for finding in findings for item in finding.worded(self._lang).advice[:each]
        )
        steps = [
            mark + self._words["space"] + prose(item.rstrip(".。")) for mark, item in zip(_STEPS, advice, strict=False)
        ]
        return self._words["semicolon"].join(steps) + (self._words["stop"] if steps else "")


def _gist(line: Line, finding: Finding) -> str:
    """The part of a line that matters. The symptom has the error records whole."""
    if line is finding.root and finding.message and finding.message in line.text:
        return finding.message
    if frame := _FRAME.search(line.text):
        return frame.expand(r"\1:\2 \3").strip()
    text = _TTK_HEADER.sub("", line.text).strip()
    return re.sub(" {2,}", " ", text).strip("| ") if text.startswith("| ") else text


def _link(value: str) -> str:
    """A plain URL stays as it is, so that it can be followed."""
    return value if re.fullmatch(r"https?://[\w./%:?=&#+,~-]+", value) else prose(value)


def render(report: Report, lang: Lang) -> str:
    words, writer = Words(lang), TicketWriter(report, lang)
    parts = [writer.text(ticket) for ticket in plan_tickets(report)]
    if not parts:
        parts.append(f"<!-- {MARK} -->\n{words['no_tickets']} {overview.totals(report, words)}")
    if report.unread:
        files = (f"- {code(item)}" for item in overview.unread_files(report))
        parts.append("\n".join([words("n_unread", n=len(report.unread)), *files]))
    return SEPARATOR.join(parts)
