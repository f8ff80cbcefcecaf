"""What the score reads from code."""

import ast

from ..scopes import DEFS, FUNCTIONS
from ..source import is_prose, kind_of, walk

NESTING = {"If", "For", "AsyncFor", "While", "Try", "TryStar", "Match"}
BRANCHING = {"If", "For", "AsyncFor", "While", "ExceptHandler", "IfExp", "match_case"}


def branches_in(node):
    if isinstance(node, ast.BoolOp):
        return len(node.values) - 1
    return 1 + len(node.ifs) if isinstance(node, ast.comprehension) else int(kind_of(node) in BRANCHING)


def measure_function(function):
    depths, statements, branches = {function: 0}, 0, 0
    for node in list(walk(function, lambda each: not isinstance(each, FUNCTIONS)))[1:]:
        is_elif = isinstance(node, ast.If) and isinstance(node.parent, ast.If) and node.parent.orelse == [node]
        depths[node] = depths[node.parent] + (kind_of(node) in NESTING and not is_elif)
        statements += isinstance(node, ast.stmt) and not is_prose(node)
        branches += branches_in(node)
    return {"statements": statements, "branches": branches, "nesting": max(depths.values())}


def is_short_by_custom(node):
    parent = node.parent
    while isinstance(parent, (ast.Tuple, ast.List, ast.Starred, ast.arguments)):
        parent = parent.parent
    return isinstance(parent, (ast.For, ast.AsyncFor, ast.comprehension, ast.Lambda, ast.withitem))


def measure(source):
    names = [
        name
        for scope in source.scopes.of_node.values()
        for name, [(node, _), *_] in scope.bindings.items()
        if isinstance(node, (*DEFS, ast.Name, ast.arg))
        and not is_short_by_custom(node)
        and name not in ("_", "self", "cls")
    ]
    functions = [node for node in source.nodes if isinstance(node, (*FUNCTIONS, ast.Module))]
    return {"functions": [measure_function(each) for each in functions[:5000]], "names": names[:10_000]}
