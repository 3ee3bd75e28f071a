import pytest

from analyzer.signatures.library import load_library
from analyzer.signatures.searching import compiled, compiled_built_in


@pytest.mark.filterwarnings("error")
def test_both_engines_read_every_built_in_signature_alike():
    def reading(pattern, text):
        return (match := pattern.search(text)) and (match.span(), match.groupdict())

    for each in load_library().signatures.values():
        for text in (*each.examples, *each.near_misses):
            assert reading(compiled_built_in(each.pattern), text) == reading(compiled(each.pattern), text), each.id
