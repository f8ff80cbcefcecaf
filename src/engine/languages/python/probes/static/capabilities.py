"""The uses of anything that reaches outside a file's own computation."""

import ast
import builtins
import re

from ..scopes import imported_name
from ..serve import compact
from ..source import is_callee, last_name
from .catalogue import COMMON_PATH_METHODS, OPENERS, PATH_METHODS, POWERFUL, WALKS, capability_of
from .origins import IMPORTERS, Origins
from .tokens import find_invisible

MAX_USES = 2000
LOOKS_ONLY = {"builtins.hasattr", "builtins.getattr", "builtins.isinstance"}


def shown(origin):
    return re.sub(r"^builtins\.", "", origin)


def opening(call, origins, mode_at):
    modes = [*call.args[mode_at : mode_at + 1], *(each.value for each in call.keywords if each.arg in ("mode", None))]
    mode = origins.text(modes[0]) if modes else "r"
    is_spread = any(isinstance(each, ast.Starred) for each in call.args)
    return "file_write" if mode is None or is_spread or set(mode) & set("wax+") else "file_read"


def variable_read(node, origin, origins):
    """The one variable of the environment that a use names."""
    name = re.fullmatch(r"os\.environ\.([A-Z_][A-Z_\d]*)", origin)
    if name:
        return name[1]
    if origin in ("os.getenv", "os.environ.get") and is_callee(node) and node.parent.args:
        return origins.text(node.parent.args[0])
    return None


def is_handed_on(node, origins):
    parent = node.parent
    if isinstance(parent, (ast.Assign, ast.AnnAssign)):
        return not all(isinstance(each, ast.Name) for each in getattr(parent, "targets", None) or [parent.target])
    if isinstance(parent, ast.Call) and LOOKS_ONLY.intersection(origins.of(parent.func)) and not origins.picked(parent):
        return False
    return not isinstance(parent, (ast.Compare, ast.Expr))


def uses_of_reference(node, origins):
    """Looks at the whole of a dotted name only, so that `os.path.join` is not taken for `os`."""
    parent = node.parent
    picked = origins.picked(parent)
    is_inner = isinstance(parent, ast.Attribute) or (picked and picked[0] is node and origins.text(picked[1]))
    for origin in origins.of(node):
        if is_inner and origin not in IMPORTERS:
            continue
        capability = capability_of(origin)
        if OPENERS.match(origin):
            yield opening(parent, origins, 1) if is_callee(node) else "file_write", shown(origin), None
        elif capability == "environment":
            yield capability, origin, variable_read(node, origin, origins)
        elif capability in ("global_change", "escape", "host"):
            yield capability, shown(origin), shown(origin)
        elif capability:
            yield capability, shown(origin), None
        elif origin in POWERFUL and is_handed_on(node, origins):
            yield "escape", origin, origin
        elif origin == "builtins.SystemExit" and (is_callee(node) or isinstance(parent, ast.Raise)):
            yield "exit", "SystemExit", None
        elif origin in IMPORTERS:
            name = origins.text(parent.args[0]) if is_callee(node) and parent.args else None
            yield "computed_import", origin, name


def uses_of_change(owner, name, origins):
    for origin in origins.of(owner):
        is_unknown = origin.startswith("builtins.") and not hasattr(builtins, origin.split(".")[1])
        if not is_unknown and not origin.startswith("os.environ"):
            subject = f"{shown(origin)}.{name}" if name else shown(origin)
            yield "global_change", subject, subject


def uses_of_member(node, origins, has_paths):
    picked = origins.picked(node)
    name = node.attr if isinstance(node, ast.Attribute) else picked and origins.text(picked[1])
    if name in WALKS:
        yield "escape", name, name
    if isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)):
        yield from uses_of_change(node.value, name, origins)
    if isinstance(node, ast.Attribute) and is_callee(node):
        capability = PATH_METHODS.get(name) or (has_paths and COMMON_PATH_METHODS.get(name))
        if has_paths and name == "open" and not origins.of(node):
            capability = opening(node.parent, origins, 0)
        if capability:
            yield capability, f".{name}()", None


def uses_of_call(node, origins):
    callee = origins.scopes.definition_of(node.func)
    picked = isinstance(callee, ast.Call) and origins.picked(callee)
    if picked and origins.text(picked[1]) is None and last_name(picked[0]) not in ("self", "cls"):
        yield "computed_call", ast.unparse(callee)[:100], None
    if len(node.args) > 1 and {"builtins.setattr", "builtins.delattr"}.intersection(origins.of(node.func)):
        yield from uses_of_change(node.args[0], origins.text(node.args[1]), origins)


def uses_of(node, origins, has_paths):
    if isinstance(node, ast.alias):
        origin = origins.of_import(imported_name(node))
        capability = capability_of(origin)
        # Which variable or setting is meant shows where the name is used.
        if capability and capability not in ("environment", "global_change", "escape", "host"):
            yield capability, shown(origin), None
    if isinstance(node, (ast.Name, ast.Attribute, ast.Subscript, ast.Call)):
        if not isinstance(node, ast.Name):
            yield from uses_of_member(node, origins, has_paths)
        if not isinstance(node, ast.Name) or isinstance(node.ctx, ast.Load):
            yield from uses_of_reference(node, origins)
    if isinstance(node, ast.Call):
        yield from uses_of_call(node, origins)


def find_capabilities(source):
    origins = Origins(source)
    has_paths = any(isinstance(node, ast.alias) and imported_name(node).startswith("pathlib") for node in source.nodes)
    found = {}
    for node in source.nodes:
        for capability, subject, target in uses_of(node, origins, has_paths):
            position = source.position(node.parent if isinstance(node, ast.alias) else node)
            use = compact(capability=capability, subject=subject[:200], target=target and target[:200], **position)
            found.setdefault((capability, target), use)
            if capability == "file_write":
                found.setdefault("reads too", {**use, "capability": "file_read", "isLatent": True})
    # Uses without a target are few, and go first so that no flood of others can push them out.
    return sorted(found.values(), key=lambda use: "target" in use)[:MAX_USES] + find_invisible(source)
