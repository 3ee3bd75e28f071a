"""What every format says about a run and its groups, worded once. The strings are raw: each format escapes them."""

import re
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter

from msgspec import Struct

from analyzer.records.base import Line
from analyzer.records.names import CATEGORY_NAMES, CAUSE_NAMES
from analyzer.records.report import Case, Finding, Group, Report, Wording
from analyzer.records.vocabulary import Category, Cause, Status
from analyzer.render.people import developers, people_for
from analyzer.render.words import Words, dotted

STATUS_ORDER: tuple[Status, ...] = ("failed", "unverified", "expected_failure", "skipped", "passed")
_LEAST_RANKED = 0.05
Row = tuple[str, str]  # the key of a label in `Words`, and its text


class Problem(Struct):
    """A group, with the case and finding that stand for it."""

    number: int
    group: Group
    case: Case
    finding: Finding
    wording: Wording
    victims: int
    assignees: list[str]
    words: Words
    is_flaky: bool = False  # all its cases passed when they were run again

    @property
    def assignee(self) -> str:
        return self.words.some(self.assignees, 5)

    @property
    def cause(self) -> str:
        return cause_name(self.group.cause, self.words)

    @property
    def owner(self) -> str:
        """With a question mark where the logs do not prove it."""
        is_unproven = self.finding.operator_at_fault is None and self.group.category != "unknown"
        return CATEGORY_NAMES[self.group.category][self.words.lang] + "?" * is_unproven

    @property
    def blame(self) -> str:
        return blame(self.finding, self.words)

    @property
    def certainty(self) -> str:
        return certainty(self.finding, self.words)

    @property
    def root(self) -> str:
        return root_message(self.finding)

    @property
    def size(self) -> str:
        return self.words("n_cases", n=len(self.group.cases))

    @property
    def state(self) -> str:
        group, words = self.group, self.words
        since = group.state == "ongoing" and group.first_seen and words("since", time=group.first_seen[:10])
        flaky = words["show.passed_on_rerun"] if self.is_flaky else None
        return dotted([group.state and words[group.state], since or None, group.known_issue and words["known"], flaky])

    @property
    def steps(self) -> list[str]:
        return [brief(step) for step in self.wording.advice]

    def scope(self, names: int) -> str:
        """Which cases, operators and modes the problem touches."""
        group, words = self.group, self.words
        victims = words("n_victims", n=self.victims) if self.victims else None
        return dotted([words.some(group.cases, names), victims, words.some(group.operators, 5), "/".join(group.modes)])

    def remarks(self) -> Iterator[Row]:
        group, words = self.group, self.words
        named = len(group.operators) > 1
        if patterns := [
            (f"{s.operator}{words['colon']}" if named else "") + s.text[words.lang] for s in group.separators
        ]:
            yield "pattern", dotted(patterns[:3])
        if group.last_passed and not (group.window and group.window.first_failed):  # a window says so itself
            yield "last_passed", group.last_passed
        if self.group.known_issue:
            yield "known", self.group.known_issue
        if self.assignee:
            yield "assignee", self.assignee


def problems(report: Report, words: Words) -> list[Problem]:
    examples = report.examples()
    with_findings = [case for case in report.cases if case.findings]
    victims = Counter(finding.fingerprint for case in with_findings for finding in case.findings if finding.caused_by)
    unsettled = (case for case in with_findings if case.status == "failed" or not case.flaky)
    failing = {finding.fingerprint for case in unsettled for finding in case.findings}
    found = []
    for number, group in enumerate(report.groups, 1):
        case, finding = examples[group.fingerprint]
        people, wording = assignees(report, group), finding.worded(words.lang)
        hit, is_flaky = victims[group.fingerprint], group.fingerprint not in failing
        found.append(Problem(number, group, case, finding, wording, hit, people, words, is_flaky))
    return found


def assignees(report: Report, group: Group) -> list[str]:
    return developers(people_for(report.owners, group))


def status_counts(report: Report) -> dict[Status, int]:
    """Every count of tests starts here: those that a log only totals are counted with the cases."""
    counts = Counter(map(attrgetter("status"), report.cases)) + Counter(report.run.unnamed)
    return {status: counts[status] for status in STATUS_ORDER if counts[status]}


def case_count(report: Report) -> int:
    return sum(status_counts(report).values())


def totals(report: Report, words: Words) -> str:
    statuses = status_counts(report)
    counts = (words("n_status", n=n, status=words[status]) for status, n in statuses.items())
    return words("n_cases", n=sum(statuses.values())) + words["colon"] + words["comma"].join(counts)


def problem_totals(report: Report, words: Words) -> str:
    states = Counter(group.state for group in report.groups)
    changes = {"n_new": states["new"], "n_ongoing": states["ongoing"], "n_gone": len(report.gone)}
    total = words("n_problems", n=len(report.groups))
    if not any(changes.values()):
        return total
    return total + words["colon"] + words["comma"].join(words(key, n=n) for key, n in changes.items())


def cases_by_owner(report: Report) -> list[tuple[Category, int]]:
    """A case with findings for two owners counts for both."""
    failed = (case for case in report.cases if case.status == "failed")
    return Counter(
        category for case in failed for category in dict.fromkeys(finding.category for finding in case.findings)
    ).most_common()


