import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from analyzer.ci.outputs import write_tickets
from analyzer.history.recording import record_run
from analyzer.publish.connection import Connection
from analyzer.publish.folder import TicketFolder
from analyzer.publish.gitcode import Repository
from analyzer.publish.notes import note_in
from analyzer.publish.publisher import Publisher
from analyzer.records.errors import TriageError
from analyzer.records.report import Assignee, Evidence, Owners, Run
from tests.history.helpers import ask
from tests.publish.tracker import REPO, TOKEN, Drop, Tracker, error
from tests.render.reports import case, finding, report

ALL_MODES = {"eager": "passed", "cst": "passed"}


def fingerprint(name):
    return name.encode().hex().ljust(16, "0")


def run_of(day, failing="", passing="", soc="Ascend910B3", extra=(), **fields):
    """A letter is a case, and the problem that it has in cst."""
    cases = [case(name, finding(fingerprint(name)), operator=name.upper()) for name in failing]
    cases += [case(name, modes=ALL_MODES) for name in passing]
    run = Run(inputs=[f"night{day}"], started=f"2026-01-{day:02} 01:00:00", digest=f"{day}{soc}", soc=soc)
    return report(*cases, *extra, run=run, **fields)


def written(run):
    folder = Path(f"{run.run.inputs[0]}-{run.run.soc}")
    write_tickets(run, folder, "zh")
    return folder


def night(*arguments, **fields):
    return written(run_of(*arguments, **fields))


def events(tracker, number=1):
    return [note_in(body).event for body in tracker.said(number)]


def on(method, reply, times=1):
    """A hook for the first requests of that method."""
    left = [times]

    def hook(asked, path):
        if asked == method and left[0]:
            left[0] -= 1
            return reply()
        return None

    return hook


def drop():
    raise Drop


def test_by_default_it_only_shows_what_it_would_do(tracker, publish):
    publish(night(1, "ab"), "--yes")
    before = tracker.writes()
    status, out, _ = publish(night(2, "ac", "b"), "--format", "json")
    planned = [(issue["fingerprint"], issue["action"]) for issue in json.loads(out)["issues"]]
    assert planned == [(fingerprint("c"), "opened"), (fingerprint("a"), "still_fails"), (fingerprint("b"), "fixed")]
    assert (status, tracker.writes()) == (0, before)


def test_without_a_token_a_dry_run_asks_nobody_and_yes_is_refused(tracker, publish, monkeypatch):
    monkeypatch.delenv("GITCODE_TOKEN")
    status, out, err = publish(night(1, "a"))
    assert (status, "new issue" in out, "not read" in err) == (0, True, True)
    status, _, err = publish(night(1, "a"), "--yes")
    assert (status, "GITCODE_TOKEN" in err, tracker.requests) == (2, True, [])


def test_an_issue_has_the_ticket_its_assignee_and_its_case_table(tracker, publish):
    owners = Owners(operator={"A": Assignee(developer="张三"), "B": Assignee(developer="stranger")})
    folder = night(1, "ab", owners=owners)
    (ticket,) = folder.glob("问题单_A_*")
    ticket.write_text(ticket.read_text("utf-8") + "My own remark.", "utf-8")
    status, out, _ = publish(folder, "--yes", "--set", "publish.accounts.张三=zhang")
    first, second = tracker.issues
    assert (status, first["assignee"], second["assignee"]) == (0, {"login": "zhang"}, None)
    assert "did not accept stranger" in out
    assert first["title"].startswith("[功能问题-EZ1001][A]A算子存在")
    assert "My own remark." in first["body"]
    assert "\ntestcase_name,api_name,tensor_view_shapes,tensor_dtypes\na,torch.add," in first["body"]


def test_a_table_too_long_for_an_issue_is_cut_and_says_so(tracker, publish):
    many = [case(f"case_{n}", finding(fingerprint("a"))) for n in range(3000)]
    publish(night(1, extra=many), "--yes")
    (issue,) = tracker.issues
    assert 30_000 < len(issue["body"].encode()) <= 60_000
    assert "见问题单目录" in issue["body"]
    assert note_in(issue["body"])


def test_each_run_gets_one_comment_as_the_problem_stays_goes_and_returns(tracker, publish):
    for day, (failing, passing) in enumerate([("a", ""), ("a", ""), ("", "a"), ("", "a"), ("a", "")], 1):
        for _ in range(2):
            assert publish(night(day, failing, passing), "--yes")[0] == 0
    assert (len(tracker.issues), events(tracker)) == (1, ["still_fails", "fixed", "back"])


def test_an_older_run_says_nothing_after_a_newer_one(tracker, publish):
    publish(night(5, "a"), "--yes")
    publish(night(4, "", "a"), "--yes")
    publish(night(3, "a"), "--yes")
    assert events(tracker) == []


