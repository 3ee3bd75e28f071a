import csv
import io
import json
import re

import pytest

from analyzer.records.commands import Rerun, TableCommand
from analyzer.records.own_output import is_own_output
from analyzer.records.report import Assignee, Evidence, Owners, Run
from analyzer.records.wording import say
from analyzer.render.cannbot import SEPARATOR
from analyzer.render.formats import render
from analyzer.render.ticket_files import ticket_files
from tests.render.reports import case, finding, report

ENVIRONMENT = {"cause": "version_skew", "category": "environment", "operator_at_fault": False, "codes": []}
TABLE = "失败用例集_Add_torchair_功能失败-EZ1001.csv"
TICKET = "问题单_Add_torchair_功能失败-EZ1001.txt"


def rows(table):
    return list(csv.DictReader(io.StringIO(table.removeprefix("\ufeff"))))


def names(table):
    return [row["testcase_name"] for row in rows(table)]


def tickets(files):
    return [text for name, text in files.items() if name.startswith("问题单_")]


def index(files):
    return json.loads(files["index.json"])


def test_one_ticket_for_each_problem_with_a_table_for_each_route():
    run = report(
        case("a1", finding()),
        case("a2", finding()),
        case("a3", finding(modes=["aclnn"]), route="aclnn", api="aclnnAdd"),
        case("a4", finding("f2")),
        case("ok"),
    )
    files = ticket_files(run, "zh")
    tables = {
        TABLE: ["a1", "a2"],
        "失败用例集_Add_aclnn_功能失败-EZ1001.csv": ["a3"],
        "失败用例集_Add_torchair_功能失败-EZ1001+2.csv": ["a4"],
    }
    assert {name: names(text) for name, text in files.items() if name.endswith(".csv")} == tables
    assert [entry["attachments"] for entry in index(files)] == [[*tables][:2], [*tables][2:]]
    assert files[TICKET].startswith("确定性问题描述:[功能问题-EZ1001][Add]Add算子存在 功能问题-EZ1001")
    assert re.search(f"复现命令:python3 -m ttk e2e -i {TABLE} .*-t a1\n", files[TICKET])
    assert "\n通路:torchair,aclnn\n" in files[TICKET]
    assert render(run, "cannbot", "zh").split(SEPARATOR) == tickets(files)


def test_a_framework_problem_is_one_ticket_against_the_framework():
    copy = {"category": "framework", "operator_at_fault": False, "api": "aclnnInplaceCopy"}
    operators = ["Add", "Mul", "Sin", "Cos", "Tan"]
    owners = Owners(operator={"Add": Assignee(developer="math")})
    cases = [case(f"{op}{n}", finding(**copy), operator=op, shapes=f"({n},)") for op in operators for n in range(4)]
    run = report(*cases, owners=owners, run=Run(soc="Ascend910B3"))
    run.groups[0].last_passed = "2026-01-07"
    files = ticket_files(run, "zh")
    (entry,) = index(files)
    assert entry["file"] == "问题单_aclnnInplaceCopy_torchair_功能失败-EZ1001.txt"
    assert entry["title"].startswith("[功能问题-EZ1001][框架/底层库问题]")
    assert entry["assignee"] is None
    lines = files[entry["file"]].splitlines()
    assert {"问题指纹:f1", "芯片:Ascend910B3", "最近通过:2026-01-07", "涉及算子:Add,Mul,Sin,Cos,Tan"} <= set(lines)
    assert "用例名:" + ",".join(each.name for each in cases) in lines
    inputs = [line.split()[1] for line in lines if line.startswith("| ")][1:]
    assert inputs == ["Add0", "Mul0", "Sin0", "Cos0", "Tan0", "Add1", "Mul1", "Sin1", "……另有"]
    assert len(names(files[entry["attachments"][0]])) == 20


def test_the_index_sets_filed_problems_apart():
    run = report(*(case(name, finding(name), operator=name) for name in ("Filed", "Old", "New")))
    run.groups[0].known_issue, run.groups[1].state = "https://example.com/7", "ongoing"
    files = ticket_files(run, "zh")
    assert [(entry["state"], entry["link"], entry["file"].startswith("filed/")) for entry in index(files)] == [
        ("ongoing", None, False),
        ("new", None, False),
        ("filed", "https://example.com/7", True),
    ]
    assert all(name in files for entry in index(files) for name in [entry["file"], *entry["attachments"]])
    assert is_own_output(files["index.json"].encode())
    assert is_own_output(files["run.json"].encode())


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_raw_metrics_and_advice_for_whoever_runs_the_analysis_are_left_out(lang):
    noise = ["{'eager': {0: {'rtol': 0.001, 'pass': True}}}", "| EAGER  | 5.070 | 85.675 | 100.0% |"]
    lines = [Evidence(file="a", line=1, text=text) for text in [*noise, "| Golden Dtypes: ('float16',) |"]]
    advice = [say("advice.ops_repo")[lang], say("advice.framework", operator="Add")[lang], "Add the dtype."]
    found = finding(advice=advice)
    found.evidence += lines
    ticket = render(report(case("a", found)), "cannbot", lang, lang)
    assert [word for word in ("rtol", "85.675", "--ops-repo", "torchair)", "torchair）", "②") if word in ticket] == []
    assert "Add the dtype" in ticket
    assert "`Golden Dtypes: ('float16',)`" in ticket


