"""A parsed file, and small questions about its syntax tree."""

import ast
import io
import tokenize
import warnings
from functools import cached_property
from itertools import accumulate

from .scopes import FUNCTIONS, Scopes


class Source:
    def __init__(self, path, data):
        """Takes bytes, so that a `coding:` comment means here what it will mean when the file runs."""
        self.path, self.data = path, data
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self.tree = ast.parse(data, path)
        self.tree.parent = None
        self.nodes = list(walk(self.tree))
        for node in self.nodes:
            for child in children(node):
                child.parent = node

    @cached_property
    def scopes(self):
        return Scopes(self.tree)

    @cached_property
    def lines(self):
        return self.data.splitlines(keepends=True)

    @cached_property
    def tokens(self):
        try:
            return list(tokenize.tokenize(io.BytesIO(b"\n".join(self.data.splitlines())).readline))
        except (tokenize.TokenError, SyntaxError):
            return []

    @cached_property
    def line_starts(self):
        return [0, *accumulate(map(len, self.lines))]

    def span(self, node):
        """In bytes."""
        starts = self.line_starts
        return starts[node.lineno - 1] + node.col_offset, starts[node.end_lineno - 1] + node.end_col_offset

    def position(self, node):
        line = self.lines[node.lineno - 1] if node.lineno <= len(self.lines) else b""
        return {"line": node.lineno, "column": len(line[: node.col_offset].decode(errors="replace")) + 1}


# Python shares one object among all uses of each of these, so they can have no parent.
SHARED = (ast.expr_context, ast.operator, ast.unaryop, ast.cmpop, ast.boolop)


def children(node):
    return [child for child in ast.iter_child_nodes(node) if not isinstance(child, SHARED)]


def walk(root, enters=lambda node: True):
    """Parents first, in the order of the text. A node that it may not enter is left out too."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(child for child in reversed(children(node)) if enters(child))


def own_nodes(function):
    return walk(function, lambda node: not isinstance(node, (*FUNCTIONS, ast.ClassDef)))


def closest(node, kinds):
    node = node.parent
    while node and not isinstance(node, kinds):
        node = node.parent
    return node


def kind_of(node):
    """For nodes that not every version of Python has."""
    return type(node).__name__


def last_name(node):
    """`c` for `c`, `a.b.c`, `a.c()` and `a.c[int]`."""
    while isinstance(node, (ast.Call, ast.Subscript)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "attr", None) or getattr(node, "id", "")


def text_of(node):
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def decorators(node):
    return {last_name(each) for each in getattr(node, "decorator_list", [])}


def is_prose(node):
    """A docstring, or any other constant that stands as a statement."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_annotation(node):
    return any(getattr(node.parent, field, None) is node for field in ("annotation", "returns"))


def is_stub(function):
    return all(is_prose(each) or isinstance(each, ast.Pass) for each in function.body)


def is_for_type_checkers(node):
    return isinstance(node, ast.If) and not isinstance(node.test, ast.Call) and last_name(node.test) == "TYPE_CHECKING"


def is_callee(node):
    return isinstance(node.parent, ast.Call) and node.parent.func is node


def is_private(name):
    return name.startswith("_") and not (name.startswith("__") and name.endswith("__"))


def takes_receiver(function):
    return isinstance(getattr(function, "parent", None), ast.ClassDef) and "staticmethod" not in decorators(function)


def parameters_of(function):
    """(parameter, how it is passed, its default) for each but `self`. How is `position`, `either`, `name`, `*` or `**`."""
    given = function.args
    positional = [(each, "position") for each in given.posonlyargs] + [(each, "either") for each in given.args]
    defaults = [None] * (len(positional) - len(given.defaults)) + given.defaults
    found = [(*each, default) for each, default in zip(positional, defaults)][takes_receiver(function) :]
    found += [(each, "name", default) for each, default in zip(given.kwonlyargs, given.kw_defaults)]
    return found + [(each, how, None) for each, how in ((given.kwarg, "**"), (given.vararg, "*")) if each]


def is_data_class(node):
    """Whether a class gets its constructor from its fields."""
    return bool(decorators(node) & {"dataclass", "define", "frozen"}) or "NamedTuple" in map(last_name, node.bases)


def fields_of(node):
    """(statement, how it is passed, whether it has a default) for each annotated field that a class is made from."""

    def options(call):
        return {each.arg: getattr(each.value, "value", each.value) for each in getattr(call, "keywords", [])}

    by_name = any(options(each).get("kw_only") is True for each in node.decorator_list)
    for each in node.body:
        if not isinstance(each, ast.AnnAssign) or not isinstance(each.target, ast.Name):
            continue
        given = options(each.value) if last_name(each.value) == "field" else None
        if last_name(each.annotation) == "KW_ONLY":
            by_name = True
        elif last_name(each.annotation) != "ClassVar" and (given or {}).get("init") is not False:
            has_default = (
                bool(each.value) if given is None else bool({"default", "default_factory", "factory"} & set(given))
            )
            yield each, "name" if by_name or (given or {}).get("kw_only") is True else "either", has_default


def exported_names(source):
    """What `__all__` lists, or None where the file has none or computes it."""
    writes = source.scopes.module.bindings.get("__all__", [])
    values = [getattr(write.node.parent, "value", None) for write in writes]
    for node in source.nodes:
        if isinstance(node, ast.Attribute) and last_name(node.value) == "__all__" and is_callee(node):
            values += [ast.List([each]) if text_of(each) else each for each in node.parent.args]
    if not values or not all(isinstance(value, (ast.List, ast.Tuple)) for value in values):
        return None
    return {text_of(item) for value in values for item in value.elts}
