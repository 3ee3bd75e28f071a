"""One thing at a time that a command must get right. Each night also passes the checks of `faults_of`."""

import pytest

from analyzer import analyze
from tests.ttk_builder import PARTS, Case, Crashes, Raw, Run, WrongValues, failures, write
from tests.ttk_commands.nights import GENERATIONS, Night
from tests.ttk_commands.offers import faults_of, offers
from tests.ttk_oracle import NEWER, OLDER, plan


def wrong(name="c1", **fields):
    return Case(name, outcome=WrongValues(), **fields)


@pytest.fixture
def plans(tmp_path):
    """What ttk does with the report's command for the case, and with its ticket's."""

    def of(run, options="", parts=PARTS, known=False, name="c1"):
        night = Night(run, options, frozenset(parts), known or bool(options))
        report, _, faults = faults_of(night, tmp_path)
        assert not faults
        own = [offer for offer in offers(report, tmp_path / "checkout") if offer.case and offer.names == [name]]
        assert own
        return [offer.plan(tmp_path / "checkout", night.generation) for offer in own]

    return of


@pytest.mark.parametrize(("options", "seed"), [("", 1), ("--seed 0", 1), ("--random-seed 42 --testcase-index=1-9", 42)])
def test_wrong_values_get_the_users_seed_or_one_that_seeds(plans, options, seed):
    for planned in plans(Run([Case("c0"), wrong()]), options):
        assert (planned.settings["seed"], planned.names) == (seed, ["c1"])
        assert "testcase_index" not in planned.settings


@pytest.mark.parametrize("logged", ["(PosixPath('/g/a'), PosixPath(\"/g/it's\"))", "('/g/a', \"/g/it's\")"])
def test_a_plugin_is_given_by_its_path(plans, logged):
    said = Raw(f"CustomPluginManager initialized with plugin_path: {logged}", "INFO")
    for planned in plans(Run([wrong(extra=[said])], plugin="/g/a,/g/it's")):
        assert planned.settings["plugin"] == "/g/a,/g/it's"


def test_a_backward_case_stays_one(plans):
    for planned in plans(Run([wrong(api="torch.tanh", backward=True)])):
        assert (planned.names, planned.cases[0].inputs["api_name"]) == (["c1"], "torch.tanh.backward")


@pytest.mark.parametrize("parts", [PARTS, {"console", "results"}, {"results"}])
@pytest.mark.parametrize("ids", [(0,), (2,), (2, 3)])
def test_a_case_gets_the_devices_that_its_row_names(tmp_path, parts, ids):
    case = wrong(device_ids=",".join(map(str, ids)), device=ids[0])
    run = Run([Case("a"), Case("b"), Case("c"), case], devices=4)
    logs, checkout = Night(run, parts=frozenset(parts)).write(tmp_path)
    found = [offer for offer in offers(analyze(logs), checkout) if not offer.is_table_only]
    assert found
    for offer in found:
        (planned,) = offer.plan(checkout, NEWER).cases
        assert (planned.inputs["device_ids"], planned.stillborn) == (ids, None)


def test_a_case_is_run_on_the_device_that_it_failed_on(plans):
    for planned in plans(Run([wrong(device=2)], devices=4), known=True):
        assert planned.devices == {2}


def test_a_plugins_columns_keep_their_letter_case(plans):
    columns = {"B": "2", "S1": "3", "Input_Layout": "BSND", "Priority": "high"}
    for planned in plans(Run([wrong(columns=columns)])):
        assert planned.cases[0].unknown_columns == columns


@pytest.mark.parametrize(
    ("route", "modes", "binary", "parts"),
    [("geir", ["cst"], "true", {"results"}), ("kernel", ["bin"], "release", {"console"})],
)
def test_shipped_kernels_are_used_again_even_by_a_case_that_crashed_before_saying(plans, route, modes, binary, parts):
    run = Run([Case("c0"), Case("c1", outcome=Crashes())], route=route, modes=modes, binary=binary)
    for planned in plans(run, parts=parts):
        assert planned.shipped_kernels and planned.modes == set(modes)


@pytest.mark.parametrize(
    ("generation", "output", "parts"),
    [("B", "", {"console"}), ("A", "", {"console"}), ("A", "out.csv", {"console"}), ("B", "out.csv", PARTS)],
)
def test_the_sheet_is_found(tmp_path, generation, output, parts):
    run = Run([wrong()], generation, table="t.xlsx", sheet="L1 夜间", output=output)
    report, _, faults = faults_of(Night(run, parts=frozenset(parts)), tmp_path)
    assert not faults and " -i t.xlsx --sheet 'L1 夜间' " in report.cases[0].reproduce


def test_super_kernel_goes_with_the_last_graph_mode(plans):
    run = Run([Case("c1", eager=failures.out_of_memory())], modes=("eager", "aclgraph"), binary="false")
    for planned in plans(run, "--super-kernel"):
        assert planned.modes == {"eager"} and "super_kernel" not in planned.settings


@pytest.mark.parametrize("parts", [PARTS, {"results"}])
def test_the_older_ttk_skips_eager_only_for_aclgraph(plans, parts):
    for planned in plans(Run([Case("c1", cst=WrongValues())], "A", modes=("aclgraph", "cst", "dyn")), parts=parts):
        assert planned.modes == {"aclgraph", "cst"}


