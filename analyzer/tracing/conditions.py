"""The condition under which a statement prints, with the logged values put in, and what would pass it."""

import operator
import re
from collections.abc import Callable, Iterator

from msgspec import Struct
from tree_sitter import Node as Tree

from analyzer.contracts.code.source import parse
from analyzer.contracts.code.syntax import text
from analyzer.tracing.repository import CONSTANT_NAME, INTEGER
from analyzer.tracing.spelling import expression
from analyzer.tracing.statements import MARK, Statement

_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">", "&&": "||", "||": "&&"}
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_HINT = re.compile(r"(?:un)?likely|__builtin_expect|static_cast<.*>", re.DOTALL)
# Calls that turn a value into text for the log.
_SHOWS = re.compile(r"(?i)(?:\w+::)*\w*(?:to_?(?:serial|ascend)?_?str(?:ing)?|2str(?:ing)?|DTypeStr)|(?:std::)?string")
_TEXT_OF = re.compile(r"\.\s*(?:c_str|GetString)$")
_STATUS = re.compile(r"SUCCESS|FAILED|STATUS_|\bE?OK\b")
_OPAQUE = ("for_statement", "for_range_loop", "while_statement", "case_statement", "lambda_expression", "catch_clause")
_EXIT = re.compile(r"\b(?:return|continue|break|goto)\b")
_LONGEST = 2000


class Condition(Struct, frozen=True):
    held: str
    values: dict[str, str]
    evaluated: str | None
    passes_if: str | None
    is_contradicted: bool = False  # by the logged values, so other code ran


def condition_of(statement: Statement) -> Condition | None:
    """That of the innermost branch, where the statement lies directly in one."""
    guard = _guard(statement)
    if guard is None or len(guard) > _LONGEST or "_ANY_" in guard or not (tree := expression(guard)):
        return None
    tree = _bare(tree)
    if tree.type in ("true", "false", "number_literal"):
        return None
    logged = _logged_values(statement)
    constants = {
        name: number
        for name in CONSTANT_NAME.findall(guard)
        if (number := statement.repository.integer(name, statement.path))
    }
    plain, valued = _Writer({}), _Writer(constants | logged)
    if valued.truth(tree) is False:
        return Condition(plain.written(tree), {}, None, None, is_contradicted=True)
    valued.used.clear()
    held, evaluated = plain.written(tree), valued.written(*_culprit(tree, valued) or (tree, False))
    # What was compared with stays a value; what the caller gave goes back to its name.
    limits = constants | {name: logged[name] for name in _limits(tree) if name in logged}
    passes_if = _Writer(limits).written(tree, negated=True) if _shows_what_passes(tree) else None
    return Condition(held, valued.used, evaluated if valued.used.keys() & logged.keys() else None, passes_if)


def agrees_with_constants(statement: Statement) -> bool:
    """Whether each constant that it prints has the logged value."""
    return all(
        number == value
        for name, value in _logged_values(statement).items()
        if CONSTANT_NAME.fullmatch(name) and (number := statement.repository.integer(name, statement.path))
    )


def _guard(statement: Statement) -> str | None:
    body, call = statement.block.body, statement.call
    for code in (statement.expansion, body[: call.start] + statement.expansion + body[call.end :]):
        root = parse(b"void f() {%s;}" % code.replace(MARK, f"{MARK}()").encode())
        at = root.start_byte + (root.text or b"").find(MARK.encode())
        node = root.descendant_for_byte_range(at, at + 1)
        while node and (parent := node.parent):
            if parent.type in (*_OPAQUE, "ERROR") or _follows_an_exit(node, parent):
                return None
            if parent.type == "if_statement" and (clause := parent.child_by_field_name("condition")):
                if node == clause or clause.has_error:
                    return None
                test = text(clause.child_by_field_name("value"))
                return " && ".join(f"!({each})" for each in _chain(parent)) if node.type == "else_clause" else test
            node = parent
    return None


def _follows_an_exit(node: Tree, block: Tree) -> bool:
    """Then what failed is the earlier test, and the branch's own condition only led there."""
    earlier = (each for each in block.named_children if each.end_byte <= node.start_byte)
    return block.type == "compound_statement" and any(
        each.type == "if_statement" and _EXIT.search(text(each)) for each in earlier
    )


def _chain(branch: Tree) -> list[str]:
    """The tests of an `if`, and of those whose `else` it is."""
    earlier = branch.parent.parent if branch.parent and branch.parent.type == "else_clause" else None
    return [*(_chain(earlier) if earlier else []), text(branch.child_by_field_name("condition"))]


def _sign(tree: Tree) -> str:
    sign = text(tree.child_by_field_name("operator"))
    return {"and": "&&", "or": "||", "not": "!"}.get(sign, sign)


def _called(tree: Tree) -> tuple[str, list[Tree]]:
    if tree.type != "call_expression":
        return "", []
    return text(tree.named_children[0]), tree.named_children[1].named_children


def _bare(tree: Tree) -> Tree:
    """Without brackets, casts and branch hints."""
    name, arguments = _called(tree)
    if tree.type in ("parenthesized_expression", "cast_expression") and tree.named_children:
        return _bare(tree.named_children[-1])
    return _bare(arguments[0]) if arguments and _HINT.fullmatch(name) else tree


def _key(tree: Tree) -> str:
    return re.sub(r"\((\w+)\)(?=->|\.)", r"\1", " ".join(text(tree).split()))


