"""What a module offers to other code."""

import ast

from ..scopes import DEFS, FUNCTIONS, imported_module
from ..serve import compact
from ..source import closest, decorators, exported_names, fields_of, is_data_class, is_for_type_checkers, is_private
from ..source import last_name, own_nodes, parameters_of, walk

MAX_MEMBERS = 3000
MAX_DEPTH = 4
PLAIN_VALUES = (ast.Constant, ast.List, ast.Tuple, ast.Dict, ast.Set, ast.JoinedStr, ast.ListComp, ast.DictComp)
PROPERTIES = {"property", "cached_property", "setter", "deleter"}
OWN_BUSINESS = {"TypeVar", "ParamSpec", "TypeVarTuple", "getLogger", "TYPE_CHECKING"}
PLUMBING = {"__init__", "__new__", "__post_init__", "__slots__", "__all__", "__dir__", "__ne__", "__author__"}
MEMBERLESS_BASES = {"object", "ABC", "Generic", "Protocol", "NamedTuple", "TypedDict", "Enum", "Exception"}
GENERATED = ["__eq__", "__repr__", "__hash__", "__lt__", "__le__", "__gt__", "__ge__"]


def signature(parameters, result=None):
    """`parameters` are (name, how it is passed, whether it has a default)."""
    described = {"parameters": [], "keywords": []}
    for name, how, has_default in parameters:
        need = "rest" if how in ("*", "**") else "optional" if has_default else "required"
        parameter = compact(name=name, need=need, isPositional=how in ("position", "*") or None)
        described["keywords" if how in ("name", "**") else "parameters"].append(parameter)
    return compact(**described, result=result)


def signature_of(function):
    # Python passes the arguments of an operator by position, whatever they are called.
    name = getattr(function, "name", "")
    is_operator = name.endswith("__") and name not in ("__init__", "__new__", "__call__")
    parameters = [
        (each.arg, "position" if how == "either" and (is_operator or each.arg.startswith("_")) else how, bool(default))
        for each, how, default in parameters_of(function)
    ]
    result = "plain"
    if isinstance(function, ast.AsyncFunctionDef):
        result = "async generator" if any(isinstance(node, ast.Yield) for node in own_nodes(function)) else "promise"
    return signature(parameters, None if decorators(function) - {"staticmethod", "classmethod"} else result)


def is_run_on_import(node):
    condition = closest(node, ast.If)
    while condition:
        if is_for_type_checkers(condition) or "__name__" in map(last_name, walk(condition.test)):
            if node.lineno <= condition.body[-1].end_lineno:
                return False
        condition = closest(condition, ast.If)
    return True


