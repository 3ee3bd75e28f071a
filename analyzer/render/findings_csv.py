"""One row for each finding, for a spreadsheet."""

import csv
import io
import re

from analyzer.records.report import Report
from analyzer.records.vocabulary import Lang
from analyzer.render.inert import clip, is_formula, plain
from analyzer.render.overview import assignees, gaps, place

COLUMNS = (
    *("case", "operator", "tested_api", "status", "modes", "cause", "category", "operator_at_fault", "confidence"),
    *("api", "codes", "summary", "file", "line", "root", "caused_by", "fingerprint", "state", "known_issue"),
    *("assignee", "reasoning", "next_step", "command", "chip", "flaky", "last_passed", "source", "suspects", "variant"),
)
_SUSPECTS = 3
_CELL_LIMIT = 32_000  # Excel's is 32,767
# Where the list separator is a semicolon, Excel starts a new cell after each one, inside quotes too.
_FORMULA_AFTER_SEMICOLON = re.compile(r";(?=\"*[=+@-])")


def spreadsheet_cell(value: object) -> str:
    text = "" if value is None else clip(plain(str(value)), _CELL_LIMIT)
    if ";" in text:
        text = _FORMULA_AFTER_SEMICOLON.sub("; ", text)
    return "'" + text if is_formula(text) or text.lstrip().startswith("::") else text


def render(report: Report, lang: Lang) -> str:
    groups = {group.fingerprint: group for group in report.groups}
    people = {key: ",".join(assignees(report, group)) for key, group in groups.items()}
    table = io.StringIO()
    writer = csv.DictWriter(table, COLUMNS)
    writer.writeheader()

    def write(**row: object) -> None:
        writer.writerow({column: spreadsheet_cell(value) for column, value in row.items()})

    for case in report.cases:
        command = case.reproduce
        for finding in case.findings:
            wording, group = finding.worded(lang), groups.get(finding.fingerprint)
            write(
                case=case.name,
                operator=case.operator,
                tested_api=case.api,
                status=case.status,
                modes=" ".join(finding.modes),
                cause=finding.cause,
                category=finding.category,
                operator_at_fault={True: "true", False: "false", None: ""}[finding.operator_at_fault],
                confidence=round(finding.confidence, 3),
                api=finding.api,
                codes=" ".join(finding.codes),
                summary=wording.summary,
                file=finding.root.file,
                line=finding.root.line,
                root=finding.root.text,
                caused_by=finding.caused_by,
                fingerprint=finding.fingerprint,
                state=group and group.state,
                known_issue=group and group.known_issue,
                assignee=people.get(finding.fingerprint),
                reasoning=" ".join(wording.reasoning + gaps(wording)),
                next_step=" ".join(wording.advice),
                command=command,
                variant=case.variant,
                chip=case.soc or report.run.soc,
                flaky="true" if case.flaky else "",
                last_passed=group and group.last_passed,
                source=finding.source and place(finding.source),
                suspects=group and " ".join(suspect.commit for suspect in group.suspects[:_SUSPECTS]),
            )
    for item in report.unread:  # or a table without rows would pass for a clean run
        write(status="unread", file=item.file, summary=item.reason)
    return "\ufeff" + table.getvalue()  # without the byte-order mark, Excel does not read UTF-8
