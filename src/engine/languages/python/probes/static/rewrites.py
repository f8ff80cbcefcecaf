"""Edits that keep what a file does: comparisons and conditional expressions turned round, locals renamed."""

import ast
import re

from ..scopes import DEFS
from ..source import closest, is_annotation, kind_of, own_nodes, walk

MAX_REWRITES = 300
MIRRORED = {ast.Lt: ">", ast.Gt: "<", ast.LtE: ">=", ast.GtE: "<=", ast.Eq: "==", ast.NotEq: "!="}
NEGATED = {ast.IsNot: "is", ast.NotIn: "in"}
READS_NAMES = re.compile(rb"\b(locals|vars|eval|exec|_getframe|currentframe)\(")


def is_plain(node):
    return isinstance(node, (ast.Name, ast.Constant)) or isinstance(node, ast.Attribute) and is_plain(node.value)


def is_tight(node):
    return is_plain(node) or isinstance(node, (ast.Call, ast.Subscript))


def respellings(node):
    """Written anew from the tree, which puts in the brackets that are needed."""
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        sides, operator = (node.left, node.comparators[0]), type(node.ops[0])
        left, right = map(ast.unparse, sides)
        # A call may change what the other side reads, unless that is a constant.
        may_turn = all(map(is_plain, sides)) or any(isinstance(side, ast.Constant) for side in sides)
        if all(map(is_tight, sides)) and operator in MIRRORED and may_turn:
            yield f"{right} {MIRRORED[operator]} {left}"
        if all(map(is_tight, sides)) and operator in NEGATED:
            yield f"not ({left} {NEGATED[operator]} {right})"
    if isinstance(node, ast.IfExp):
        is_negated = isinstance(node.test, ast.UnaryOp) and isinstance(node.test.op, ast.Not)
        test = node.test.operand if is_negated else ast.UnaryOp(ast.Not(), node.test)
        yield ast.unparse(ast.IfExp(test, node.orelse, node.body))


def renamings(function, data, span):
    body = data[slice(*span(function))]
    stored = {each.id for each in own_nodes(function) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    for name in sorted(each for each in stored if re.fullmatch("[a-z][a-z0-9_]*", each)):
        uses = [each for each in own_nodes(function) if isinstance(each, ast.Name) and each.id == name]
        # Any other mention may be a parameter, a `global`, or a use in a nested function.
        is_alone = len(re.findall(rb"(?<![\w.])%b\b" % name.encode(), body)) == len(uses)
        is_local = any(isinstance(use.ctx, ast.Store) and not closest(use, ast.comprehension) for use in uses)
        is_outside = any(span(use) < span(function.body[0])[:1] or closest(use, ast.JoinedStr) for use in uses)
        for other in (f"the_{name}", f"current_{name}", f"{name}_value"):
            if is_alone and is_local and not is_outside and other.encode() not in data:
                yield [(*span(use), other) for use in uses]


def find_rewrites(source):
    data, span = source.data, source.span
    found = []
    for node in walk(
        source.tree, lambda each: kind_of(each) not in ("JoinedStr", "TemplateStr") and not is_annotation(each)
    ):
        if isinstance(node, ast.expr):
            start, end = span(node)
            if not (data[start - 1 : start] + data[end : end + 1]).strip(b" \t\r\n()[]{},:="):
                found += [[(start, end, text)] for text in respellings(node)]
        elif isinstance(node, DEFS) and not READS_NAMES.search(data):
            found += renamings(node, data, span)
    step = len(found) // MAX_REWRITES + 1
    return [[dict(zip(("start", "end", "replacement"), edit)) for edit in edits] for edits in found[::step]]
