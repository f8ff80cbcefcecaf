"""What a file says about its inputs: the texts and numbers that it holds, and its patterns in the host's syntax."""

import ast
import re
import sys
from operator import add, mul, sub, truediv

from ..layout import is_in_tree
from ..source import closest, is_prose, last_name, text_of, walk
from .branches import is_running_code

MAX_EACH = 1500
MAX_LENGTH = 300
ARITHMETIC = {ast.Add: add, ast.Sub: sub, ast.Mult: mul, ast.Div: truediv, ast.Pow: pow}
LOOKS_LIKE_PATTERN = re.compile(r"\\[dwsb]|\(\?|\[.+\]|\(.+\)[$?+*]|^\^|\w\$$")

# Texts on which a method parts ways with those that are taken for its equals.
TELLING_TEXTS = {
    "casefold": ("ß", "ss", "ς", "σ"),
    "isdigit": ("²", "٣"),
    "isnumeric": ("½", "²"),
    "splitlines": ("a\rb", "a\x0cb", "a\n"),
}


def number_of(node, scopes, depth=0):
    node = scopes.definition_of(node)
    if isinstance(node, ast.Constant) and type(node.value) in (int, float):
        return float(node.value)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub) and depth < 6:
        return -number_of(node.operand, scopes, depth + 1)
    if isinstance(node, ast.BinOp) and depth < 6:
        left, right = (number_of(each, scopes, depth + 1) for each in (node.left, node.right))
        return left * 2**right if isinstance(node.op, ast.LShift) else float(ARITHMETIC[type(node.op)](left, right))
    raise TypeError("not a number")


def flags_beside(node):
    names = {last_name(each) for each in walk(node.parent)} if isinstance(node.parent, ast.Call) else set()
    return (re.VERBOSE if names & {"X", "VERBOSE"} else 0) | (re.IGNORECASE if names & {"I", "IGNORECASE"} else 0)


def literals_of(source):
    strings, numbers, patterns = {}, {}, []
    imports = [node for node in source.nodes if isinstance(node, ast.alias)]
    has_patterns = any("re" in (node.name, getattr(node.parent, "module", "")) for node in imports)
    for node in walk(source.tree, lambda each: is_running_code(each) and not is_prose(each)):
        if isinstance(node, (ast.Constant, ast.UnaryOp, ast.BinOp)):
            try:
                numbers[number_of(node, source.scopes)] = True
            except (TypeError, KeyError, ArithmeticError):
                pass
        if isinstance(node, ast.Attribute):
            strings.update(dict.fromkeys(TELLING_TEXTS.get(node.attr, ()), True))
        is_bytes = isinstance(node, ast.Constant) and isinstance(node.value, bytes)
        text = node.value.decode("latin-1") if is_bytes else text_of(node)
        # The message of an error says nothing about inputs.
        if not text or closest(node, ast.Raise):
            continue
        is_compiled = isinstance(node.parent, ast.Call) and last_name(getattr(node.parent.func, "value", None)) == "re"
        is_source = is_compiled and node.parent.args[:1] == [node]
        if has_patterns and (is_source or LOOKS_LIKE_PATTERN.search(text[:2000])):
            pattern = describe_pattern(text, flags_beside(node))
            patterns.append(pattern)
            # In Python, `$` also matches before a final line break.
            if pattern["source"].endswith("$"):
                patterns.append({**pattern, "source": pattern["source"] + "\\n"})
        elif len(text) <= MAX_LENGTH:
            strings[text] = True
    finite = [number for number in numbers if abs(number) < float("inf")]
    return {"strings": list(strings)[:MAX_EACH], "numbers": finite[:MAX_EACH], "patterns": patterns[:200]}


MAX_PATTERNS = 150
INLINE_FLAGS = re.compile(r"\s*\(\?([aiLmsux]+)\)")
LAYOUT = re.compile(r"(\\.|\[(?:\\.|[^\]])+\])|\s+|#.*")


def describe_pattern(source, flags):
    inline = INLINE_FLAGS.match(source)
    letters = inline[1] if inline else ""
    source = source[inline.end() if inline else 0 :]
    if flags & re.VERBOSE or "x" in letters:
        source = LAYOUT.sub(lambda found: found[1] or "", source)
    return {"source": source[:5000], "flags": "i" if flags & re.IGNORECASE or "i" in letters else ""}


class Patterns:
    """Those that the project compiles as it runs, which it may have put together from parts."""

    def __init__(self):
        self.known, self.new = set(), []

    def watch(self):
        real, seen = re._compile, set()

        def compile_and_note(source, flags):
            if type(source) is str and source not in seen and len(self.known) + len(self.new) < MAX_PATTERNS:
                seen.add(source)
                if is_in_tree(sys._getframe(2).f_code.co_filename):
                    self.new.append(describe_pattern(source, flags))
            return real(source, flags)

        re._compile = compile_and_note

    def take(self):
        new, self.new = [each for each in self.new if each["source"] not in self.known], []
        self.known.update(each["source"] for each in new)
        return new