@pytest.mark.parametrize(
    "fields",
    [
        {"passing": "z"},
        {"extra": [case("a", status="skipped", modes={})]},
        {"extra": [case("a", status="unverified", modes=ALL_MODES)]},
        {"extra": [case("a", modes={"eager": "passed"})]},
        {"extra": [case("a", finding(fingerprint("x")))]},
        {"passing": "a", "soc": "Ascend950"},
    ],
    ids=["not run", "skipped", "unverified", "without its mode", "fails otherwise", "another chip"],
)
def test_a_problem_that_is_merely_absent_is_not_called_fixed(tracker, publish, fields):
    publish(night(1, "a"), "--yes")
    publish(night(2, **fields), "--yes")
    assert events(tracker) == []


def test_a_problem_is_fixed_though_its_case_still_fails_in_another_mode(tracker, publish):
    publish(night(1, "a"), "--yes")
    rest = case("a", finding(fingerprint("x"), modes=["dyn"]), modes=ALL_MODES | {"dyn": "failed"})
    publish(night(2, extra=[rest]), "--yes")
    assert events(tracker) == ["fixed"]


def test_a_closed_issue_is_reopened_once_and_never_filed_again(tracker, publish):
    publish(night(1, "a"), "--yes")
    states = []
    for day in (2, 3):
        tracker.issues[0]["state"] = "closed"
        publish(night(day, "a"), "--yes")
        states.append(tracker.issues[0]["state"])
    assert (states, events(tracker), len(tracker.issues)) == (["open", "closed"], ["back"], 1)
    regressed = run_of(9, "a")
    regressed.groups[0].last_passed = "night8"
    publish(written(regressed), "--yes")
    assert tracker.issues[0]["state"] == "open"


@pytest.mark.parametrize(("most_per_page", "counts_pages"), [(100, True), (100, False), (7, False)])
def test_a_ticket_pasted_by_hand_is_found_on_any_page(tracker, publish, most_per_page, counts_pages):
    tracker.most_per_page, tracker.counts_pages = most_per_page, counts_pages
    folder = night(1, "a")
    pasted = next(folder.glob("问题单_*")).read_text("utf-8").replace("\n", "\r\n")
    for number in range(1, 251):
        tracker.add_issue("other", pasted if number == 130 else None if number % 2 else f"see {fingerprint('a')}")
    publish(folder, "--yes")
    assert (len(tracker.issues), events(tracker, 130)) == (250, ["still_fails"])


def test_a_problem_with_a_link_is_not_filed(tracker, publish):
    run = run_of(1, "ab")
    run.groups[0].known_issue = "https://elsewhere.example/1"
    run.groups[1].known_issue = tracker.add_issue("by hand", "")["html_url"]
    _, out, _ = publish(written(run), "--yes")
    assert (len(tracker.issues), events(tracker), "filed elsewhere" in out) == (1, ["still_fails"], True)


def test_it_stops_at_the_limit_however_often_it_is_repeated(tracker, publish):
    folder = night(1, "abcde")
    for _ in range(3):
        status, _, err = publish(folder, "--yes", "--max-new", 2)
        assert (status, "3 problems not filed" in err, len(tracker.issues)) == (1, True, 2)
    assert (publish(folder, "--yes", "--max-new", 5)[0], len(tracker.issues)) == (0, 5)


def test_the_links_go_into_the_history_and_so_into_the_next_tickets(tracker, publish):
    db = Path("history.db")
    publish(written(record_run(db, run_of(1, "a"), [Path("night1")])), "--yes", "--db", db)
    link = tracker.issues[0]["html_url"]
    assert [(group["link"], group["labelled_by"]) for group in ask(db, "groups")] == [(link, None)]
    index = json.loads((written(record_run(db, run_of(2, "ab"), [Path("night2")])) / "index.json").read_bytes())
    assert [(entry["state"], entry["link"]) for entry in index] == [("new", None), ("filed", link)]
    assert publish(night(3, "c"), "--yes", "--db", "mistyped.db")[0] == 2
    assert len(tracker.issues) == 1


MISHAPS = {
    "429": lambda: error(429),
    "500": lambda: error(500),
    "503": lambda: error(503),
    "504": lambda: error(504),
    "dropped": drop,
    "not json": lambda: (200, b"<html>", {}),
}


@pytest.mark.parametrize(
    ("mishap", "when", "method"),
    [
        *((mishap, "before", method) for mishap in MISHAPS for method in ("GET", "POST")),
        *((mishap, "after", "POST") for mishap in MISHAPS if mishap != "429"),  # which is never carried out
    ],
)
def test_a_passing_fault_files_and_says_nothing_twice(tracker, publish, mishap, when, method):
    for day in (1, 2):
        setattr(tracker, when, on(method, MISHAPS[mishap], times=2))
        assert publish(night(day, "ab"), "--yes")[0] == 0
    assert [events(tracker, number) for number in tracker.comments] == [["still_fails"]] * 2


def test_a_reply_that_comes_too_late_files_nothing_twice(tracker, publish):
    tracker.after = on("POST", lambda: time.sleep(1.5))
    assert (publish(night(1, "a"), "--yes", "--timeout", 0.5)[0], len(tracker.issues)) == (0, 1)


