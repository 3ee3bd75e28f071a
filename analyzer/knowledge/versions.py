"""Reads installed versions from lines of text, and checks them against the compatibility table."""

from functools import cache

import regex
import rtoml

from analyzer.records.paths import PATTERNS
from analyzer.records.vocabulary import Lang

_DATA = rtoml.load(PATTERNS / "versions.toml")

COMMITS_FILE, COMMIT_MARKER = "commits.txt", "commit of "
# Only a line that holds one of these, in any letter case, can show a version.
VERSION_MARKERS: tuple[str, ...] = (
    *dict.fromkeys(marker for rule in _DATA["rule"] for marker in rule["markers"]),
    COMMIT_MARKER,
)
_LONGEST_LINE = 4000


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    for name, part in _DATA["parts"].items():
        pattern = pattern.replace(f"<<{name}>>", part)
    return regex.compile(pattern, regex.IGNORECASE)


def versions_in(file: str, line: str) -> dict[str, str]:
    """The installed versions that one line of a file shows, by component.

    A line that is just `CANN:` says nothing alone; pass it together with the next one.
    """
    file, line = file.replace("\\", "/"), line[:_LONGEST_LINE].lstrip("\ufeff")
    lowered = line.lower()
    found: dict[str, str] = {}
    for rule in _DATA["rule"]:
        if not any(marker in lowered for marker in rule["markers"]):
            continue
        if not (path := _compiled(rule.get("file", "")).search(file)):
            continue
        matches = list(_compiled(rule["pattern"]).finditer(line))
        # A search path through two installations does not tell which one is used.
        if len({match["version"] for match in matches}) != 1:
            continue
        match = matches[0]
        if _compiled(_DATA["wanted"]).search(line[: match.start("version")]):
            continue
        name = rule.get("component") or (path.groupdict() | match.groupdict())["name"]
        name = name.lower().replace("-", "_").replace(" ", "_")
        found.setdefault(_DATA["names"].get(name, name), match["version"])
    return {} if found and _compiled(_DATA["wish_lists"]).search(file) else found


def commits_in(file: str, line: str) -> dict[str, str]:
    """The commit that a line of `commits.txt` records, by the checkout's name."""
    found = file.endswith(COMMITS_FILE) and regex.fullmatch(rf"{COMMIT_MARKER}(.+): ([0-9a-f]{{7,64}})", line.strip())
    return {found[1]: found[2]} if found else {}


def compatibility_notes(versions: dict[str, str]) -> dict[Lang, list[str]]:
    """A sentence each on whether torch_npu fits the torch and the CANN that are known."""
    torch_npu, torch, cann = versions.get("torch_npu"), versions.get("torch"), versions.get("cann")
    if not torch_npu or not (torch or cann):
        return {}
    package = torch_npu.partition("+")[0]
    releases = [release for release, listed in _DATA["recommended"].items() if _plain(package) in map(_plain, listed)]
    pairs = []
    if torch:
        have, built_for = _numbers(torch), _numbers(package)
        if have[:2] != built_for[:2]:
            kind = "wrong_torch"
        else:
            kind = "other_patch" if have != built_for else "fits" if releases else "unlisted"
        pairs.append((kind, f"torch {torch}", ".".join(built_for)))
    if cann:
        kind = "fits" if _plain(cann) in map(_plain, releases) else "other_cann" if releases else "unlisted"
        pairs.append((kind, f"CANN {cann}", ", ".join(releases)))
    languages: tuple[Lang, ...] = ("en", "zh")
    return {
        lang: [
            _DATA["notes"][kind][lang].format(torch_npu=torch_npu, other=other, wanted=wanted)
            for kind, other, wanted in pairs
        ]
        for lang in languages
    }


def _plain(version: str) -> str:
    return version.lower().replace(".rc", "rc")


def _numbers(version: str) -> list[str]:
    return regex.findall(r"\d+", version.partition("+")[0])[:3]
