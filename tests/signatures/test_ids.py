from analyzer.signatures import ids as known
from analyzer.signatures.library import load_library


def test_every_signature_that_a_rule_names_exists():
    values = [value for name, value in vars(known).items() if name.isupper() and isinstance(value, str | tuple)]
    named = [each for value in values for each in ([value] if isinstance(value, str) else value) if "." in each]
    ids = load_library().signatures
    assert known.OUT_OF_BOUNDS in named
    assert [start for start in named if not any(name.startswith(start) for name in ids)] == []
