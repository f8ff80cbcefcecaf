"""What an expression stands for, as dotted names such as `os.system` or `builtins.eval`, through aliases and joined text."""

import ast

from ..scopes import imported_name
from ..source import text_of

MAX_DEPTH = 12
MAX_ORIGINS = 16
IMPORTERS = {"builtins.__import__", "importlib.import_module", "importlib.__import__"}
SAME_MODULE = {"__builtins__": "builtins", "posix": "os", "nt": "os", "_io": "io", "posixpath": "os.path"}

# Modules that other modules import, and so have as members: `random._os` is `os`.
CARRIED = {"os", "sys", "subprocess", "builtins", "socket", "importlib", "shutil"}


def member(owner, name):
    if name == "__dict__":
        return owner
    if owner == "sys.modules" or name == "__builtins__" or (name.strip("_") in CARRIED and owner != "asyncio"):
        return SAME_MODULE.get(name, name.strip("_"))
    return f"{owner}.{name}"


class Origins:
    def __init__(self, source):
        self.scopes = source.scopes
        self.starred = [imported_name(write.node) for write in source.scopes.module.bindings.get("*", [])]
        self.known = {}

    def text(self, node, depth=0):
        """The text that an expression always gives, or None."""
        node = self.scopes.definition_of(node)
        parts, joiner = None, ""
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            parts = [node.left, node.right]
        elif isinstance(node, ast.JoinedStr):
            parts = [each.value if isinstance(each, ast.FormattedValue) else each for each in node.values]
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "join" and len(node.args) == 1:
            parts, joiner = getattr(self.scopes.definition_of(node.args[0]), "elts", None), text_of(node.func.value)
        if parts is None or joiner is None or depth > 6 or len(parts) > 20:
            return text_of(node)
        texts = []
        for part in parts:
            texts.append(self.text(part, depth + 1))
            if texts[-1] is None or len(texts[-1]) > 200:
                return None
        return joiner.join(texts)

    def of(self, node, depth=0):
        if node not in self.known:
            self.known[node] = []
            if depth < MAX_DEPTH:
                self.known[node] = list(dict.fromkeys(self.find(node, depth + 1)))[:MAX_ORIGINS]
        return self.known[node]

    def picked(self, node, depth=0):
        """(owner, key) where the node takes a member by a name that is a value, as `getattr` and `[]` do."""
        if isinstance(node, ast.Subscript):
            return node.value, node.slice
        if isinstance(node, ast.Call) and len(node.args) > 1 and "builtins.getattr" in self.of(node.func, depth):
            return node.args[0], node.args[1]
        return None

    def find(self, node, depth):
        if isinstance(node, ast.Name):
            return self.of_name(node, depth)
        if isinstance(node, ast.Attribute):
            return [member(owner, node.attr) for owner in self.of(node.value, depth)]
        if isinstance(node, (ast.IfExp, ast.BoolOp)):
            arms = node.values if isinstance(node, ast.BoolOp) else [node.body, node.orelse]
            return [origin for arm in arms for origin in self.of(arm, depth)]
        picked = self.picked(node, depth)
        name = picked and self.text(picked[1])
        if name:
            return [member(owner, name) for owner in self.of(picked[0], depth)]
        if isinstance(node, ast.Call) and node.args:
            callees = self.of(node.func, depth)
            if "builtins.vars" in callees:
                return self.of(node.args[0], depth)
            name = self.text(node.args[0]) if IMPORTERS.intersection(callees) else None
            return [SAME_MODULE.get(name, name)] if name else []
        return []

    def of_name(self, node, depth):
        writes = self.scopes.writes_of(node)
        owner = self.scopes.owner_of(node)
        found = []
        # Outside a function, a name is the built-in until it is bound, which may be later or never.
        is_early = owner is self.scopes.around.get(node) and isinstance(
            owner and owner.node, (ast.Module, ast.ClassDef)
        )
        if not writes or (is_early and not any(is_bound_before(write, node, owner) for write in writes)):
            found.append(SAME_MODULE.get(node.id) if node.id == "__builtins__" else f"builtins.{node.id}")
            found += [f"{module}.{node.id}" for module in self.starred]
        for write in writes:
            if isinstance(write.node, ast.alias):
                is_top = isinstance(write.node.parent, ast.Import) and not write.node.asname
                found.append(self.of_import(write.node.name.split(".")[0] if is_top else imported_name(write.node)))
            elif write.value:
                found += self.of(write.value, depth)
        return found

    @staticmethod
    def of_import(dotted):
        origin, *names = dotted.split(".")
        if not origin:
            return dotted
        origin = SAME_MODULE.get(origin, origin)
        for name in names:
            origin = member(origin, name)
        return origin


def is_bound_before(write, use, scope):
    statement = write.node
    while not isinstance(statement, ast.stmt):
        statement = statement.parent
    if isinstance(statement, (ast.For, ast.With)) and statement.lineno < use.lineno <= statement.end_lineno:
        return True
    return statement.parent is scope.node and statement.end_lineno < use.lineno
