import re
from pathlib import Path

import pytest

import analyzer
from analyzer.render import text

ROOT = Path(__file__).parent.parent
PERCENT = re.compile(r"\d(?=%)")  # the last digit of a confidence moves with each training


@pytest.mark.parametrize(("block", "sample"), [(0, "complex32-copy"), (1, "pytest")])
@pytest.mark.parametrize(("readme", "lang"), [("README.md", "en"), ("README.zh-CN.md", "zh")])
def test_the_output_shown_is_real(readme, lang, block, sample):
    shown = re.findall(r"```text\n(.*?)```", (ROOT / readme).read_text(), re.DOTALL)[block]
    printed = text.render(analyzer.analyze(ROOT / "samples" / sample, lang=lang), lang)
    for line in shown.splitlines():
        assert PERCENT.sub("", re.sub(r"^ +(?:Next|下一步) +", "", line).strip()) in PERCENT.sub("", printed)
