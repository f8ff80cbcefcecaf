"""Follows a name to where the project defines it, by reading files and never by running them."""

import ast
import os
from functools import cache

from ..layout import is_in_tree, roots_for
from ..scopes import imported_module, imported_name
from ..source import Source

MAX_HOPS = 8


@cache
def read_source(path):
    with open(path, "rb") as file:
        return Source(path, file.read())


def module_source(specifier, importer):
    name = specifier.lstrip(".")
    climbs = len(specifier) - len(name)
    roots = [os.path.join(importer, *[".."] * climbs)] if climbs else roots_for(importer)
    for root in roots:
        stem = os.path.normpath(os.path.join(root, *name.split(".")))
        for path in (f"{stem}/__init__.py", f"{stem}.py"):
            if is_in_tree(path) and os.path.isfile(path):
                try:
                    return read_source(path)
                except (SyntaxError, ValueError):
                    return None
    return None


def find_definition(name, source, hops=0):
    """(the class, function or value that a module-level name stands for, its file), or None."""
    writes = source.scopes.module.bindings.get(name)
    if not writes or hops > MAX_HOPS:
        return None
    node, value = writes[-1]
    if not isinstance(node, ast.alias):
        return value or node, source
    other = isinstance(node.parent, ast.ImportFrom) and module_source(imported_module(node), source.path)
    return find_definition(node.name, other, hops + 1) if other else None


def resolve(node, source):
    """Like `find_definition`, for a name or for a member of an imported module."""
    if isinstance(node, ast.Name):
        return find_definition(node.id, source)
    if not isinstance(node, ast.Attribute) or not isinstance(node.value, ast.Name):
        return None
    owner = source.scopes.module.bindings.get(node.value.id, [[None]])[-1][0]
    if isinstance(owner, ast.alias):
        other = module_source(imported_name(owner), source.path)
        return find_definition(node.attr, other) if other else None
    return None


def lineage(node, source, depth=0):
    """A class and those of its ancestors that the project defines, each with its file, the nearest first."""
    found = [(node, source)]
    for base in node.bases if depth < MAX_HOPS else []:
        parent = resolve(base.value if isinstance(base, ast.Subscript) else base, source)
        if parent and isinstance(parent[0], ast.ClassDef) and parent[0] is not node:
            found += lineage(*parent, depth + 1)
    return found
