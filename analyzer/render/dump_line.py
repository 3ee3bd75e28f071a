"""Where an output is wrong, as one line of blocks for terminals and tickets."""

from analyzer.records.dumps import DumpAnalysis
from analyzer.records.vocabulary import Lang
from analyzer.records.wording import say

_BLOCKS = dict(zip("0123456789", "·▁▂▃▄▄▅▆▇█", strict=True))


def blocks(dump: DumpAnalysis) -> str:
    """`0 ······██········ 19,199`: a taller block is a stretch with more wrong elements. Holds no log text."""
    return f"0 {''.join(_BLOCKS.get(digit, '?') for digit in dump.strip)} {dump.elements - 1:,}"


def caption(dump: DumpAnalysis, lang: Lang) -> str:
    """What the blocks and the pictures show. Holds no log text."""
    shape = "×".join(map(str, dump.shape)) or "1"
    return say("dump.picture.caption", wrong=f"{dump.wrong:,}", elements=f"{dump.elements:,}", shape=shape)[lang]
