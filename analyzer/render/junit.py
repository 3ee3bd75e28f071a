"""JUnit XML for Jenkins and GitLab: a test case for each ttk case, with the diagnosis as its failure."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from analyzer.records.own_output import MARK
from analyzer.records.report import Case, Report
from analyzer.records.vocabulary import Lang
from analyzer.render import overview
from analyzer.render.inert import plain
from analyzer.render.reproduce import Reproducer
from analyzer.render.text import describe_case
from analyzer.render.words import Words, dotted


def _add_failure(test: Element, case: Case, command: str | None, groups: dict[str, str], words: Words) -> None:
    message = " | ".join(
        dotted([finding.worded(words.lang).summary, overview.verdict(finding, words), groups.get(finding.fingerprint)])
        for finding in case.findings
    )
    kind = case.findings[0].cause if case.findings else "unknown"
    # Jenkins and GitLab attach the file that `[[ATTACHMENT|path]]` names.
    failure = SubElement(test, "failure", message=plain(message), type=kind)
    failure.text = describe_case(case, command, words).replace("[[ATTACHMENT|", "[ [ATTACHMENT|")


def _counts(element: Element) -> dict[str, str]:
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    return {name: str(sum(1 for _ in element.iter(tag))) for name, tag in tags.items()}


def render(report: Report, lang: Lang) -> str:
    words, reproducer = Words(lang), Reproducer(report.run)
    known = {
        group.fingerprint: words["known"] + words["colon"] + group.known_issue
        for group in report.groups
        if group.known_issue
    }
    root = Element("testsuites", name="cann-triage")
    suite = SubElement(root, "testsuite", name="cann-triage")
    for case in report.cases:
        # Jenkins reads the last dot of a class name as the end of its package.
        subject = (case.operator or case.api or "cases").replace(".", "_")
        test = SubElement(suite, "testcase", classname=plain(f"{case.route or 'log'}.{subject}"), name=plain(case.name))
        if case.status == "failed":
            _add_failure(test, case, reproducer.command(case), known, words)
        elif case.status in ("skipped", "unverified"):  # a pass that proved nothing must not show green
            SubElement(test, "skipped").text = plain(dotted([words[case.status], *case.notes.get(lang, [])]))
    for item in report.unread:
        test = SubElement(suite, "testcase", classname="cann-triage.unread", name=plain(item.file))
        SubElement(test, "error", message=plain(item.reason), type="unread")
    counts = _counts(suite)
    suite.attrib |= counts
    root.attrib |= {name: count for name, count in counts.items() if name != "skipped"}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- {MARK} -->\n{tostring(root, encoding="unicode")}'
