"""Rebuilds `numbers.xz` from the addresses in `labels/`, for which it needs clones of the repositories they name.

    python -m models.refresh CLONES [FOLDER...]

CLONES holds a clone, with its history, in `OWNER+NAME` for each. A FOLDER is laid out as for `cann-triage evaluate`.
"""

import csv
import json
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from analyzer.classifier.words import Lexicon, stemmed
from analyzer.evaluation.answers import Label
from analyzer.records.paths import MODELS
from analyzer.signatures.library import load_library
from analyzer.training.examples import Example, compose, read_examples, read_table
from analyzer.training.samples import NUMBERS, hashed, save_sources
from analyzer.training.sampling import Sampler

SET_ASIDE = ("Tasselszcx+AKO-NPU", "KernelHive+ascendc-skill", "Ascend+mind-cluster", "GDzhu01+vllm-ascend-deepseekv4")
TUNED_ON = ("field",)  # signatures were written from these logs, so they cannot calibrate the confidence

_LITERAL = re.compile(r'"""(.*?)"""|"((?:[^"\\\n]|\\.)*)"|\'((?:[^\'\\\n]|\\.)*)\'', re.DOTALL)
_NO_CODE = re.compile(r"(?://.*|[\s\\+])*[frFR]{0,2}")
_NUMBER_MARK = re.compile(r"%[-#0-9.]*[lhzj]*(?:[diuxXf]|\{\})")
_TEXT_MARK = re.compile(r"%[-0-9.*]*[spc]|\{[^{}]*\}")
# What a placeholder most likely holds, by the words before it.
_FILLINGS = {
    r"(?i)d?type\W*(?:\w+\W+){0,4}$": ["DT_FLOAT16", "DT_INT64", "DT_BF16", "DT_INT8", "float32"],
    r"(?i)format\W*(?:\w+\W+){0,4}$": ["ND", "FRACTAL_NZ", "NCHW"],
    r"(?i)layout\W*(?:\w+\W+){0,4}$": ["TND", "BSND", "BNSD"],
    r"(?i)shape\W*(?:\w+\W+){0,4}$": ["[4, 128]", "[2, 16, 64]"],
    "": ["x", "self", "input", "weight", "out", "3", "16"],
}


@cache
def git_object(clone: Path, name: str) -> bytes:
    asked = subprocess.run(["git", "-C", clone, "cat-file", "--batch"], input=name.encode(), capture_output=True)
    heading, _, content = asked.stdout.partition(b"\n")
    if asked.returncode or heading.endswith(b"missing"):
        sys.exit(f"{clone} is no clone that holds {name}")
    return content[:-1]


def log_at(clone: Path, address: dict) -> bytes:
    content = git_object(clone, address["blob"])
    if "pointer" in address:
        value = json.loads(content)
        for key in address["pointer"]:
            value = value[key]
        content = value.encode()
    if "lines" in address:
        first, last = address["lines"]
        content = b"\n".join(content.split(b"\n")[first - 1 : last])
    if "bytes" in address:  # a message that is quoted within a sentence or a table
        content = content[slice(*address["bytes"])]
    return content


def printed(source: str) -> str:
    """What a statement might print, given the stretch of it that holds its string literals."""
    form, end, chance = "", 0, random.Random(source)
    for literal in _LITERAL.finditer(source):
        form += ("" if _NO_CODE.fullmatch(source, end, literal.start()) else "{}") + literal[literal.lastindex]
        end = literal.end()
    form = re.sub(r"\\\s+|\\[nt]", " ", form).replace('\\"', '"')
    form = _NUMBER_MARK.sub(lambda _: chance.choice(["0", "1", "2", "3", "16", "128"]), form)

    def filling(mark: re.Match) -> str:
        return chance.choice(
            next(values for words, values in _FILLINGS.items() if re.search(words, form[: mark.start()]))
        )

    return _TEXT_MARK.sub(filling, form).strip()


def checks_of(file: Path, clone: Path) -> Iterator[Example]:
    """Each in one of the surroundings that logs give a message."""
    surroundings = read_table("surroundings")
    with file.open(encoding="utf-8") as rows:
        for row in csv.DictReader(rows, delimiter="\t"):
            source = git_object(clone, row["blob"])[int(row["start"]) : int(row["end"])].decode(errors="replace")
            forms = list(compose(Example(printed(source), row["cause"]), surroundings))
            yield forms[len(source) % 2]


def labelled_logs(clones: Path, folders: list[Path], set_aside: bool = False) -> Iterator[tuple[str, str, Path, Label]]:
    """Each with the name of its set and of its repository. The file lasts until the next is asked for."""
    with TemporaryDirectory() as scratch:
        for file in _label_files("logs", set_aside):
            for number, line in enumerate(file.read_text("utf-8").splitlines(), 1):
                log, address = Path(scratch, "job.log"), json.loads(line)
                log.write_bytes(log_at(clones / file.stem, address))
                yield "repositories", file.stem, log, Label(file=f"{file.stem}:{number}", **address)
    for folder in folders:
        for row in map(json.loads, (folder / "labels.jsonl").read_text("utf-8").splitlines()):
            address = re.match(r"([\w.-]+)/([\w.-]+)@", row.get("source", ""))
            repository = "+".join(address.groups()) if address else folder.name
            if repository not in SET_ASIDE:
                yield folder.name, repository, folder / "logs" / row["file"], Label(**row)


def _label_files(folder: str, set_aside: bool = False) -> list[Path]:
    return [file for file in sorted((MODELS / "labels" / folder).iterdir()) if (file.stem in SET_ASIDE) == set_aside]


def refresh(clones: Path, folders: list[Path]) -> None:
    library = load_library()
    samplers: dict[str, Sampler] = {}

    def sampler_of(name: str) -> Sampler:
        if name not in samplers:
            samplers[name] = Sampler(name, "tuned on" if name in TUNED_ON else "real", library)
        return samplers[name]

    for file in _label_files("checks"):
        sampler = sampler_of(file.stem)
        checks = checks_of(file, clones / file.stem)
        sampler.source.checks += [(sampler.add_message(each.message), each.label) for each in checks]
    for _, name, log, label in labelled_logs(clones, folders):
        sampler_of(name).add_log(log, label)
    lexicon = Lexicon(stemmed(read_table("lexicon")))
    known = {feature for example in read_examples() for feature in hashed(lexicon, example.message).features}
    save_sources(NUMBERS, [sampler.source for sampler in samplers.values()], known)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    refresh(Path(sys.argv[1]), list(map(Path, sys.argv[2:])))