def owner_totals(report: Report, words: Words) -> str:
    return words["comma"].join(f"{CATEGORY_NAMES[owner][words.lang]} {n:,}" for owner, n in cases_by_owner(report))


def unverified_reasons(report: Report, words: Words) -> list[str]:
    """Why some of ttk's passes prove nothing, the commonest reason first."""
    names: dict[str, list[str]] = {}
    for case in report.cases:
        if case.status == "unverified":
            names.setdefault(" ".join(case.notes.get(words.lang, [])), []).append(case.name)
    ordered = sorted(names.items(), key=lambda item: -len(item[1]))
    return [dotted([words.some(cases, 1), reason]) for reason, cases in ordered]


def unread_files(report: Report) -> list[str]:
    return [f"{item.file}: {item.reason}" for item in report.unread]


def describe_run(report: Report, words: Words) -> str:
    run = report.run
    return dotted([words.some(run.inputs, 3), run.started and run.started[:19], run.soc])


def describe_gone(group: Group, words: Words) -> str:
    cause, owner = cause_name(group.cause, words), CATEGORY_NAMES[group.category][words.lang]
    size = words("n_cases", n=len(group.cases))
    return dotted([cause, owner, size, words.some(group.operators or group.cases, 3), group.fingerprint])


def left_out(rest: list[Problem], words: Words) -> str:
    cases = {name for problem in rest for name in problem.group.cases}
    return words("more_problems", n=len(rest), cases=words("n_cases", n=len(cases)))


def place(line: Line) -> str:
    return f"{line.file}:{line.line}"


def root_message(finding: Finding) -> str:
    """The root line where room is short: without its prefixes, which would push the reason out of sight."""
    return finding.message or finding.root.text.strip()


def gaps(wording: Wording) -> list[str]:
    """The missing evidence that the advice does not already ask for in the same words."""
    return [sentence for sentence in wording.missing if sentence not in wording.advice]


def brief(sentence: str) -> str:
    """Advice with its long lists cut short; the root line has them whole."""
    return re.sub(r"\[((?:\w+, ?){2})(?:\w+, ?){4,}\w*\]", r"[\1…]", sentence)


def cause_name(cause: Cause, words: Words) -> str:
    return CAUSE_NAMES[cause][words.lang]


def blame(finding: Finding, words: Words) -> str:
    if finding.operator_at_fault is None:
        return words["suspected" if finding.category == "operator" else "undecided"]
    return words["at_fault" if finding.operator_at_fault else "cleared"]


def certainty(finding: Finding, words: Words) -> str:
    if finding.label and finding.label.is_verdict:
        return words("labelled", author=finding.label.author or "?")
    return words("n_confidence", p=f"{finding.confidence:.0%}")


def rated_cause(finding: Finding, words: Words) -> str:
    """The confidence is in the cause and not in the blame, so it stands beside the cause."""
    return words("rated_cause", cause=cause_name(finding.cause, words), certainty=certainty(finding, words))


def verdict(finding: Finding, words: Words) -> str:
    """Cause, owner and the operator's part, on one line."""
    return dotted([rated_cause(finding, words), *owner_and_blame(finding, words)])


def owner_and_blame(finding: Finding, words: Words) -> tuple[str, str]:
    """The blame is empty where it would only repeat the owner."""
    owner = words["owner"].lower() + words["colon"] + CATEGORY_NAMES[finding.category][words.lang]
    return owner, "" if finding.operator_at_fault and finding.category == "operator" else blame(finding, words)


def case_rows(case: Case, words: Words) -> list[Row]:
    rows = [
        ("modes", words["comma"].join(f"{mode} {words[status]}" for mode, status in case.modes.items())),
        ("inputs", dotted([case.dtypes, case.shapes])),
        ("device", dotted([case.soc, case.device])),
        ("ttk_status", case.ttk_status or ""),
        ("note", words["flaky_note"] if case.flaky else ""),
        *(("note", note) for note in case.notes.get(words.lang, [])),
    ]
    return [row for row in rows if row[1]]


def finding_rows(finding: Finding, words: Words) -> list[Row]:
    """All that a finding says, but for its summary and its evidence."""
    lang, wording = words.lang, finding.worded(words.lang)
    ranking = [reading for reading in finding.ranking if reading.probability >= _LEAST_RANKED]
    rows = [
        ("seen_in", "/".join(finding.modes)),
        ("codes", words["list"].join(finding.codes)),
        ("caused_by", finding.caused_by or ""),
        *(("why", sentence) for sentence in wording.reasoning),
        ("note", (finding.label and finding.label.note) or ""),
        *(
            ("ranking", f"{r.probability:.0%} {cause_name(r.cause, words)} · {CATEGORY_NAMES[r.category][lang]}")
            for r in ranking
            if len(ranking) > 1  # one alone repeats the heading
        ),
        *(("missing", sentence) for sentence in gaps(wording)),
        *(("next", sentence) for sentence in wording.advice),
        ("fingerprint", finding.fingerprint),
    ]
    return [row for row in rows if row[1]]


def quoted_lines(finding: Finding) -> list[Line]:
    """The log's evidence, then the lines of the operator's doc and code that bear on it."""
    lines = [*finding.evidence, *(line for drift in finding.drift for line in drift.evidence)]
    unique: dict[tuple[str, int, str], Line] = {}
    for line in lines:
        unique.setdefault((line.file, line.line, line.text), line)
    return list(unique.values())
