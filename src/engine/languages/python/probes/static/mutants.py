"""Small faults to plant in a file, each as an edit of its bytes."""

import ast
import re

from ..edits import NOTE, Edits, call, traced
from ..source import closest, is_annotation, is_callee, is_for_type_checkers, is_prose, kind_of, last_name, walk

MAX_MUTANTS = 2000

OPERATORS = {
    ast.Lt: ("<", ["<=", ">="]), ast.LtE: ("<=", ["<", ">"]), ast.Gt: (">", [">=", "<="]), ast.GtE: (">=", [">", "<"]),
    ast.Eq: ("==", ["!="]), ast.NotEq: ("!=", ["=="]), ast.Is: ("is", ["is not"]), ast.IsNot: (r"is\s+not", ["is"]),
    ast.In: ("in", ["not in"]), ast.NotIn: (r"not\s+in", ["in"]), ast.And: ("and", ["or"]), ast.Or: ("or", ["and"]),
    ast.Add: (r"\+", ["-"]), ast.Sub: ("-", ["+"]), ast.Mult: (r"\*", ["/"]), ast.Div: ("/", ["*"]),
    ast.FloorDiv: ("//", ["/"]), ast.Mod: ("%", ["//"]), ast.Pow: (r"\*\*", ["*"]), ast.BitAnd: ("&", ["|"]),
    ast.BitOr: (r"\|", ["&"]), ast.LShift: ("<<", [">>"]), ast.RShift: (">>", ["<<"]),
}  # fmt: skip

PAIRS = [
    ("min", "max"),
    ("any", "all"),
    ("lower", "upper"),
    ("startswith", "endswith"),
    ("lstrip", "rstrip"),
    ("floor", "ceil"),
]
OPPOSITES = {**dict(PAIRS), **{b: a for a, b in PAIRS}, "strip": "lstrip", "sorted": "list", "reversed": "iter"}


def is_worth_mutating(node):
    """Before Python 3.12, nothing inside an f-string knows its place."""
    if isinstance(node, ast.JoinedStr) or is_prose(node) or is_annotation(node) or is_for_type_checkers(node):
        return False
    names = [node.test.left] if isinstance(getattr(node, "test", None), ast.Compare) else getattr(node, "targets", [])
    is_plumbing = any(last_name(each).startswith("__") or last_name(each) == "TYPE_CHECKING" for each in names)
    return not is_plumbing and not (kind_of(node).startswith("Match") and kind_of(node) != "Match")


def operators_in(node):
    if isinstance(node, ast.Compare):
        return zip([node.left, *node.comparators], node.ops, node.comparators)
    if isinstance(node, ast.BoolOp):
        return [(left, node.op, right) for left, right in zip(node.values, node.values[1:])]
    if isinstance(node, ast.AugAssign):
        return [(node.target, node.op, node.value)]
    return [(node.left, node.op, node.right)] if isinstance(node, ast.BinOp) else []


def replacements_for(node):
    parent = node.parent
    if isinstance(parent, (ast.If, ast.IfExp)) and parent.test is node:
        yield from ("(True)", "(False)")
    if isinstance(node, ast.Constant):
        if isinstance(node.value, bool):
            yield str(not node.value)
        elif isinstance(node.value, (int, float)) and abs(node.value) < 1e15:
            yield f"({node.value + 1})"
        elif isinstance(node.value, str) and not closest(node, ast.Raise):
            yield '""' if node.value else '"?"'
    elif isinstance(parent, ast.Return):
        yield "(None)"
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, (ast.Not, ast.USub)):
        yield f"({ast.unparse(node.operand)})"
    elif isinstance(node, (ast.Break, ast.Continue)):
        yield "continue" if isinstance(node, ast.Break) else "break"
    elif isinstance(node, ast.Raise) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)):
        yield "pass"


def brief(data):
    text = " ".join(data.decode(errors="replace").split())
    return text if len(text) <= 40 else f"{text[:39]}…"


def find_mutants(source):
    """(the mutant, its node, that node's text with the mutant in it) for each."""
    data, span = source.data, source.span
    mutants = []

    def add(node, start, end, replacement, told=None):
        first, last = span(node)
        after = data[first:start] + (told or replacement).encode() + data[end:last]
        if brief(after) == brief(data[first:last]):
            first, last, after = start, end, (told or replacement).encode()
        description = f"`{brief(data[first:last])}` becomes `{brief(after)}`"
        line = node.lineno + data.count(b"\n", span(node)[0], start)
        mutant = {"start": start, "end": end, "replacement": replacement, "line": line, "description": description}
        mutants.append((mutant, node, data[span(node)[0] : start] + replacement.encode() + data[end : span(node)[1]]))

    for node in walk(source.tree, is_worth_mutating):
        for left, operator, right in operators_in(node):
            pattern, others = OPERATORS.get(type(operator), ("", []))
            gap = span(left)[1], span(right)[0]
            found = b"#" not in data[gap[0] : gap[1]] and re.compile(pattern.encode()).search(data, *gap)
            for other in others if found else []:
                add(node, *found.span(), other)
        for replacement in replacements_for(node):
            add(node, *span(node), replacement, re.sub(r"^\((.*)\)$", r"\1", replacement))
        if isinstance(node, (ast.Name, ast.Attribute)) and is_callee(node) and last_name(node) in OPPOSITES:
            end = span(node)[1]
            add(node.parent, end - len(last_name(node)), end, OPPOSITES[last_name(node)])
    return mutants[:: -(-len(mutants) // MAX_MUTANTS) or 1]


def with_switches(source, chosen, key):
    """The file with each chosen mutant beside its original, behind a switch."""
    mutants, edits = find_mutants(source), Edits()
    for number, (_, node, text) in enumerate(mutants[index] for index in chosen):
        is_on = call(NOTE, number + 1)
        if isinstance(node, ast.expr):
            mutated = ast.parse(b"(" + text + b")", mode="eval").body
            edits.add(node, lambda original, parts=(is_on, mutated): ast.IfExp(*parts, original))
        else:
            edits.add(node, lambda original, parts=(is_on, ast.parse(text).body): ast.If(*parts, [original]))
    return traced(edits.applied(source.tree), key)