def test_a_ticket_does_not_grow_with_the_other_problems_of_its_log():
    def longest(problems):
        run = report(case("a.log", *(finding(f"f{n:03}") for n in range(problems)), route=None))
        return max(map(len, tickets(ticket_files(run, "zh"))))

    assert longest(200) == longest(10)


def test_the_names_of_very_many_cases_go_into_a_file():
    run = report(*(case(f"t{n}", finding(), route=None) for n in range(300)))
    files = ticket_files(run, "zh")
    (entry,) = index(files)
    (listed,) = entry["attachments"]
    assert files[listed].splitlines()[1:] == [f"t{n}" for n in range(300)]
    assert listed in files[entry["file"]]


def test_the_table_gives_ttk_the_case_as_it_was():
    inputs = {"tensor_view_shapes": "((2,),)", "tensor_dtypes": "('int8',)", "attributes": "{'a': \"x,y\",\n'b': 1}"}
    inputs |= {"absolute_precision": "-1e-08", "remark": "=1+1"}
    (row,) = rows(ticket_files(report(case("a1", finding(), inputs=inputs)), "zh")[TABLE])
    expected = {"testcase_name": "a1", "api_name": "torch.add"} | inputs
    assert {key: cell.strip() for key, cell in row.items()} == {k: v.replace("\n", " ") for k, v in expected.items()}


def test_without_the_cases_inputs_the_command_uses_the_batchs_table():
    run = report(case("a1", finding(), inputs={}))
    files = ticket_files(run, "zh")
    assert not [name for name in files if name.endswith(".csv")]
    assert " -i cases.csv " in files[TICKET]


def test_the_names_to_rerun_are_one_word_for_a_shell():
    run = report(reruns=[Rerun(cases=["add(2, 3)", "x;echo $HOME"], kind="e2e", command=None)])
    assert ticket_files(run, "zh")["重跑用例名_e2e.txt"].endswith("\n# add(2, 3)\n-t 'x;echo $HOME'")


def test_the_cases_to_rerun_get_a_table_and_its_command():
    victim = case("victim", finding(caused_by="culprit", operator_at_fault=False), operator="Mul")
    from_table = TableCommand(kind="e2e", before="ttk e2e -i", after="-o again.csv")
    rerun = Rerun(cases=["victim"], kind="e2e", command=None, rows=[victim.inputs], from_table=from_table)
    files = ticket_files(report(case("culprit", finding()), victim, reruns=[rerun]), "zh")
    assert names(files["重跑用例集_e2e.csv"]) == ["victim"]
    assert files["重跑命令_e2e.txt"].splitlines()[1:] == ["ttk e2e -i 重跑用例集_e2e.csv -o again.csv"]
    assert names(files[TABLE]) == ["culprit"]
    assert "victim" in files[TICKET]


def test_a_case_with_two_problems_is_in_two_tickets():
    run = report(
        case("skewed", finding("e", **ENVIRONMENT), operator="Abs"),
        case("both", finding("f2"), finding("e", **ENVIRONMENT), operator="Sin"),
    )
    files = ticket_files(run, "zh")
    assert [name.split("_")[1] for name in files if name.startswith("问题单_")] == ["environment", "Sin"]
    assert (
        "另一独立问题：Problem e happened，属环境问题，另行提单。" in files["问题单_Sin_torchair_功能失败-EZ1001.txt"]
    )


def test_fields_that_nothing_gives_stay_empty():
    lines = render(report(case("a1", finding())), "cannbot", "zh").splitlines()
    assert {"golden版本:", "golden链接:", "cann版本:", "ttk版本:", "用例链接:", "开发责任人:", "PL:"} <= set(lines)


def test_a_cleared_operators_ticket_goes_to_the_categorys_people():
    owners = Owners(operator={"Add": Assignee(developer="math")}, category={"environment": Assignee(developer="ci")})
    run = report(case("a1", finding()), case("a2", finding("e", **ENVIRONMENT)), owners=owners)
    first, second = tickets(ticket_files(run, "zh"))
    assert "\n开发责任人:math\n" in first
    assert "\n开发责任人:ci\n" in second


def test_a_plain_log_gets_a_ticket_without_a_command():
    run = report(case("serve.log", finding(api="aclnnMm", modes=[]), route=None, operator=None, api=None))
    (ticket,) = tickets(ticket_files(run, "zh"))
    assert ticket.startswith("确定性问题描述:[功能问题-EZ1001][算子缺陷]Problem f1")
    assert "\n复现命令:\n" in ticket
    assert "None" not in ticket
