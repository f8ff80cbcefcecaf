"""Puts calls of hooks into a syntax tree. The file means what it meant, and its lines stay."""

import ast

from ..edits import NOTE, Edits, call, traced
from ..scopes import DEFS
from ..source import kind_of, last_name, parameters_of, walk
from .branches import is_running_code

SEARCHES = {"startswith", "endswith", "find", "rfind", "index", "count", "get"}
MATCHES = {"match", "search", "fullmatch"}

# These can work for minutes in one step, so they are charged by the size of an argument.
SIZED = {"ljust", "rjust", "center", "zfill", "expandtabs", "factorial", "comb", "perm", "getrandbits", "to_bytes"}
GROWING = {ast.Mult: "multiply", ast.Pow: "power", ast.LShift: "shift"}
LAZY = {"len", "reversed", "zip", "enumerate", "iter", "choice", "sample", "islice", "map", "filter"}


def watch_call(node, site, edits, hook):
    name, first = last_name(node.func), node.args[0]
    if name in SEARCHES and isinstance(node.func, ast.Attribute):
        edits.wrap(node.func.value, hook("left"))
        edits.wrap(first, hook("needle"), site)
    elif name in MATCHES:
        edits.wrap(node, hook("matched"), site)
    elif name in SIZED:
        edits.wrap(first, hook("sized"))
    elif name == "round" and len(node.args) == 2:
        edits.wrap(node.args[1], hook("sized"))
    elif name == "range" and isinstance(node.parent, ast.Call) and last_name(node.parent) not in LAZY:
        edits.wrap(node, hook("sized"))


def instrument_for_calls(source, branches, hook):
    """`hook` gives the global name of each of the monitor's hooks."""
    edits = Edits()
    for site, node in enumerate(walk(source.tree, lambda each: is_running_code(each) and not is_pattern(each))):
        if isinstance(node, ast.Compare) and not isinstance(node.ops[0], (ast.Is, ast.IsNot)):
            if len(node.ops) == 1:
                name = hook(kind_of(node.ops[0]))
                edits.add(node, lambda it, name=name, site=site: call(name, site, it.left, it.comparators[0]))
            else:
                edits.wrap(node.left, hook("left"))
                for index, operand in enumerate(node.comparators):
                    edits.wrap(operand, hook("link"), site + index / 16)
        elif isinstance(node, ast.BinOp) and type(node.op) in GROWING:
            edits.add(node, lambda it: call(hook(GROWING[type(it.op)]), it.left, it.right))
        elif isinstance(node, ast.Call) and node.args and not any(isinstance(each, ast.Starred) for each in node.args):
            watch_call(node, site, edits, hook)
    for number, branch in enumerate(branches[1:], 1):
        edits.count(branch.roots, call(hook("branch"), number))
    return edits.applied(source.tree)


def is_pattern(node):
    return kind_of(node.parent) == "match_case" and node.parent.pattern is node


def instrument_for_tests(source, branches, question):
    """For a run of the project's own tests."""
    edits = Edits()
    for number in sorted({*question["branches"]} - {0}):
        (roots, _, owner), arguments = branches[number], []
        if isinstance(owner, DEFS) and number in question["recorded"]:
            names = [(ast.Name(each.arg, ast.Load()), how) for each, how, _ in parameters_of(owner)]
            items = [ast.Starred(name, ast.Load()) if how == "*" else name for name, how in names]
            arguments = [ast.List(items, ast.Load())]
        edits.count(roots, call(NOTE, number, *arguments))
    return traced(edits.applied(source.tree), question["key"])
