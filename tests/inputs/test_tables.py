"""A table as a spreadsheet saves it again gives the clean table's answer."""

import csv
import gzip

import pytest

from analyzer import TriageError, analyze
from tests.inputs.packing import rows_of, table, workbook, zipped
from tests.inputs.texts import CASES, CHAINED, CONSOLE, RESULTS, analyze_bytes, answer, clean, fill

ROWS = rows_of(RESULTS)
TITLE = [["昨晚的结果, 2026-11-10 20:00:00"], []]


def _shares(rows, spell):
    return [[spell(float(cell[:-1])) if cell.endswith(".0%") else cell for cell in row] for row in rows]


def _without(column, rows):
    at = rows[0].index(column)
    return [row[:at] + row[at + 1 :] for row in rows]


def _trimmed(row):
    return row[: max(at for at, cell in enumerate(row) if cell) + 1]


# Each way to save the rows, and the number of lines that it puts before them.
SAVED = {
    "gb18030": (lambda rows: table(rows).encode("gb18030"), 0),
    "byte-order mark": (lambda rows: table(rows, quoting=csv.QUOTE_ALL).encode("utf-8-sig"), 0),
    "unicode text": (lambda rows: table(rows, delimiter="\t").encode("utf-16"), 0),
    "semicolons": (lambda rows: "sep=;\r\n" + table(rows, delimiter=";"), 1),
    "decimal commas": (lambda rows: table(_shares(rows, lambda n: f"{n:.2f}%".replace(".", ",")), delimiter=";"), 0),
    "shares as fractions": (lambda rows: table(_shares(rows, lambda n: f"{n / 100:g}")), 0),
    "line feeds": (lambda rows: table(rows, lineterminator="\n").rstrip("\n"), 0),
    "carriage returns": (lambda rows: table(rows, lineterminator="\r"), 0),
    "reordered": (lambda rows: table(row[::-1] for row in rows), 0),
    "capitals": (lambda rows: table([[name.replace("_", " ").title() for name in rows[0]], *rows[1:]]), 0),
    "index and notes": (lambda rows: table([at or "", *row, "备注"] for at, row in enumerate(rows)), 0),
    "trailing cells trimmed": (lambda rows: table(map(_trimmed, rows)), 0),
    "empty rows": (lambda rows: table([[]] * 30 + rows + [[""] * len(rows[0]), []]), 30),
    "title": (lambda rows: table(TITLE + rows).encode("gb18030"), 2),
    "total": (lambda rows: table([*rows, ["Total", "7", *[""] * (len(rows[0]) - 2)], ["Checked by Li"]]), 0),
    "nul runs": (lambda rows: table(rows) + "\0" * 5000, 0),
    "gzip": (lambda rows: gzip.compress(table(rows).encode()), 0),
    "xlsx": (lambda rows: workbook(rows), 0),
    "xlsx with a cover": (lambda rows: workbook([["说明"]], TITLE + _shares(rows, lambda n: n / 100)), 2),
    "xlsx in a zip": (lambda rows: zipped({"r.xlsx": workbook(rows)}), 0),
}


@pytest.mark.parametrize("way", SAVED)
def test_saved_result_table(way):
    save, shift = SAVED[way]
    assert answer(analyze_bytes(save(ROWS)), shift) == clean(RESULTS)


@pytest.mark.parametrize("way", SAVED)
def test_saved_case_table(way, tmp_path):
    def details(name, content):
        report = analyze(fill(tmp_path / name, {"console.log": CONSOLE, "cases": content}))
        return answer(report), [(case.inputs.get("tensor_dtypes"), case.shapes) for case in report.cases]

    saved = details("saved", SAVED[way][0](rows_of(CASES)))
    assert saved == details("clean", CASES)
    assert ("('bool',)", "((2, 3),)") in saved[1]


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
@pytest.mark.parametrize("name", ["用例", "空", "目录_1", "℃", "café"])
def test_table_with_little_chinese(encoding, name):
    assert analyze_bytes(RESULTS.replace("加法_02", name).encode(encoding)).cases[1].name == name


def test_cell_of_many_megabytes():
    rows = rows_of(RESULTS)
    rows[1][rows[0].index("attributes")] = str({"values": [0.5] * 2_000_000})
    rows[2][rows[0].index("eager_precision")] += " | " + "0x12c1 " * 1_000_000
    assert answer(analyze_bytes(table(rows))) == clean(RESULTS)


def test_damaged_metrics_cell_is_passed_over_quietly(recwarn):
    rows = rows_of(RESULTS)
    rows[3][rows[0].index("precision_metrics")] = "{'cst': 1if}"
    assert analyze_bytes(table(rows)).cases[2].status == "failed"
    assert not recwarn


def test_tables_joined_with_cat():
    joined = table(ROWS[:3]) + "\ufeff" + table(row[::-1] for row in [ROWS[0], *ROWS[3:]])
    assert answer(analyze_bytes(joined), lines=False) == clean(RESULTS, lines=False)


def test_table_cut_anywhere_keeps_its_whole_rows_and_says_so():
    start = len(table(ROWS[:3]))
    for end in range(start + 1, len(table(ROWS[:4])) - 30, 37):
        report = analyze_bytes(RESULTS[:end])
        assert [case.name for case in report.cases] == [row[0] for row in ROWS[1:3]]
        assert [entry.reason for entry in report.unread] == ["the row on line 4 is cut off"]


def test_quote_left_open_is_reported():
    report = analyze_bytes('testcase_name,precision_status\na,PASS\nb,"FAIL\nc,FAIL\n')
    assert [entry.reason for entry in report.unread] == ["the row on line 3 is cut off"]


@pytest.mark.parametrize("column", ["testcase_name", "precision_status"])
def test_result_table_without_a_needed_column(column):
    with pytest.raises(TriageError, match=f"without a {column} column"):
        analyze_bytes(table(_without(column, ROWS)))


def test_table_in_another_encoding_is_refused():
    with pytest.raises(TriageError, match="save it as UTF-8"):
        analyze_bytes(RESULTS.replace("加法_02", "café").encode("cp1252", "ignore"))


@pytest.mark.parametrize(
    "opening",
    [
        "api_name\n",
        "op_name, dtype, shape\n",
        "missing column testcase_name, stopping\n",
        "columns: index,testcase_name,api_name\n",
        "2026-03-02 10:15:00 INFO read testcase_name,api_name,tensor_dtypes\n",
        "+ head -1 cases.csv\ntestcase_name,api_name\n",
        f"+ cat cases.csv\n{CASES}",
        CASES + CASES.partition("\n")[2] * 40,
    ],
    ids=range(8),
)
def test_log_that_mentions_columns_is_a_log(opening):
    assert answer(analyze_bytes(opening + CHAINED), opening.count("\n")) == clean(CHAINED)


def test_other_workbooks_are_only_counted(tmp_path):
    report = analyze(fill(tmp_path, {"a.log": CHAINED, "budget.xlsx": workbook([["name", "cost"], ["a", 1]])}))
    assert (answer(report), report.run.binary_files) == (clean(CHAINED), 1)


def test_damaged_workbook(tmp_path):
    report = analyze(fill(tmp_path, {"a.log": CHAINED, "r.xlsx": zipped({"xl/workbook.xml": "<a"})}))
    assert [entry.file for entry in report.unread] == ["r.xlsx"]
