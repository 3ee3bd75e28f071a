"""Fourteen generated nights, from the logs to the tracker, through the real command."""

import json
import os
import random
import subprocess
from collections import Counter
from pathlib import Path

from analyzer.publish.notes import note_in
from tests.history import planted
from tests.history.helpers import COMMAND, cli
from tests.publish.tracker import REPO, Drop

CHECKOUT = Path(__file__).parents[2]


def killed(tracker, folder, when, writes):
    """Runs `publish`, and kills it just before or just after the tracker carries out its nth write."""
    options = ["--api-url", tracker.url, "--repo", REPO, "--yes", "--db", "history.db"]
    earlier = len(tracker.writes())

    def kill(method, path):
        if method != "GET" and len(tracker.writes()) == earlier + writes:
            process.kill()
            raise Drop

    setattr(tracker, when, kill)
    environment = os.environ | {"PYTHONPATH": str(CHECKOUT)}
    process = subprocess.Popen([*COMMAND, "publish", folder, *options], env=environment, stdout=subprocess.DEVNULL)
    status = process.wait(120)
    setattr(tracker, when, lambda method, path: None)
    return status


def test_the_tracker_holds_one_issue_for_each_problem(tracker, publish):
    planted.write_history(Path("nights"), planted.NIGHTS, 200)
    chance, problems, nights_seen = random.Random(0), {}, Counter()
    for number, logs in enumerate(sorted(Path("nights").iterdir())):
        folder = f"tickets/{logs.name}"
        history = [] if number % 5 == 4 else ["--db", "history.db"]  # some nights on a machine without it
        report = json.loads(cli("analyze", logs, "--tickets", folder, "--format", "json", *history))
        problems |= {group["fingerprint"]: group["operators"] for group in report["groups"]}
        nights_seen.update(group["fingerprint"] for group in report["groups"])
        for when in ("after", "before") if number in (0, 3, 12) else ("after",) if number in (5, 7) else ():
            assert killed(tracker, folder, when, chance.randint(1, 3)) == -9
        assert publish(folder, "--yes", *history)[0] == 0
        written = tracker.writes()
        assert (publish(folder, "--yes")[0], tracker.writes()) == (0, written)

    filed = {note_in(issue["body"]).fingerprint: issue["number"] for issue in tracker.issues}
    assert len(tracker.issues) == len(filed) >= 12
    assert set(filed) == set(problems)
    turns = {}
    for fingerprint, number in filed.items():
        notes = [note_in(body) for body in tracker.said(number)]
        assert len({note.run for note in notes}) == len(notes)
        assert sum(note.event != "fixed" for note in notes) == nights_seen[fingerprint] - 1
        if changes := [note.event for note in notes if note.event != "still_fails"]:
            turns[problems[fingerprint][0]] = changes
    assert turns.pop("Kthvalue")[:2] == ["fixed", "back"]
    assert turns == {"Cummin": ["fixed"], "Cumprod": ["fixed", "back"]}
