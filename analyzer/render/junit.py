"""JUnit XML for Jenkins and GitLab: a test case for each case, with the diagnosis as its failure."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from analyzer.records.own_output import MARK
from analyzer.records.report import Case, Finding, Group, Report
from analyzer.records.vocabulary import Lang, Status
from analyzer.render import overview
from analyzer.render.details import describe_case
from analyzer.render.inert import clip, plain
from analyzer.render.words import Words, dotted

_MESSAGE_LIMIT = 2_000
_NOT_GREEN: tuple[Status, ...] = ("skipped", "unverified")  # a pass that proved nothing must not show green


def _add_failure(test: Element, case: Case, command: str | None, groups: dict[str, Group], words: Words) -> None:
    def headline(finding: Finding) -> str:
        link = finding.fingerprint in groups and groups[finding.fingerprint].known_issue
        known = words["known"] + words["colon"] + link if link else None
        return dotted([finding.worded(words.lang).summary, overview.verdict(finding, words), known])

    message = clip(" | ".join(map(headline, case.findings)), _MESSAGE_LIMIT)
    kind = case.findings[0].cause if case.findings else "unknown"
    # Jenkins and GitLab attach the file that `[[ATTACHMENT|path]]` names.
    text = describe_case(case, command, words, groups=groups).replace("[[ATTACHMENT|", "[ [ATTACHMENT|")
    if case.status == "failed":
        SubElement(test, "failure", message=plain(message), type=kind).text = text
    else:  # it passed when run again
        SubElement(test, "system-out").text = text


def _test_id(case: Case) -> tuple[str, str]:
    """A test keeps the id that its harness gives it, so that a CI server's history of it goes on."""
    if case.test_name:
        return case.classname or "", case.test_name + case.title.removeprefix(case.name)
    # Jenkins reads the last dot of a class name as the end of its package.
    subject = (case.operator or case.api or "cases").replace(".", "_")
    return f"{case.route or 'log'}.{subject}", case.title


def _counts(element: Element, unnamed: dict[Status, int]) -> dict[str, str]:
    """Tests that a log only totals have no element, and are counted all the same."""
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    skipped = sum(unnamed.get(status, 0) for status in _NOT_GREEN)
    more = {"tests": sum(unnamed.values()), "failures": unnamed.get("failed", 0), "errors": 0, "skipped": skipped}
    return {name: str(sum(1 for _ in element.iter(tag)) + more[name]) for name, tag in tags.items()}


def render(report: Report, lang: Lang) -> str:
    words = Words(lang)
    groups = {group.fingerprint: group for group in report.groups}
    root = Element("testsuites", name="cann-triage")
    suite = SubElement(root, "testsuite", name="cann-triage")
    if report.run.exit_status is not None:
        SubElement(SubElement(suite, "properties"), "property", name="exit_status", value=str(report.run.exit_status))
    for case in report.cases:
        classname, name = map(plain, _test_id(case))
        test = SubElement(suite, "testcase", classname=classname, name=name)
        if case.status == "failed" or (case.flaky and case.status == "passed"):
            _add_failure(test, case, case.reproduce, groups, words)
        elif case.status in _NOT_GREEN:
            SubElement(test, "skipped").text = plain(dotted([words[case.status], *case.notes.get(lang, [])]))
    for item in report.unread:
        test = SubElement(suite, "testcase", classname="cann-triage.unread", name=plain(item.file))
        SubElement(test, "error", message=plain(item.reason), type="unread")
    counts = _counts(suite, report.run.unnamed)
    suite.attrib |= counts
    root.attrib |= {name: count for name, count in counts.items() if name != "skipped"}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- {MARK} -->\n{tostring(root, encoding="unicode")}'