def _logged_values(statement: Statement) -> dict[str, str]:
    values = {}
    before = statement.block.body[: statement.call.start]
    for hole, value in statement.fit.values:
        tree = expression(hole.expression) if value and hole.expression else None
        if not tree:
            continue
        name = _key(_shown(tree))
        values[name] = value = _as_literal(value, hole.conversion)
        # The test may use the expression that a local variable was set to, and never again.
        settings = re.findall(rf"\b{name}\s*([-+*/%|&]?=(?!=)[^;]*|\+\+|--)", before) if name.isidentifier() else []
        if len(settings) == 1 and settings[0][0] == "=" and (given := expression(settings[0][1:])):
            given = _shown(given)
            if given.type in ("call_expression", "identifier", "field_expression"):
                values.setdefault(_key(given), value)
    return values


def _as_literal(value: str, conversion: str) -> str:
    """What `%x` or `%.0f` printed must not be read as a decimal integer."""
    if conversion in ("x", "X"):
        return "0x" + value.lower().removeprefix("0x")
    return f"{value}.0" if conversion in ("f", "g") and INTEGER.fullmatch(value) else value


def _shown(tree: Tree) -> Tree:
    tree = _bare(tree)
    name, arguments = _called(tree)
    if _TEXT_OF.search(name):
        return _shown(tree.named_children[0].named_children[0])
    return _shown(arguments[0]) if len(arguments) == 1 and _SHOWS.fullmatch(name) else tree


def _tests(tree: Tree) -> Iterator[Tree]:
    tree = _bare(tree)
    if _sign(tree) in ("&&", "||", "!"):
        for child in tree.named_children:
            yield from _tests(child)
    else:
        yield tree


def _is_list_test(tree: Tree) -> bool:
    name, arguments = _called(tree)
    return name.endswith("CheckType") and len(arguments) == 2


def _limits(tree: Tree) -> list[str]:
    return [_key(_bare(_called(test)[1][1])) for test in _tests(tree) if _is_list_test(test)]


def _shows_what_passes(tree: Tree) -> bool:
    """That a callee must succeed says nothing."""
    tests = list(_tests(tree))
    telling = [
        _is_list_test(test) or (_sign(test) in _COMPARISONS and not _STATUS.search(text(test))) for test in tests
    ]
    return any(telling)


def _culprit(tree: Tree, writer: "_Writer", negated: bool = False) -> tuple[Tree, bool] | None:
    """Of `a || b`, the comparison that the values show to be true, and whether it stands negated."""
    tree = _bare(tree)
    if _sign(tree) == "!":
        return _culprit(tree.named_children[0], writer, not negated)
    if _sign(tree) == ("&&" if negated else "||"):
        return next(filter(None, (_culprit(side, writer, negated) for side in tree.named_children)), None)
    return (tree, negated) if _sign(tree) in _COMPARISONS and writer.truth(tree) is (not negated) else None


class _Writer:
    """Writes a condition on one line, with negations moved inwards and known values in place."""

    def __init__(self, values: dict[str, str]) -> None:
        self._values = values
        self.used: dict[str, str] = {}

    def written(self, tree: Tree, negated: bool = False, within: str = "") -> str:
        tree = _bare(tree)
        sign, sides = _sign(tree), tree.named_children
        if sign == "!":
            return self.written(sides[0], not negated, within)
        shown = _OPPOSITE.get(sign, sign) if negated else sign
        if sign in ("&&", "||"):
            both = f" {shown} ".join(self.written(side, negated, shown) for side in sides)
            return f"({both})" if within not in ("", shown) else both
        if sign in _COMPARISONS:
            return f" {shown} ".join(map(self._term, sides))
        if _is_list_test(tree):
            return (" not in " if negated else " in ").join(map(self._term, _called(tree)[1]))
        term = self._term(tree)
        return term if not negated else f"!({term})" if tree.type.startswith(("binary", "condition")) else f"!{term}"

    def truth(self, tree: Tree) -> bool | None:
        tree = _bare(tree)
        if (sign := _sign(tree)) in ("!", "&&", "||"):
            answers = set(map(self.truth, tree.named_children))
            if sign == "!":
                return None if None in answers else not answers.pop()
            decisive = sign == "||"
            return decisive if decisive in answers else None if None in answers else not decisive
        if sign not in _COMPARISONS:
            return None
        left, right = (INTEGER.fullmatch(self._term(side)) for side in tree.named_children)
        if not (left and right) or {"-", "u"} <= set(f"{left[0]}{right[0]}".lower()):  # C makes both unsigned
            return None
        return _COMPARISONS[sign](int(left[1]), int(right[1]))

    def _term(self, tree: Tree) -> str:
        bare = _bare(tree)
        if (key := _key(bare)) in self._values:
            self.used[key] = self._values[key]
            return self._values[key]
        if bare != tree:
            return f"({self._term(bare)})" if bare.type.startswith(("binary", "condition")) else self._term(bare)
        if not tree.children or tree.type in ("string_literal", "char_literal", "qualified_identifier"):
            return _key(tree)
        if tree.type == "field_expression":  # `shape.GetDim(0)` with the shape's value in it would read as nonsense
            return _key(tree)
        written, position = "", tree.start_byte
        for child in tree.children:
            written += " " * (child.start_byte > position and not written.endswith("("))
            if child.type == "argument_list":
                written += f"({', '.join(map(self._term, child.named_children))})"
            else:
                written += self._term(child)
            position = child.end_byte
        return written
