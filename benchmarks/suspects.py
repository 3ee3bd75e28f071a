"""Replays a repository's real history with a failure planted after a commit, and asks whether that commit is first.

python -m benchmarks.suspects REPO [--count 50] [--days 1] [--seed 1] [--blind]

The runs are `--days` apart, around the commit, and record no commits, so their times bound the window. The failure is
of the kind that the changed part would give; with --blind it is always wrong values.
"""

import argparse
import random
import re
import subprocess
import tempfile
from datetime import datetime
from pathlib import Path

from analyzer.ci.settings import Settings
from analyzer.ci.step import Step
from tests.ttk_builder import Case, Run, failures, write

CODE = re.compile(r"(?!experimental/|common/)([^/]+/[^/]+)/(op_host|op_kernel\w*|op_api)/.*\.(?:cpp|h)")
DAY = 86_400


def git(repo, *arguments):
    return subprocess.run(["git", "-C", repo, *arguments], capture_output=True, text=True, check=True).stdout


def one_operator_commits(repo):
    """Those that change the code of one operator, without adding or deleting it."""
    for entry in git(repo, "log", "--no-merges", "--no-renames", "--name-status", "--format=%x00%H %ct").split("\0")[
        1:
    ]:
        head, *changes = filter(None, entry.splitlines())
        code = [(line[0], found) for line in changes if (found := CODE.fullmatch(line[2:]))]
        if len({found[1] for _, found in code}) == 1 and any(status == "M" for status, _ in code):
            yield head.split()[0], int(head.split()[1]), code[0][1][1], [found[0] for _, found in code]


def planted(api, operator, files):
    def changed(part):
        return any(part in file for file in files)

    if changed("op_kernel"):
        return failures.wrong_tail()
    if changed("tiling"):
        return failures.tiling_failed(operator)
    return failures.shape_rejected(api) if changed("infer") else failures.dtype_rejected(api)


def place_of(clone, commit, time, folder, files, options, chance):
    start = time - chance.randrange(1, options.days * DAY)
    end = start + options.days * DAY
    git(clone, "checkout", "-q", git(clone, "rev-list", "-1", f"--min-age={end}", "origin/HEAD").strip())
    operator = folder.partition("/")[2].title().replace("_", "")
    sources = "".join(file.read_text(errors="replace") for file in sorted((clone / folder).rglob("aclnn*.cpp")))
    api = chance.choice(re.findall(r"aclnnStatus (aclnn\w+)GetWorkspaceSize", sources) or [f"aclnn{operator}"])
    failure = failures.wrong_tail() if options.blind else planted(api, operator, files)
    soc = "Ascend950PR_9599" if any("arch35" in file for file in files) else "Ascend910B3"
    with tempfile.TemporaryDirectory() as nights:
        for night, when, outcome in (("good", start, {}), ("bad", end, {"outcome": failure})):
            started = str(datetime.fromtimestamp(when))
            write(Run([Case("case_01", api, **outcome)], route="aclnn", started=started, soc=soc), Path(nights, night))
            options_of_step = {
                "db": Path(nights, "history.db"),
                "ops_repos": [clone],
                "lang": "en",
                "ticket_lang": "en",
            }
            report = Step(paths=[Path(nights, night)], settings=Settings(), **options_of_step).analyze()
    group = report.groups[0]
    suspects = [suspect.commit for suspect in group.suspects]
    place = suspects.index(commit) + 1 if commit in suspects else None
    if place != 1:
        print(f"{commit[:10]} {folder} {api} {group.cause}: place {place}", group.window.note.get("en", ""))
    return place, group.window


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", type=Path)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--days", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--blind", action="store_true")
    options = parser.parse_args()
    chance = random.Random(options.seed)
    chosen = sorted(chance.sample(list(one_operator_commits(options.repo)), options.count), key=lambda each: each[1])
    with tempfile.TemporaryDirectory() as folder:
        git(folder, "clone", "-q", "--shared", "--no-checkout", options.repo.resolve(), "clone")
        results = [place_of(Path(folder, "clone"), *commit, options, chance) for commit in chosen]
    places, windows = zip(*results, strict=True)
    print(f"first: {places.count(1)} of {len(places)}; listed: {len(places) - places.count(None)}")
    commits, suspects = (
        sum(getattr(each, name) for each in windows) / len(windows) for name in ("commits", "suspects")
    )
    print(f"a window holds {commits:.1f} commits and {suspects:.1f} suspects on average")


if __name__ == "__main__":
    main()
