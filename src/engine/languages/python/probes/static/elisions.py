"""Comments that stand in for code that was left out."""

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
    stubs = [
        node
        for node in source.nodes
        if isinstance(node, DEFS) and is_stub(node) and not decorators(node) & {"overload", "abstractmethod"}
    ]
    comments = [
        (token.string.lstrip("#").strip(), *token.start) for token in source.tokens if token.type == tokenize.COMMENT
    ]
    return [
        {
            "text": text,
            "line": line,
            "column": column + 1,
            "isWholeBody": any(s.lineno <= line <= s.end_lineno for s in stubs),
        }
        for text, line, column in comments
        if len(text) <= 120 and ELISION.search(text)
    ][:50]
