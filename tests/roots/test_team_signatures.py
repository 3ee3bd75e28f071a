import analyzer

SIGNATURE = """
[[signature]]
id = "team.pool-lease"
component = "pool"
cause = "device_unavailable"
anchors = ["lease ran out of memory"]
pattern = 'lease ran out of memory'
summary = { en = "The lease ended.", zh = "租约已结束。" }
advice = { en = ["Renew it."], zh = ["请续租。"] }
examples = ["the lease ran out of memory"]
near_misses = ["the lease ran out"]
"""


def test_a_teams_exact_signature_wins_over_the_words_and_an_earlier_reason(tmp_path):
    (tmp_path / "team.toml").write_text(SIGNATURE, "utf-8")
    log = tmp_path / "job.log"
    log.write_text("ERROR: the last dim of x must be even\nERROR: the lease ran out of memory\n")
    (built_in, *_), (teams, *_) = (
        analyzer.analyze(log, patterns=patterns).cases[0].findings for patterns in ([], [tmp_path / "team.toml"])
    )
    assert built_in.cause != "device_unavailable"
    assert (teams.cause, teams.root.line) == ("device_unavailable", 2)
