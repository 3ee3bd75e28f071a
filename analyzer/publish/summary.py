"""What `publish` did, or would do."""

import json
from collections import Counter

import msgspec

from analyzer.publish.publisher import Filing
from analyzer.records.own_output import MARK, TEXT_TITLE
from analyzer.render.inert import plain
from analyzer.render.json_report import inert_json
from analyzer.render.words import Words, dotted


def as_json(outcomes: list[Filing], done: bool) -> str:
    document = {"generator": MARK, "schema_version": 1, "dry_run": not done, "issues": msgspec.to_builtins(outcomes)}
    return inert_json(json.dumps(document, ensure_ascii=False, indent=1))


def as_text(outcomes: list[Filing], done: bool, words: Words) -> str:
    lines = [dotted([TEXT_TITLE[words.lang], words["publish.done" if done else "publish.dry_run"]])]
    for outcome in outcomes:
        assignee = outcome.assignee and words(
            "publish.unassigned" if outcome.unassigned else "publish.to", name=outcome.assignee
        )
        fields = [outcome.fingerprint, outcome.link, assignee, outcome.error, outcome.title]
        lines.append(plain(dotted([words[f"publish.action.{outcome.action}"], *fields])))
    actions = Counter(outcome.action for outcome in outcomes)
    totals = (f"{words[f'publish.action.{action}']}{words['colon']}{n}" for action, n in actions.items())
    return "\n".join([*lines, words["semicolon"].join(totals) or words["publish.nothing"]])
