from xml.etree import ElementTree

from analyzer.records.dumps import ErrorMap, Plot
from analyzer.render.dump_figures import figures
from analyzer.render.dump_line import blocks, caption
from tests.dumps.example import EXAMPLE


def test_the_line_has_a_block_for_each_stretch():
    assert blocks(EXAMPLE) == "0 ··█▄···· 31"
    assert caption(EXAMPLE, "en") == "Where the 6 wrong elements of 32 lie (shape 4×8)"


def test_the_map_marks_the_wrong_cells():
    errors, plot = ElementTree.fromstring(f"<p>{figures(EXAMPLE, 'zh')}</p>")
    assert [path.get("d") for path in errors.iter("path")] == ["M0 1h6v1H0z"]
    assert [path.get("d").count("h0") for path in plot.iter("path")] == [0, 2, 2]


def test_an_edited_report_draws_no_markup_of_its_own():
    edited = EXAMPLE.model_copy(
        update={
            "strip": "\x1b[2J",
            "map": ErrorMap(row_length=8, cells=["<script>"]),
            "plot": Plot(wrong=[(-1.7e308, 1.7e308)]),
        }
    )
    assert "script" not in figures(edited, "en") and "nan" not in figures(edited, "en")
    assert blocks(edited).isprintable()


def test_a_case_without_pictures_draws_nothing():
    assert not figures(EXAMPLE.model_copy(update={"map": None, "plot": None}), "en")
