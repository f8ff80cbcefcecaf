"""What the code's use of a parameter says about its kind, where no hint does."""

import ast
from collections import defaultdict

from ..scopes import DEFS
from ..source import closest, is_callee, last_name, parameters_of, text_of
from .encode import encode
from .hints import SCALARS, shape, shapes_of_hint, table

MAX_DEPTH = 3


def used(*kinds, **more):
    return [shape(kind, "used", **more) for kind in kinds]


BY_MEMBER = table(
    {
        """lower upper casefold title capitalize strip lstrip rstrip split rsplit splitlines partition rpartition startswith
        endswith encode format join isdigit isalpha isalnum isspace isupper islower find rfind zfill ljust rjust replace""": used(
            "string"
        ),
        "append extend insert sort reverse": used("list"),
        "items keys values get setdefault": used("record", item=[]),
        "add discard union intersection difference issubset": used("set"),
        "decode": used("bytes"),
        "year month day hour minute weekday isoformat strftime tzinfo": used("date", name="datetime"),
        "days seconds microseconds total_seconds": used("duration"),
    }
)
BY_CALLEE = table(
    {
        "range chr bin hex": used("number", name="integer"),
        "abs round divmod pow sqrt floor ceil log": used("number"),
        "int float Decimal": used("number", "string"),
        "len reversed": used("string", "list"),
        "sum": used("list", item=used("number")),
        "sorted enumerate zip list tuple set any all join": used("list"),
        "ord sub match search fullmatch findall normalize": used("string"),
        "isnan isfinite isinf": [shape("number", "checked", literal=encode(float("nan")))],
    }
)


def shapes_of_value(node, by):
    """For a value that is written out, such as a default."""
    try:
        value = ast.literal_eval(node)
    except (ValueError, TypeError, SyntaxError):
        return [shape("function", by)] if isinstance(node, ast.Lambda) else []
    kind = {**SCALARS, float: "number", list: "list", tuple: "list", dict: "record", set: "set"}.get(type(value), "null")
    name = {int: "integer" if by != "used" else None, tuple: "tuple"}.get(type(value))
    return [shape(kind, by, name=name, literal=encode(value) if kind in ("string", "number") else None)]


def as_checked(shapes):
    return [{**each, "by": "checked"} for each in shapes]


def is_refusal(test):
    """Whether a test of a type is there to turn every other type away."""
    negation = test.parent
    is_negated = isinstance(negation, ast.UnaryOp) and isinstance(negation.parent, ast.If)
    return is_negated and isinstance(negation.parent.body[-1], ast.Raise)


class Usage:
    def __init__(self, source):
        self.source, self.reads = source, defaultdict(list)
        for node in source.nodes:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                for write in source.scopes.writes_of(node)[:1]:
                    self.reads[write.node].append(node)

    def of_binding(self, node, depth=0):
        if depth > MAX_DEPTH:
            return []
        found = [each for read in self.reads[node][:40] for each in self.of_use(read, depth)]
        return list({str(each): each for each in found}.values())[:40]

    def of_use(self, node, depth):
        parent = node.parent
        if is_callee(node):
            return used("function")
        if isinstance(parent, ast.Call) and node in parent.args:
            return self.of_argument(parent, parent.args.index(node), depth)
        if isinstance(parent, ast.Attribute):
            is_lookup = parent.attr in ("get", "pop") and is_callee(parent) and parent.parent.args
            key = is_lookup and text_of(parent.parent.args[0])
            return self.with_field(key, parent.parent, depth) if key else BY_MEMBER.get(parent.attr, [])
        if isinstance(parent, ast.Subscript) and parent.value is node:
            key = text_of(parent.slice)
            return self.with_field(key, parent, depth) if key else used("list", "string")
        if isinstance(parent, (ast.For, ast.comprehension)) and parent.iter is node:
            return used("list", item=self.of_binding(parent.target, depth + 1))
        if isinstance(parent, ast.Compare):
            return self.of_comparison(parent, node)
        if isinstance(parent, ast.BinOp):
            written = shapes_of_value(parent.right if parent.left is node else parent.left, "used")
            kinds = [each["kind"] for each in written if not isinstance(parent.op, (ast.Mod, ast.Mult))]
            return used(*kinds or ["number"])
        if isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Name):
            return self.of_binding(parent.targets[0], depth + 1)
        return []

    def with_field(self, name, read, depth):
        default = [each for value in getattr(read, "args", [])[1:] for each in shapes_of_value(value, "used")]
        shapes = self.of_use(read, depth + 1) if depth < MAX_DEPTH else []
        return used("record", fields=[{"name": name, "shapes": shapes + default}])

    def of_comparison(self, comparison, node):
        operand = comparison.comparators[0] if comparison.left is node else comparison.left
        other = self.source.scopes.definition_of(operand)
        if isinstance(comparison.ops[0], (ast.Is, ast.IsNot)):
            return shapes_of_value(other, "checked")
        if not isinstance(comparison.ops[0], (ast.In, ast.NotIn)):
            return shapes_of_value(other, "used")
        if comparison.left is not node:
            return used("string", "list")
        members = getattr(other, "elts", None) or getattr(other, "keys", [])
        return [each for member in members[:20] for each in shapes_of_value(member, "used")]

    def of_argument(self, call, index, depth):
        name = last_name(call.func)
        if name == "isinstance" and index == 0 and len(call.args) == 2:
            refusal = [shape("any", "checked")] if is_refusal(call) else []
            return as_checked(shapes_of_hint(call.args[1], self.source)) + refusal
        is_own_method = last_name(getattr(call.func, "value", None)) == "self" and closest(call, ast.ClassDef)
        scopes = self.source.scopes
        writes = scopes.of_node[is_own_method].bindings.get(name, []) if is_own_method else []
        writes = scopes.writes_of(call.func) if isinstance(call.func, ast.Name) else writes
        if writes and isinstance(writes[-1].node, DEFS):
            return [
                {**each, "by": "used"} if each["by"] == "declared" else each
                for parameter, _, _ in parameters_of(writes[-1].node)[index : index + 1]
                for each in shapes_of_hint(parameter.annotation, self.source) + self.of_binding(parameter, depth + 1)
                if each["kind"] != "any"
            ]
        return BY_CALLEE.get(name.lower(), [])
