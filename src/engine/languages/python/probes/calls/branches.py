"""Code that runs, or does not, as one, and names for it that survive a change of layout, types or locals' names."""

import ast
from collections import Counter, namedtuple
from hashlib import sha1

from ..scopes import COMPREHENSIONS, DEFS, FUNCTIONS
from ..serve import compact
from ..source import children, closest, decorators, is_annotation, is_for_type_checkers
from ..source import is_prose, is_stub, kind_of, last_name, walk

# The file's top level is branch 0.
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


DETAILS = ("attr", "module", "level", "conversion", "is_async", "kwd_attrs")
PLAIN_DECORATORS = set("property setter staticmethod classmethod cached_property overload abstractmethod".split())


def digest(tokens):
    return sha1("\0".join(tokens).encode(errors="backslashreplace")).hexdigest()[:12]


def is_acted_on(annotation):
    """Frameworks validate and convert by the hints of a class's fields and of a function that they decorate."""
    holder = closest(annotation, (*DEFS, ast.ClassDef))
    if isinstance(holder, ast.ClassDef):
        return bool(holder.bases or decorators(holder) - PLAIN_DECORATORS)
    return bool(decorators(holder) - PLAIN_DECORATORS) and not isinstance(annotation.parent, ast.AnnAssign)


def is_code(node):
    return (is_running_code(node) or (is_annotation(node) and is_acted_on(node))) and not is_prose(node)


def describe_branches(source, branches):
    scopes, definitions, twins = source.scopes, {}, Counter()

    def token(node, name_local):
        if isinstance(node, ast.Name):
            writes = scopes.writes_of(node)
            return name_local(node.id, writes) if writes else f'"{node.id}'
        if isinstance(node, ast.Constant):
            return hex(node.value) if type(node.value) is int else repr(node.value)
        if isinstance(node, (ast.keyword, ast.alias)):
            return f'"{getattr(node, "arg", None) or getattr(node, "name", "")}'
        operators = [kind_of(each) for each in [getattr(node, "op", None), *getattr(node, "ops", [])]]
        details = [getattr(node, name, None) for name in DETAILS]
        parts = [name for name in ("lower", "upper", "step") if getattr(node, name, None)]
        size = 0 if isinstance(node, ast.stmt) else sum(map(is_code, children(node)))
        singleton = node.value if kind_of(node) == "MatchSingleton" else ""
        if isinstance(node, DEFS) and isinstance(node.parent, ast.ClassDef):
            details.append(node.name)
        return f"{kind_of(node).replace('AnnAssign', 'Assign')}{operators}{details}{parts}{size}{singleton}"

    def definition(_name, writes):
        """A local is known by where it comes from: its place among the parameters, or the shape of its first value."""
        node, value = writes[0]
        if node not in definitions:
            origin = value or getattr(node.parent, "iter", None) or (node if isinstance(node, ast.alias) else None)
            is_placed = isinstance(node.parent, (ast.arguments, ast.Tuple))
            place = children(node.parent).index(node) if is_placed else kind_of(node)
            shape = [token(each, lambda *_: "_") for each in (walk(origin, is_code) if origin else [])]
            # Two that are defined alike are told apart by their names, or else by their order.
            is_named = isinstance(node, (*DEFS, ast.ClassDef))
            alike = closest(node, FUNCTIONS), digest([node.name if is_named else str(place), *shape])
            twins[alike] += 1
            definitions[node] = f"{alike[1]} {twins[alike]}"
        return definitions[node]

    owners = {root: number for number, branch in enumerate(branches) for root in branch.roots}
    own = [[] for _ in branches]
    for node in list(walk(source.tree, is_code))[1:]:
        own[owners.setdefault(node, owners.get(node.parent, 0))].append(node)

    described = []
    bodies = {branch.owner: number for number, branch in enumerate(branches) if branch.owner}
    for (roots, guards, owner), code in zip(branches, own):
        context = [node for root in [*([owner.args] if owner else []), *guards] for node in walk(root, is_code)]
        described.append(
            compact(
                lines=sorted({node.lineno for node in code if hasattr(node, "lineno")}),
                named=digest(token(node, lambda name, _: name) for node in context + code),
                defined=digest(token(node, definition) for node in context + code),
                within=bodies.get(owner or (closest(roots[0], FUNCTIONS) if roots else None)),
                function=owner and compact(name=getattr(owner, "name", None), line=owner.lineno, lastLine=owner.end_lineno),
            )
        )
    return described
