from tests.history.helpers import add, ask, batch, cli, finding

AWKWARD = [
    "KeyError: 'weight'",
    'ValueError: path C:\\data\\x "quoted" (a|b)* [1, 2, 3] {k} ^$ costs 1.5e-3\tunits',
    "RuntimeError: 自定义算子加载出错，编号 17",
    "call aclnnFoo failed, error code is 561000",
    "OddError: " + "word " * 300,
    "OddError: emoji 😀 and \x1b[0m and \x7f here",
    "/opt/x/1.so: odd",
]


def test_clusters_come_most_frequent_first(db):
    jams = [f"RuntimeError: the frobnicator of {op} jammed after {n} turns in [{n}, 2]" for n, op in enumerate("ABA")]
    cases = {f"c{n}": finding(f"f{n}", message) for n, message in enumerate([*jams, "KeyError: 'x'", "1234"])}
    add(db, 1, cases | {"guess": finding("g", "a guess", "timeout")})
    clusters = ask(db, "unknown")
    assert [(cluster["count"], cluster["template"]) for cluster in clusters] == [
        (3, "RuntimeError: the frobnicator of <*> jammed after <*> turns in <*>"),
        (1, "<*>"),
        (1, "KeyError: 'x'"),
    ]
    assert clusters[1]["draft"] is None
    assert len(ask(db, "unknown", "--guessed")) == 4


def test_case_names_do_not_split_a_cluster(db):
    add(db, 1, {name: finding("x", f"[{name}] Error: odd trouble") for name in ("add_01", "mul_02")})
    assert [(cluster["count"], cluster["template"]) for cluster in ask(db, "unknown")] == [(2, "odd trouble")]


def test_drafts_pass_the_check_and_an_edited_one_is_kept(db, tmp_path):
    add(db, 1, {f"c{n}": finding(f"f{n}", message) for n, message in enumerate(AWKWARD)})
    drafts = tmp_path / "drafts"
    cli("history", "unknown", "--db", db, "--drafts", drafts)
    assert f"{len(AWKWARD)} signatures, 0 errors" in cli("patterns", "check", drafts)
    edited = next(drafts.iterdir())
    edited.write_text("# mine")
    cli("history", "unknown", "--db", db, "--drafts", drafts)
    assert edited.read_text() == "# mine"


def test_a_draft_matches_the_log_whose_secrets_the_history_masked(db, tmp_path):
    night, drafts = tmp_path / "runs/night", tmp_path / "drafts"
    night.mkdir(parents=True)
    (night / "a.log").write_text("OddError: frobnicator at https://bob:hunter22@depot jammed, password=hunter22 used")
    batch(night.parent, db)
    cli("history", "unknown", "--db", db, "--drafts", drafts)
    [draft] = drafts.iterdir()
    assert "hunter22" not in draft.read_text("utf-8")
    assert "1 signature, 0 errors, 0 warnings" in cli("patterns", "check", drafts)
    draft.write_text(draft.read_text("utf-8").replace('cause = "unknown"', 'cause = "timeout"'), "utf-8")
    batch(night.parent, db, "--patterns", drafts)
    assert [group["cause"] for group in ask(db, "groups")] == ["timeout"]
