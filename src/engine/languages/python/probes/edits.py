"""Rewrites a syntax tree."""

import ast

from .scopes import DEFS
from .source import is_prose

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


def traced(tree, key):
    """The tree as text that first binds `NOTE` to the recorder, and so runs under any test command. -1 says that it has loaded."""
    recorder = '__import__("runpy").run_path("/sluice/python/probes/main.py")["load"]("probes.recorder")'
    leading = [is_prose(each) or getattr(each, "module", "") == "__future__" for each in tree.body]
    at = [*leading, False].index(False)
    tree.body[at:at] = ast.parse(f'{NOTE} = {recorder}.open_notes("{key}")\n{NOTE}(0)').body
    return f"{ast.unparse(tree)}\n{NOTE}(-1)\n"
