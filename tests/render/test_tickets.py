import csv
import io

from analyzer.records.report import Assignee, Owners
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


def test_one_ticket_for_each_operator_route_and_problem():
    run = report(
        case("a1", finding()),
        case("a2", finding()),
        case("a3", finding(modes=["aclnn"]), route="aclnn", api="aclnnAdd"),
        case("a4", finding("f2")),
        case("m1", finding(), operator="Mul"),
        case("ok"),
    )
    files = ticket_files(run, "zh")
    assert {name: names(text) for name, text in files.items() if name.endswith(".csv")} == {
        TABLE: ["a1", "a2"],
        "失败用例集_Add_aclnn_功能失败-EZ1001.csv": ["a3"],
        "失败用例集_Mul_torchair_功能失败-EZ1001.csv": ["m1"],
        "失败用例集_Add_torchair_功能失败-EZ1001+2.csv": ["a4"],
    }
    assert f"复现命令:python3 -m ttk e2e -i {TABLE} -c -o repro_a1.csv -t a1\n" in files[TICKET]
    assert render(run, "cannbot", "zh").split(SEPARATOR) == tickets(files)


def test_the_table_gives_ttk_the_case_as_it_was():
    inputs = {"tensor_view_shapes": "((2,),)", "tensor_dtypes": "('int8',)", "attributes": "{'a': \"x,y\",\n'b': 1}"}
    inputs |= {"absolute_precision": "-1e-08", "remark": "=1+1"}
    (row,) = rows(ticket_files(report(case("a1", finding(), inputs=inputs)), "zh")[TABLE])
    expected = {"testcase_name": "a1", "api_name": "torch.add"} | inputs
    assert {key: cell.strip() for key, cell in row.items()} == {k: v.replace("\n", " ") for k, v in expected.items()}


def test_without_the_cases_inputs_the_command_uses_the_batchs_table():
    run = report(case("a1", finding(), inputs={}))
    run.run.table = "all.csv"
    files = ticket_files(run, "zh")
    assert list(files) == [TICKET]
    assert " -i all.csv " in files[TICKET]


def test_the_names_to_rerun_are_one_word_for_a_shell():
    run = report(*(case(name, finding("e", **ENVIRONMENT), inputs={}) for name in ("add(2, 3)", "x;echo $HOME")))
    assert ticket_files(run, "zh")["重跑用例名_e2e.txt"].endswith("\n-t 'add(2, 3),x;echo $HOME'")


def test_victims_and_environment_failures_only_need_a_rerun():
    run = report(
        case("culprit", finding()),
        case("victim", finding(caused_by="culprit", operator_at_fault=False), operator="Mul"),
        case("skewed", finding("e", **ENVIRONMENT), operator="Abs"),
        case("both", finding("f2"), finding("e", **ENVIRONMENT), operator="Sin"),
        case("bare", finding("e", **ENVIRONMENT), operator="Abs", inputs={}),
    )
    files = ticket_files(run, "zh")
    assert names(files["重跑用例集_e2e.csv"]) == ["victim", "skewed"]
    assert files["重跑用例名_e2e.txt"].endswith("\n-t bare")
    assert names(files[TABLE]) == ["culprit"]
    assert "victim" in files[TICKET]
    assert [name.split("_")[1] for name in files if name.startswith("问题单_")] == ["Add", "Abs", "Sin"]
    assert "另一独立问题：Problem e happened，属环境问题。" in files["问题单_Sin_torchair_功能失败-EZ1001.txt"]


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
    (ticket,) = ticket_files(run, "zh").values()
    assert ticket.startswith("确定性问题描述:[功能问题-EZ1001][aclnnMm]")
    assert "\n复现命令:\n" in ticket
    assert "None" not in ticket