class Api:
    def __init__(self, source):
        self.source, self.scopes = source, source.scopes
        self.classes = {}

    def item(self, node, kind, **more):
        return compact(kind=kind, **self.source.position(node.parent if isinstance(node, ast.alias) else node), **more)

    def forward(self, node):
        """Where an imported name, or a member of an imported module, is defined."""
        name = node.value if isinstance(node, ast.Attribute) else node
        writes = self.scopes.writes_of(name) if isinstance(name, ast.Name) else []
        alias = writes and writes[0].node
        if not isinstance(alias, ast.alias) or isinstance(alias.parent, ast.Import) == (name is node):
            return None
        return {"specifier": imported_module(alias), "name": alias.name if name is node else node.attr}

    def describe(self, writes, depth):
        node, value = writes[-1]
        if isinstance(value, ast.Name) and depth < MAX_DEPTH and self.scopes.writes_of(value) not in ([], writes):
            return self.describe(self.scopes.writes_of(value), depth + 1)
        if isinstance(node, ast.alias):
            name = None if isinstance(node.parent, ast.Import) else node.name
            return self.item(node, "unknown", forward=compact(specifier=imported_module(node), name=name))
        if isinstance(node, ast.ClassDef):
            return self.describe_class(node, depth)
        function = value if isinstance(value, ast.Lambda) else node
        if decorators(function) & PROPERTIES or isinstance(value, PLAIN_VALUES):
            return self.item(node, "value")
        if isinstance(function, FUNCTIONS):
            return self.item(node, "function", signatures=[signature_of(function)])
        return self.item(node, "unknown")

    def describe_class(self, node, depth):
        if node in self.classes or depth >= MAX_DEPTH:
            return self.classes.get(node) or self.item(node, "class", isCut=True)
        members, includes, unseen, signatures = {}, [], [], None
        for base in reversed([each.value if isinstance(each, ast.Subscript) else each for each in node.bases]):
            writes = self.scopes.writes_of(base) if isinstance(base, ast.Name) else []
            if writes and isinstance(writes[-1].node, ast.ClassDef) and writes[-1].node is not node:
                inherited = self.describe_class(writes[-1].node, depth + 1)
                members.update(inherited.get("members", []))
                includes += inherited.get("includes", [])
                unseen += inherited.get("unseen", [])
                signatures = inherited.get("signatures", signatures)
            elif last_name(base) not in MEMBERLESS_BASES:
                forward = self.forward(base)
                includes += [forward] if forward else []
                unseen += [] if forward else [last_name(base)]

        bindings = self.scopes.of_node[node].bindings
        constructor = (bindings.get("__init__") or bindings.get("__new__") or [[None]])[-1][0]
        if isinstance(constructor, DEFS):
            signatures = [signature_of(constructor)]
            for each in own_nodes(constructor):
                is_stored = isinstance(each, ast.Attribute) and isinstance(each.ctx, ast.Store)
                if is_stored and last_name(each.value) == "self":
                    members[each.attr] = self.item(each, "unknown")
        elif is_data_class(node):
            fields = [(each.target.id, how, has_default) for each, how, has_default in fields_of(node)]
            signatures = None if signatures or includes else [signature(fields)]
        if is_data_class(node) or "total_ordering" in decorators(node):
            members.update((name, self.item(node, "unknown", presence="incidental")) for name in GENERATED)
        members.update((name, self.describe(writes, depth + 1)) for name, writes in bindings.items())

        public = [[name, item] for name, item in members.items() if not is_private(name) and name not in PLUMBING]
        self.classes[node] = self.item(
            node, "class", signatures=signatures, members=public, includes=includes, unseen=unseen
        )
        return self.classes[node]

    def is_promised(self, name, writes):
        """For a module without `__all__`."""
        node, value = writes[-1]
        if name.startswith("_") and name != "__version__":
            return False
        if isinstance(node, ast.alias):
            module = imported_module(node)
            is_own = module.startswith(".") or module.split(".")[0] in self.source.path.split("/")
            is_passed_on = node.asname == node.name or (is_own and self.source.path.endswith("__init__.py"))
            return is_passed_on and is_run_on_import(node.parent)
        is_defined = isinstance(node, (*DEFS, ast.ClassDef)) or (isinstance(node, ast.Name) and value is not None)
        return is_defined and not OWN_BUSINESS & {name, last_name(value)} and is_run_on_import(node)


def describe_api(source):
    api, listed = Api(source), exported_names(source)
    bindings = dict(source.scopes.module.bindings)
    includes = [{"specifier": imported_module(write.node)} for write in bindings.pop("*", [])]
    members = []
    for name, writes in bindings.items():
        is_promised = api.is_promised(name, writes) if listed is None else name in listed
        if is_promised:
            promises = [] if name.startswith("_") else ["is exported to `import *`"]
            members.append([name, {**api.describe(writes, 0), "promises": promises}])
        elif not is_private(name) or isinstance(writes[-1].node, (*DEFS, ast.ClassDef)):
            members.append([name, {**api.describe(writes, 0), "presence": "incidental"}])
    module = {"kind": "value", "line": 1, "column": 1, "includes": includes}
    module["unseen"] = ["its __getattr__"] if "__getattr__" in bindings else []
    return {**module, "members": members} if len(members) <= MAX_MEMBERS else {**module, "isCut": True}
