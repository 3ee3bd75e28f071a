"""Advice and docs may name only options that ttk has."""

import re
from pathlib import Path

from analyzer import analyze
from tests.ttk_builder import Case, Run, WrongValues, write
from tests.ttk_oracle import NEWER, OLDER, Refused
from tests.ttk_oracle.arguments import SPELLINGS, SUBCOMMANDS, check_together, read_command

ROOT = Path(__file__).parents[2]
OPTION = r"(?a)(?<![\w-])--[a-z][a-z-]*[a-z]"


def lines_of(*patterns):
    paths = [path for pattern in patterns for path in ROOT.glob(pattern) if path.is_file() and path.suffix != ".png"]
    return [line for path in paths for line in path.read_text("utf-8", "replace").splitlines()]


def is_taken(command, generation):
    try:
        check_together(*read_command(command, generation), generation, remote=True)
    except Refused:
        return False
    return True


def test_ttks_signatures_name_its_options():
    quoted = re.findall(r"`(-[^`]+)`", "\n".join(lines_of("patterns/signatures/ttk/*.toml")))
    assert len(quoted) > 20
    assert not {re.split("[ =]", words)[0] for words in quoted} - SPELLINGS


def test_an_option_in_the_wording_is_ttks_or_our_own():
    ours = set(re.findall(OPTION, "\n".join(lines_of("analyzer/cli/*.py"))))
    about_ttk = [line for line in lines_of("patterns/wording/*.toml") if re.search("ttk|advice|dump|golden", line)]
    named = set(re.findall(OPTION, "\n".join(about_ttk))) - ours - {"--native"}  # py-spy's
    assert named and not named - SPELLINGS


def test_ttk_takes_the_commands_in_the_docs_and_examples():
    text = "\n".join(lines_of("README*.md", "docs/*.md", "skills/**/*.md", "examples/**/*", "action.yml"))
    commands = re.findall(rf"python3? -m ttk (?:{'|'.join(SUBCOMMANDS)}) -i .*?(?= 2>| [|>#]|[`'\"]|$)", text, re.M)
    assert len(commands) > 3
    for command in commands:
        filled = re.sub(r"\{\w+\}|\$\w+|\.\.\.|…", "x", command)
        assert is_taken(filled, NEWER) or is_taken(filled, OLDER), command


def test_the_advice_on_wrong_values_names_what_the_command_has(tmp_path):
    write(Run([Case("c1", outcome=WrongValues())]), tmp_path)
    for lang in ("en", "zh"):
        (case,) = analyze(tmp_path, lang=lang).cases
        advised = set(re.findall(OPTION, " ".join(case.findings[0].advice)))
        assert {"--seed", "--dump-on-fail"} == advised <= set(case.reproduce.split())
