"""Code that runs, or does not, as one. The file's top level is branch 0."""

import ast
from collections import namedtuple

from ..scopes import COMPREHENSIONS, DEFS
from ..source import decorators, is_annotation, is_for_type_checkers, is_prose, is_stub, kind_of, last_name, walk

# `roots` are its statements or its one expression; branches inside them are their own. `guards` decide whether it runs.
# `owner` is set for the body of a function.
Branch = namedtuple("Branch", "roots guards owner", defaults=((), None))

CONTROL = {"If", "For", "AsyncFor", "While", "Try", "TryStar", "With", "AsyncWith", "Match"}


def is_only_types(node):
    """Never runs, and would do nothing if it did."""
    if isinstance(node, DEFS):
        is_abstract = decorators(node) & {"overload", "abstractmethod"}
        return is_stub(node) and bool(is_abstract or "Protocol" in map(last_name, getattr(node.parent, "bases", [])))
    if not is_for_type_checkers(node):
        return False
    calls = [each for statement in node.body for each in walk(statement) if isinstance(each, ast.Call)]
    is_at_top = isinstance(node.parent, ast.Module)
    return is_at_top and all(last_name(call) in ("TypeVar", "ParamSpec", "NewType") for call in calls)


def is_running_code(node):
    if is_annotation(node) or kind_of(node) == "TypeAlias":
        return False
    return not (isinstance(node, ast.stmt) and node in getattr(node.parent, "body", []) and is_only_types(node.parent))


def find_branches(source):
    branches = []

    def add_block(statements, guards=(), owner=None, is_entered=True):
        """What follows a statement that can leave early is a branch of its own."""
        roots, control = [], None
        if statements and is_entered:
            branches.append(Branch(roots, guards, owner))
        for statement in statements:
            if control and not is_prose(statement):
                roots = []
                branches.append(Branch(roots, [control.test] if isinstance(control, ast.If) else ()))
                control = None
            roots.append(statement)
            if kind_of(statement) in CONTROL and not isinstance(statement.parent, ast.Module):
                control = statement

    branches.append(Branch(list(source.tree.body)))
    for node in walk(source.tree, is_running_code):
        kind = kind_of(node)
        guards = [
            getattr(node, name) for name in ("test", "iter", "type", "pattern", "guard") if getattr(node, name, None)
        ]
        if is_only_types(node):
            add_block(getattr(node, "orelse", []), guards)
        elif isinstance(node, DEFS):
            add_block(node.body, owner=node)
        elif kind in ("If", "For", "AsyncFor", "While", "ExceptHandler", "match_case"):
            add_block(node.body, guards)
            add_block(getattr(node, "orelse", []), guards)
        elif kind in ("Try", "TryStar", "With", "AsyncWith"):
            add_block(node.body, is_entered=False)
            add_block(getattr(node, "orelse", []))
            add_block(getattr(node, "finalbody", []), is_entered=False)
        elif kind == "Lambda":
            branches.append(Branch([node.body], owner=node))
        elif kind == "IfExp":
            branches += [Branch([node.body], guards), Branch([node.orelse], guards)]
        elif kind == "BoolOp":
            branches += [Branch([right], [left]) for left, right in zip(node.values, node.values[1:])]
        elif isinstance(node, COMPREHENSIONS):
            conditions = [condition for loop in node.generators for condition in loop.ifs]
            branches.append(Branch([node.key if kind == "DictComp" else node.elt], conditions))
            branches += [Branch([condition]) for condition in conditions]
    return branches
