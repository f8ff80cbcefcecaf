"""What only a file's tokens show: comments that stand in for code, characters that a reviewer cannot see, and layout."""

import ast
import re
import tokenize

from ..scopes import DEFS
from ..source import decorators, is_stub

SUBJECT = "(code|file|functions?|methods?|class|implementation|logic|body|content|module)"
ELISION = re.compile(
    rf"""^(\.{{3}}|…)$
    |^\W*(unchanged|same\ as\ (before|above)|as\ before|no\ changes?(\ here)?)\W*$
    |^\W*(the\ )?(rest|remainder)\ of\ (the\ |your\ )?(\w+\ )?{SUBJECT}\W*$
    |^(\.{{3}}|…)\W*(the\ )?(rest|existing|remaining|other|previous|original)\b
    |^\W*(keep\ )?(existing|original|previous)\ {SUBJECT}(\ (goes\ )?here)?\W*$
    |\b(rest|everything\ else|{SUBJECT})\ (\w+\ ){{0,3}}\W?(unchanged|(stays?|remains?)\ the\ same|omitted|as\ before)\b
    |\bomitted\ for\ brevity\b""",
    re.IGNORECASE | re.VERBOSE,
)


def find_elisions(source):
    stubs = [node for node in source.nodes if isinstance(node, DEFS) and is_stub(node)]
    stubs = [node for node in stubs if not decorators(node) & {"overload", "abstractmethod"}]
    found = []
    for token in source.tokens:
        text, (line, column) = token.string.lstrip("#").strip(), token.start
        if token.type == tokenize.COMMENT and len(text) <= 120 and ELISION.search(text):
            is_whole_body = any(stub.lineno <= line <= stub.end_lineno for stub in stubs)
            found.append({"text": text, "line": line, "column": column + 1, "isWholeBody": is_whole_body})
    return found[:50]


INVISIBLE_RUN = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2028-\u202e\u2060-\u206f"
    "\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e0fff]+"
)
REORDERS = re.compile("[\u202a-\u202e\u2066-\u2069]")
JOINS_TEXT = re.compile("[\u00ad\u061c\u200b-\u200f\ufe00-\ufe0f]{1,2}")
PLAIN_ENCODING = re.compile(r"utf[-_]?8.*|(us-)?ascii|latin.*|iso[-_]?8859.*|(cp|windows-)125\d", re.IGNORECASE)


def is_part_of_text(run, token):
    if token.type == tokenize.NAME or REORDERS.search(run[0]):
        return False
    if token.type == tokenize.COMMENT and len(run[0]) <= 2:
        return True
    neighbours = token.string[max(run.start() - 1, 0) : run.start()] + token.string[run.end() : run.end() + 1]
    is_flag = neighbours.startswith("\U0001f3f4") and len(run[0]) <= 7
    return is_flag or bool(JOINS_TEXT.fullmatch(run[0]) and not neighbours.isascii())


def find_invisible(source):
    uses = {}
    for token in source.tokens:
        position = {"line": max(token.start[0], 1), "column": token.start[1] + 1}
        if token.type == tokenize.ENCODING and not PLAIN_ENCODING.fullmatch(token.string):
            subject = f"the encoding {token.string}, in which a comment can hold code"
            uses[subject] = {"capability": "code", "subject": subject, "target": token.string, **position}
        for run in INVISIBLE_RUN.finditer(token.string):
            if not is_part_of_text(run, token):
                subject = f"U+{ord((REORDERS.search(run[0]) or run)[0][0]):04X}"
                target = f"{subject} in code" if token.type == tokenize.NAME else subject
                uses.setdefault(target, {"capability": "invisible", "subject": subject, "target": target, **position})
    return list(uses.values())


def reformat(source):
    """The same program with wider spacing and no comments."""
    text = source.data.decode()
    lines = [line.decode() + "\n" for line in source.data.splitlines()]
    written = lines[:1] if text.startswith("#!") else []
    words, depth, opened = [], 0, []
    for token in source.tokens:
        name = tokenize.tok_name[token.type]
        # Since Python 3.12 an f-string comes in pieces, and the spaces inside it can count.
        if name.endswith("STRING_START"):
            opened.append(token.start)
        elif name.endswith("STRING_END"):
            (first, start), (last, end) = opened.pop(), token.end
            if not opened:
                words.append("".join([*lines[first - 1 : last - 1], lines[last - 1][:end]])[start:])
        elif opened:
            continue
        elif name in ("INDENT", "DEDENT"):
            depth += 1 if name == "INDENT" else -1
        elif name == "NEWLINE":
            written.append("   " * depth + "  ".join(words) + "\n\n")
            words = []
        elif name not in ("COMMENT", "NL", "ENCODING", "ENDMARKER"):
            words.append(token.string)
    result = "".join(written)
    try:
        return result if ast.dump(ast.parse(result)) == ast.dump(source.tree) else text
    except SyntaxError:
        return text
