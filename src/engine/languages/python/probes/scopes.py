"""Which definition each name refers to."""

import ast
from collections import namedtuple

DEFS = (ast.FunctionDef, ast.AsyncFunctionDef)
FUNCTIONS = (*DEFS, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

# `node` is the name, parameter, definition or import that binds. `value` is what it is given, where that is written out.
Write = namedtuple("Write", "node value")


class Scope:
    def __init__(self, node, outer):
        self.node, self.outer = node, outer
        self.bindings = {}
        self.passed_on = {}


def value_given(target):
    parent = target.parent
    if isinstance(parent, (ast.Assign, ast.AnnAssign, ast.NamedExpr)) or type(parent).__name__ == "TypeAlias":
        return parent.value
    if isinstance(parent, (ast.Tuple, ast.List)):
        whole = value_given(parent)
        if isinstance(whole, (ast.Tuple, ast.List)) and len(whole.elts) == len(parent.elts):
            return whole.elts[parent.elts.index(target)]
    return None


def evaluated_outside(node):
    """The parts of a scope's node that belong to the scope around it."""
    if isinstance(node, COMPREHENSIONS):
        return [node.generators[0].iter]
    if isinstance(node, ast.ClassDef):
        return [*node.decorator_list, *node.bases, *node.keywords]
    given = node.args
    annotations = [getattr(each, "annotation", None) for each in ast.iter_child_nodes(given)]
    signature = [*given.defaults, *given.kw_defaults, *annotations, getattr(node, "returns", None)]
    return [*getattr(node, "decorator_list", []), *signature]


class Scopes:
    def __init__(self, tree):
        self.module = Scope(tree, None)
        self.of_node = {tree: self.module}
        self.around = {}
        placed = {}
        pending = [(tree, self.module)]
        while pending:
            node, scope = pending.pop()
            scope = self.around[node] = placed.get(node, scope)
            self.bind(node, scope)
            if isinstance(node, (*FUNCTIONS, *COMPREHENSIONS, ast.ClassDef)):
                placed.update(dict.fromkeys(evaluated_outside(node), scope))
                scope = self.of_node[node] = Scope(node, scope)
            pending.extend((child, scope) for child in reversed(list(ast.iter_child_nodes(node))))

    def bind(self, node, scope):
        name, value = None, None
        if isinstance(node, (ast.Global, ast.Nonlocal)):
            for each in node.names:
                scope.passed_on[each] = self.module if isinstance(node, ast.Global) else self.owner(each, scope.outer)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            name, value = node.id, value_given(node)
            while isinstance(node.parent, ast.NamedExpr) and isinstance(scope.node, COMPREHENSIONS):
                scope = scope.outer
        elif isinstance(node, ast.arg):
            name = node.arg
        elif isinstance(node, ast.alias):
            name = node.asname or node.name.split(".")[0]
        elif isinstance(getattr(node, "name", None), str):
            name = node.name
        if name:
            (scope.passed_on.get(name) or scope).bindings.setdefault(name, []).append(Write(node, value))

    def owner(self, name, start):
        scope = start
        while scope:
            if scope is start or not isinstance(scope.node, ast.ClassDef):
                if scope.passed_on.get(name) or name in scope.bindings:
                    return scope.passed_on.get(name) or scope
            scope = scope.outer
        return None

    def owner_of(self, name):
        return self.owner(name.id, self.around.get(name, self.module))

    def writes_of(self, name):
        """All that binds a name. None does for a built-in."""
        scope = self.owner_of(name)
        return scope.bindings.get(name.id, []) if scope else []

    def definition_of(self, node):
        """The value behind a name that is given one only once; any other node as it is."""
        for _ in range(8):
            writes = self.writes_of(node) if isinstance(node, ast.Name) else []
            if len(writes) != 1 or not writes[0].value:
                break
            node = writes[0].value
        return node


def imported_module(alias):
    """The module that an import names, with its leading dots."""
    statement = alias.parent
    return alias.name if isinstance(statement, ast.Import) else "." * statement.level + (statement.module or "")


def imported_name(alias):
    """The dotted name of what an import takes."""
    module = imported_module(alias)
    if isinstance(alias.parent, ast.Import) or alias.name == "*":
        return module
    return module + ("" if module.endswith(".") else ".") + alias.name