def test_the_rate_limit_is_waited_out_within_reason(tracker, publish, waits):
    tracker.before = on("POST", lambda: error(429, **{"Retry-After": 37}))
    assert (publish(night(1, "a"), "--yes")[0], waits) == (0, [37])
    tracker.before = on("POST", lambda: error(429, **{"Retry-After": 3000}))
    status, _, err = publish(night(2, "b"), "--yes")
    assert (status, "rate limit" in err, waits) == (2, True, [37])


@pytest.mark.parametrize("reply", [error(500), error(403), (200, {"issues": []}, {}), (200, [{"id": 1}], {})])
def test_nothing_is_filed_unless_the_earlier_issues_could_be_read(tracker, publish, reply):
    tracker.before = on("GET", lambda: reply, times=99)
    assert (publish(night(1, "a"), "--yes")[0], tracker.writes()) == (2, [])


def test_one_refused_ticket_does_not_stop_the_others(tracker, publish):
    tracker.before = on("POST", lambda: error(418, "Request Rejected"))
    status, out, _ = publish(night(1, "ab"), "--yes")
    assert (status, "Request Rejected" in out, len(tracker.issues)) == (2, True, 1)


def test_a_wrong_token_stops_at_once(tracker, publish, monkeypatch):
    monkeypatch.setenv("GITCODE_TOKEN", "expired-token-1234")
    status, out, err = publish(night(1, "ab"), "--yes")
    assert (status, len(tracker.requests), "401" in err, "expired-token" in out + err) == (2, 1, True, False)


def test_the_token_is_not_shown_posted_or_redirected(tracker, publish, monkeypatch):
    leaky = finding(fingerprint("a"), evidence=[Evidence(role="root", file="a", line=1, text=f"got {TOKEN}")])
    folder = night(1, extra=[case("a", leaky)])
    tracker.before = on("GET", lambda: error(400, f"bad header {TOKEN}"))
    assert "bad header ***" in publish(folder, "--yes")[2]
    with Tracker() as other:
        for method, status in [("GET", 301), ("POST", 302), ("POST", 307)]:
            tracker.before = on(method, lambda status=status: (status, {}, {"Location": f"{other.url}/x"}))
            assert "redirect" in publish(folder, "--yes")[2]
        other.shutdown()
    assert other.requests == []
    publish(folder, "--yes")
    assert "got ***" in tracker.issues[0]["body"]
    assert TOKEN not in str([tracker.issues, tracker.requests])
    monkeypatch.setenv("GITCODE_TOKEN", f"{TOKEN}\nx")
    assert publish(folder, "--yes")[0] == 2


@pytest.mark.parametrize("url", ["http://tracker.example/api/v5", "ftp://127.0.0.1/", "", "https://a:b@127.0.0.1"])
def test_an_address_that_would_expose_the_token_is_refused(url):
    with pytest.raises(TriageError, match="address"):
        Connection(url, TOKEN, 1, print)  # which only checks: it sends nothing


@pytest.mark.parametrize("change", [{"file": "../secret.txt"}, {"attachments": ["gone.csv"]}, {"fingerprint": "a -->"}])
def test_a_damaged_folder_is_refused_before_anything_is_filed(tracker, publish, change):
    folder = night(1, "ab")
    Path("secret.txt").write_text("private")
    first, second = json.loads((folder / "index.json").read_bytes())
    (folder / "index.json").write_text(json.dumps([first, second | change]))
    assert (publish(folder, "--yes")[0], tracker.requests) == (2, [])


@pytest.mark.parametrize(("encoding", "status"), [("gbk", 0), ("utf-8-sig", 0), ("utf-16", 2)])
def test_a_ticket_edited_on_windows_is_posted_as_it_reads_or_not_at_all(tracker, publish, encoding, status):
    (ticket,) = night(1, "a").glob("问题单_*")
    text = ticket.read_text("utf-8")
    ticket.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert publish(ticket.parent, "--yes")[0] == status
    assert [issue["body"][: len(text)] for issue in tracker.issues] == ([] if status else [text])


def machine(tracker, folder):
    repository = Repository(Connection(tracker.url, TOKEN, 20, print), REPO)
    return Publisher(TicketFolder(folder), repository, True, 20, {}).publish()


def test_a_second_machine_sees_what_the_first_files_meanwhile(tracker, waits):
    folder = night(1, "abcd")
    for _ in zip(machine(tracker, folder), machine(tracker, folder), strict=True):
        pass
    assert (len(tracker.issues), len(tracker.writes())) == (4, 4)


def in_the_same_instant(tracker, folder):
    together = threading.Barrier(2, timeout=20)
    tracker.before = on("POST", lambda: together.wait() and None, times=2)
    with ThreadPoolExecutor() as pool:
        list(pool.map(list, [machine(tracker, folder), machine(tracker, folder)]))


def test_of_two_issues_or_comments_sent_in_the_same_instant_the_later_gives_way(tracker, waits):
    in_the_same_instant(tracker, night(1, "a"))
    in_the_same_instant(tracker, night(2, "a"))
    assert [issue["state"] for issue in tracker.issues] == ["open", "closed"]
    assert (events(tracker), "#1" in tracker.said(2)[0]) == (["still_fails"], True)