def test_a_name_with_a_comma_is_picked_by_its_place(plans):
    for planned in plans(Run([wrong("add(2, 3)"), wrong("add(2"), Case("3)")]), name="add(2, 3)"):
        assert planned.names == ["add(2, 3)"]


@pytest.mark.parametrize(("generation", "logged_as"), [("A", "c1_torch.add_dup0"), ("B", "c1")])
def test_the_second_row_of_a_name_is_picked_alone(tmp_path, generation, logged_as):
    """The older ttk ran both rows. The newer was given the second by its index."""
    first, second = Case("c1"), wrong(shapes=((7,),))
    ran = [*[first] * (generation == "A"), wrong(logged_as, shapes=((7,),))]
    write(Run(ran, generation), tmp_path)
    write(Run([first, second], generation), tmp_path, {"table"})
    found = offers(analyze(tmp_path), tmp_path)
    assert found
    for offer in found:
        (planned,) = offer.plan(tmp_path, GENERATIONS[generation]).cases
        assert planned.inputs["tensor_view_shapes"] == ((7,),)


@pytest.mark.parametrize("generation", "AB")
def test_a_run_that_was_sent_to_the_cpu_stays_there(tmp_path, generation):
    console = write(Run([wrong()], generation, backend="cpu"), tmp_path, {"console", "table"}).console

    def settings():
        return plan(analyze(tmp_path).cases[0].reproduce, tmp_path, GENERATIONS[generation]).settings

    assert "cpu" not in settings() and settings().get("backend") != "cpu"  # it only fell back
    console.write_text("".join(line for line in console.read_text().splitlines(True) if "NPU probe" not in line))
    assert settings().get("cpu") or settings()["backend"] == "cpu"


def test_one_rows_deterministic_level_is_not_the_runs(tmp_path):
    levels = [[Raw(f"NPU deterministic level={level} for c{level}", "INFO")] for level in (0, 3)]
    write(Run([wrong("c0", extra=levels[0]), Case("c3", extra=levels[1])]), tmp_path)
    assert plan(analyze(tmp_path).cases[0].reproduce, tmp_path).settings["deterministic_level"] == "0"


def test_a_killed_run_of_rounds_names_each_case_once(tmp_path):
    cases = [Case("done"), Case("c1", outcome=Crashes()), Case("late")]
    run = Run(cases, only=["done", "c1", "late"], rounds=2)
    console = write(run, tmp_path, {"console", "table"}).console
    text = console.read_text()
    console.write_text(text[: text.index("\n", text.index("Testcase c1__rc0 finished")) + 1])
    report = analyze(tmp_path, command=Night(run).command)
    assert [rerun.cases for rerun in report.reruns] == [["c1", "late"]]
    assert plan(report.reruns[0].command, tmp_path).names == ["c1__rc0", "c1__rc1", "late__rc0", "late__rc1"]


def test_the_older_ttk_reads_a_table_made_from_one_with_a_byte_order_mark(tmp_path):
    table = write(Run([wrong(remark="备注")]), tmp_path).table
    table.write_bytes(b"\xef\xbb\xbf" + table.read_bytes())
    attached = [offer for offer in offers(analyze(tmp_path), tmp_path) if "失败用例集" in offer.command]
    assert attached and all(offer.plan(tmp_path, OLDER).names == ["c1"] for offer in attached)


def test_each_run_in_a_folder_keeps_its_own_table_and_settings(tmp_path):
    runs = {
        "a": Run([wrong("c1"), Case("c2", outcome=Crashes())], table="a.csv", console="a.log", plugin="/g/a"),
        "b": Run([wrong("c3"), Case("c4", outcome=Crashes())], table="b.csv", console="b.log", dl=2, pid=52000),
    }
    for run in runs.values():
        write(run, tmp_path)
    seen = set()
    for offer in offers(analyze(tmp_path), tmp_path):
        planned = offer.plan(tmp_path, NEWER)
        assert planned.names == offer.names
        if not offer.is_table_only:
            seen |= {
                (name, planned.settings.get("plugin"), planned.settings["deterministic_level"]) for name in offer.names
            }
    assert seen == {("c1", "/g/a", "0"), ("c2", "/g/a", "0"), ("c3", None, "2"), ("c4", None, "2")}


def test_a_rerun_of_several_frameworks_is_split(tmp_path):
    """ttk refuses a table that mixes them."""
    write(Run([Case("c1", "torch.abs", outcome=Crashes())], table="a.csv", console="a.log"), tmp_path)
    write(Run([Case("c2", "tf.abs", outcome=Crashes())], table="b.csv", console="b.log", pid=52000), tmp_path)
    found = offers(analyze(tmp_path), tmp_path)
    assert len(found) > 4 and all(offer.plan(tmp_path, NEWER).names == offer.names for offer in found)


@pytest.mark.parametrize("respelt", [str.upper, str.title, lambda header: header.replace("_", " ")])
def test_a_header_that_a_person_respelt_is_put_right_for_ttk(tmp_path, respelt):
    files = write(Run([wrong()]), tmp_path)
    before = plan("ttk e2e -i cases.csv", tmp_path).cases[0].inputs
    header, _, rows = files.table.read_text().partition("\n")
    files.table.write_text(f"Night of 10 November\n{respelt(header)}\n\n{rows}")
    attached = [offer for offer in offers(analyze(tmp_path), tmp_path) if "失败用例集" in offer.command]
    assert attached and all(offer.plan(tmp_path, OLDER).cases[0].inputs == before for offer in attached)
