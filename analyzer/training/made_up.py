"""The failures that are not real: logs written as examples, and lines put together from the signatures' examples."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from analyzer.evaluation.answers import Label
from analyzer.logs.entries import EntryParser
from analyzer.records.entries import MESSAGE_KINDS, Entry, Level
from analyzer.records.paths import MODELS
from analyzer.records.tests import Failure, Step
from analyzer.records.vocabulary import ARGUMENT_CAUSES, CAUSES, KNOWN_CAUSES, SETUP_CAUSES, Cause
from analyzer.signatures.ids import HARNESS
from analyzer.signatures.library import Library
from analyzer.signatures.schema import EXPLAINING_ROLES, Signature
from analyzer.training.examples import Example, read_examples, read_table
from analyzer.training.samples import Source
from analyzer.training.sampling import Sampler

TURNS = 4  # failures for each signature
SETUPS = 12
MESSAGES = 1500
REMARKS = 700
ENDINGS = 400

_ALARM = re.compile(r"(?i)error|exception|E[0-9A-Z]\d{4}")
_RAISED = re.compile(r"\w+Error: ")
_ORDER = ("cascade", "wrapper", "symptom", "cause", "proof")


def made_up_sources(library: Library) -> list[Source]:
    written, composed = Sampler("written", "written", library), Sampler("composed", "composed", library)
    with TemporaryDirectory() as folder:
        for text, label in written_logs():
            Path(folder, "job.log").write_text(text, "utf-8")
            written.add_log(Path(folder, "job.log"), label)
    examples = read_examples()
    for failure, label in composed_failures(library, examples):
        composed.add_failure(failure, label, teaches_words=label.cause == library.signatures[label.file].cause)
    for compose in (composed_setups, composed_messages, composed_remarks, composed_endings):
        for failure, label in compose(library, examples):
            composed.add_failure(failure, label, teaches_words=False)
    return [written.source, composed.source]


def written_logs() -> Iterator[tuple[str, Label]]:
    """`== cause: title` opens a log, and `> ` marks its root."""
    for file in sorted((MODELS / "examples/logs").glob("*.txt")):
        for log in f"\n{file.read_text('utf-8')}".split("\n== ")[1:]:
            heading, *lines = log.rstrip().split("\n")
            causes, _, title = heading.partition(": ")
            cause, *also_ok = causes.split()
            roots = [number for number, line in enumerate(lines, 1) if line.startswith("> ")]
            label = Label.model_validate({"file": title, "cause": cause, "also_ok": also_ok, "root_lines": roots})
            yield "".join(f"{line.removeprefix('> ')}\n" for line in lines), label


def composed_failures(library: Library, examples: list[Example]) -> Iterator[tuple[Failure, Label]]:
    """Each example of a signature, among lines that say less, and perhaps before what follows from it."""
    by_role: dict[str, list[Signature]] = defaultdict(list)
    for signature in library.signatures.values():
        by_role[signature.role].append(signature)

    def lines_for(roles: Sequence[str], *causes: Cause | None) -> list[str]:
        return [each.examples[0] for role in roles for each in by_role[role] if each.cause in causes]

    silent, reasons = lines_for(_ORDER[:2], None), lines_for(["cause"], *CAUSES)
    crashes, refusal_codes = lines_for(["symptom"], "process_crash"), lines_for(["wrapper"], "argument_invalid")
    chatter = [each.message for each in examples if each.label == "wrapper"]
    lost_peers = [each.message for each in examples if each.label == "communication" and _RAISED.match(each.message)]
    for signature in library.signatures.values():
        cause, role = signature.cause, signature.role
        if not cause or role not in _ORDER:
            continue
        weaker = lines_for(_ORDER[: _ORDER.index(role)], cause)
        vaguer = refusal_codes if role in EXPLAINING_ROLES and cause not in SETUP_CAUSES else []
        if role == "cause" and cause in ARGUMENT_CAUSES:
            vaguer = vaguer + lines_for(["symptom"], "tiling_failed", "op_missing")
        is_refusal_code = (role, cause) == ("wrapper", "argument_invalid")
        turns = TURNS * (4 if is_refusal_code or role == "proof" or cause == "process_crash" else 1)
        for turn, example in enumerate(islice(cycle(signature.examples), turns)):
            chance = random.Random(f"{turn} {example}")
            lines = [example, *chance.sample(silent, chance.randrange(3))]
            lines += chance.sample(weaker, min(len(weaker), turn % TURNS))
            lines += [chance.choice(vaguer)] if vaguer and cause != "process_crash" and not turn % TURNS else []
            lines += chance.sample(chatter, chance.choice([0] * 12 + [10, 30])) if role in ("cause", "proof") else []
            chance.shuffle(lines)
            if cause == "process_crash" and turn % 2:
                lines.append(chance.choice(lost_peers))
            elif chance.random() < (0.6 if role == "wrapper" else 0.3):
                lines.append(chance.choice(reasons if role in ("cause", "proof") and turn % 2 else crashes))
            entries = [entry for number, line in enumerate(lines, 1) for entry in _entries(number, line, "error")]
            root = lines.index(example) + 1
            truth = chance.choice(sorted(ARGUMENT_CAUSES)) if is_refusal_code and turn % 2 else cause
            yield _placed(entries, root, signature, chance), Label(file=signature.id, cause=truth, root_lines=[root])


def _placed(entries: list[Entry], root: int, signature: Signature, chance: random.Random) -> Failure:
    """In a plain log or in a mode of a test, whose plog may be what holds the root."""
    if signature.id.startswith(HARNESS):
        return Failure(entries=entries, has_golden=True)
    if chance.random() < 0.5:
        return Failure(entries=entries)
    start = root if root > 1 and chance.random() < 0.5 else len(entries) + 2
    own, plog = [each for each in entries if each.line < start], [each for each in entries if each.line >= start]
    return Failure(step=Step(chance.choice(["eager", None])), entries=own, plog=plog, has_golden=True)


def composed_setups(library: Library, examples: list[Example]) -> Iterator[tuple[Failure, Label]]:
    """A harness says that the golden or the inputs failed. That is the cause, whatever the exception is about."""
    chance = random.Random(0)
    raised = [each.message for each in examples if _RAISED.match(each.message) and each.label in CAUSES]
    for signature in library.signatures.values():
        if signature.cause in SETUP_CAUSES and signature.role == "symptom":
            for example in islice(cycle(signature.examples), SETUPS):
                entries = _entries(1, example, "error") + _entries(5, chance.choice(raised))
                failure = Failure(entries=entries, has_golden=chance.random() < 0.7)
                yield failure, Label(file=entries[-1].message, cause=signature.cause, root_lines=[5])


def composed_messages(library: Library, examples: list[Example]) -> Iterator[tuple[Failure, Label]]:
    """An example, alone, under a wrapper or as the first of two verdicts. They show what words count for."""
    chance, silent = random.Random(0), _silent_wrappers(library)
    errors = [each for each in examples if each.label not in ("none", *SETUP_CAUSES)]
    for example in chance.sample(errors, min(MESSAGES, len(errors))):
        entries = _entries(2, example.message, "error")
        if example.label != "wrapper" and chance.random() < 0.4:
            entries = _entries(1, chance.choice(silent), "error") + entries
        elif example.label != "wrapper" and chance.random() < 0.15:
            verdicts = enumerate((example, chance.choice(errors)), 2)
            entries = [entry for at, each in verdicts for entry in _entries(at, f"[FAIL] {each.message}", "error")]
        cause = example.label.replace("wrapper", "unknown")
        label = Label.model_validate({"file": example.message, "cause": cause, "root_lines": [2]})
        yield Failure(entries=entries, has_golden=chance.random() < 0.3), label


def composed_remarks(library: Library, examples: list[Example]) -> Iterator[tuple[Failure, Label]]:
    """The words of an error, printed with no level: a remark if the program goes on, unless they say `failed`."""
    chance = random.Random(0)
    recoveries = read_table("surroundings")["recoveries"]
    remarks = [each for each in examples if each.label in KNOWN_CAUSES and not _ALARM.search(each.message)]
    raised = [each for each in examples if each.label in CAUSES and _RAISED.match(each.message)]
    silent = _silent_wrappers(library)
    harmless = [each for each in examples if each.label == "none"]
    for example in chance.sample(harmless, min(REMARKS // 3, len(harmless))):
        yield Failure(entries=_entries(1, example.message)), Label(file=example.message, cause="none")
    for remark in chance.sample(remarks, min(REMARKS, len(remarks))):
        entries, cause, root = _entries(1, remark.message), remark.label, 1
        match chance.randrange(5):
            case 1:
                entries, cause = _entries(1, remark.message.rstrip(".") + chance.choice(recoveries)), "none"
            case 2:
                entries += _entries(7, "step 6")
                cause = cause if "fail" in remark.message.lower() else "none"
            case 3:
                later, root = chance.choice(raised), chance.choice([12, 50, 400])
                entries, cause = entries + _entries(root - 8, "step 6") + _entries(root, later.message), later.label
            case 4:
                entries += _entries(6, "step 6") + _entries(12, f"RuntimeError: {chance.choice(silent)}")
        label = {"file": remark.message, "cause": cause, "root_lines": [] if cause == "none" else [root]}
        yield Failure(entries=entries), Label.model_validate(label)


def composed_endings(library: Library, examples: list[Example]) -> Iterator[tuple[Failure, Label]]:
    """Lines with no level, and what follows: clean-up undoes nothing, and a check's verdict says what they meant."""
    chance, table = random.Random(0), read_table("surroundings")
    plain = [each for each in examples if not _ALARM.search(each.message)]
    steps = [each for each in plain if each.label in ("wrapper", "unknown") and "fail" in each.message.lower()]
    remarks = [each for each in plain if each.label in KNOWN_CAUSES and "fail" not in each.message.lower()]
    for step in chance.sample(steps, min(ENDINGS, len(steps))):
        lines = [step.message, *chance.sample(table["clean_ups"], chance.choice([0, 0, 1, 3]))]
        yield _unlevelled(lines), Label(file=step.message, cause="unknown", root_lines=[1])
    figures = [each for each in examples if each.label == "precision_mismatch" and not _RAISED.match(each.message)]
    for reason in chance.sample(figures, min(ENDINGS // 4, len(figures))):
        entries = _entries(1, reason.message) + _entries(2, chance.choice(table["verdicts"]), "error")
        yield Failure(entries=entries), Label(file=reason.message, cause="precision_mismatch", root_lines=[1])
    for remark in chance.sample(remarks, min(ENDINGS // 2, len(remarks))):
        if remark.label not in ("precision_mismatch", "nondeterminism"):  # the pass may be another case's
            yield (
                _unlevelled([remark.message, chance.choice(table["passes"])]),
                Label(file=remark.message, cause="none"),
            )


def _unlevelled(lines: list[str]) -> Failure:
    return Failure(entries=[entry for number, line in enumerate(lines, 1) for entry in _entries(number, line)])


def _silent_wrappers(library: Library) -> list[str]:
    wrappers = (each for each in library.signatures.values() if each.role == "wrapper" and not each.cause)
    return [each.examples[0] for each in wrappers if not each.id.startswith(HARNESS)]


def _entries(number: int, line: str, level: Level | None = None) -> list[Entry]:
    entries: list[Entry] = []
    EntryParser("", entries).feed(number, line, level)
    return [entry for entry in entries if entry.kind in MESSAGE_KINDS]
