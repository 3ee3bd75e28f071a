"""The harnesses, in the order in which they give their tests."""

from analyzer.harnesses.protocol import Registration

_TTK_RECORD = (b" [INFO] [", b" [ERROR] [", b" [WARNING] [", b" [CRITICAL] [", b" [DEBUG] [", b" [COMPARE] [")
_TTK_BLOCK = (
    b"PRECISION_STATUS:",
    b"GOLD: ",
    b"RealIndex:",
    b"| STATUS ",
    b"| MODE ",
    b"Result Summary",
    b"(Device Total",
)

HARNESSES = {
    "ttk": Registration("ttk.harness", _TTK_RECORD + _TTK_BLOCK, rb'name"? *[,;\t|\r\n]|\Apk\x03\x04'),
}
