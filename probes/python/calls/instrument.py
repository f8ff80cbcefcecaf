"""Puts calls of hooks into a syntax tree. The file means what it meant, and its lines stay."""

import ast

from ..scopes import DEFS
from ..source import is_prose, kind_of, last_name, parameters_of, text_of, walk
from .branches import is_running_code

SEARCHES = {"startswith", "endswith", "find", "rfind", "index", "count", "get"}
MATCHES = {"match", "search", "fullmatch"}

# These can work for minutes in one step, so they are charged by the size of an argument.
SIZED = {"ljust", "rjust", "center", "zfill", "expandtabs", "factorial", "comb", "perm", "getrandbits", "to_bytes"}
GROWING = {ast.Mult: "multiply", ast.Pow: "power", ast.LShift: "shift"}
LAZY = {"len", "reversed", "zip", "enumerate", "iter", "choice", "sample", "islice", "map", "filter"}

RECORDER = '_sluice_note = __import__("runpy").run_path("/sluice/python/main.py", run_name="recorder")["note"]'
NOTE = "_sluice_note"


def call(name, *arguments):
    nodes = [each if isinstance(each, ast.AST) else ast.Constant(each) for each in arguments]
    return ast.Call(ast.Name(name, ast.Load()), nodes, [])


class Edits(ast.NodeTransformer):
    """Each edit is given its node once everything inside that has been edited."""

    def __init__(self):
        self.edits = {}

    def add(self, node, edit):
        self.edits.setdefault(node, []).append(edit)

    def wrap(self, node, name, *before):
        self.add(node, lambda inner: call(name, *before, inner))

    def count(self, roots, counter):
        if isinstance(roots[0], ast.expr):
            # A counter gives None, so this is the expression's own value.
            return self.add(roots[0], lambda inner: ast.BoolOp(ast.Or(), [counter, inner]))
        is_docstring = is_prose(roots[0]) and isinstance(roots[0].parent, DEFS)
        statement = ast.Expr(counter)
        return self.add(roots[0], lambda inner: [inner, statement] if is_docstring else [statement, inner])

    def visit(self, node):
        result = self.generic_visit(node)
        for edit in self.edits.get(node, []):
            result = edit(result)
            for each in result if isinstance(result, list) else [result]:
                ast.copy_location(each, node)
        return result

    def applied(self, tree):
        return ast.fix_missing_locations(self.visit(tree))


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


def instrument_for_tests(source, branches):
    """For a run of the project's own tests."""
    edits = Edits()
    for number, (roots, _, owner) in enumerate(branches[1:], 1):
        arguments = []
        if isinstance(owner, DEFS):
            names = [(ast.Name(each.arg, ast.Load()), how) for each, how, _ in parameters_of(owner)]
            items = [ast.Starred(name, ast.Load()) if how == "*" else name for name, how in names]
            arguments = [ast.List(items, ast.Load())]
        edits.count(roots, call(NOTE, number, *arguments))
    body = edits.applied(source.tree).body
    leading = [
        is_prose(each) and text_of(each.value) is not None or getattr(each, "module", "") == "__future__"
        for each in body
    ]
    at = [*leading, False].index(False)
    body[at:at] = ast.parse(f"{RECORDER}\n{NOTE}(0)").body
    return ast.unparse(source.tree) + "\n"
