"""How our own reports are told from logs, so that one left in the analysed folder is not diagnosed next time."""

import re

from analyzer.records.vocabulary import Lang

MARK = "generated-by-cann-triage"
FOLDER_MARK = ".cann-triage-output"  # a folder that holds this file holds nothing but our output
TEXT_TITLE: dict[Lang, str] = {"en": "cann-triage report", "zh": "cann-triage 报告"}
TICKET_MARK: dict[Lang, str] = {"en": "Analysed by: cann-triage", "zh": "分析工具:cann-triage"}

# Each rule is tied to the start of the file: a console log that merely quotes a report is still a log.
_OPENINGS = (
    rf"(?:[<#].*\n){{0,8}}(?:<|#).*{MARK}",
    rf'\{{\s*"[$\w]+":\s*"{MARK}"',
    r'\s*\{\s*"schema_version":\s*\d+,\s*"(?:lang|drift|contracts)"',
    r'\[(?:\]\s*\Z|\s*\{\s*"fingerprint":.*\s*"title":.*\s*"file":)',  # a ticket folder's index
    r".*\boperator_at_fault\b.*\bfingerprint\b.*\bnext_step\b",
    rf"testcase_name,.*,{MARK}",
    *TEXT_TITLE.values(),
    *(rf"(?:确定性问题描述|Problem):.*\n(?:.*\n){{0,12}}{mark}" for mark in TICKET_MARK.values()),
)
_OWN = re.compile("(?:\ufeff)?(?:{})".format("|".join(_OPENINGS)).encode())


def is_own_output(head: bytes) -> bool:
    """Whether a file that starts with these bytes (4 KB suffice) is one of our reports."""
    return _OWN.match(head) is not None


def is_ticket(head: bytes) -> bool:
    return head.startswith("确定性问题描述".encode())
