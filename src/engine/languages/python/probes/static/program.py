"""Answers the questions about a file's text. None of its code runs."""

import ast
import re
import sys
import warnings

from ..scopes import imported_name
from ..serve import compact, serve
from ..source import Source
from .api import describe_api
from .capabilities import find_capabilities
from .measurements import measure
from .mutants import find_mutants, with_switches
from .rewrites import find_rewrites
from .tokens import find_elisions, reformat

ENDS_EARLY = re.compile("never closed|unexpected EOF|EOF while|unterminated triple")


def invalid(error, text):
    if not isinstance(error, SyntaxError) or not error.lineno:
        is_deep = isinstance(error, (RecursionError, MemoryError))
        return {"status": "invalid", "message": "It is nested too deeply" if is_deep else str(error)}
    is_last = error.lineno >= len(text.rstrip().splitlines())
    is_cut = is_last and (not text.endswith("\n") or "indented block" in error.msg and text.rstrip().endswith(":"))
    position = {"line": error.lineno, "column": max(error.offset or 1, 1)}
    ends_early = is_cut or bool(ENDS_EARLY.search(error.msg))
    return {"status": "invalid", "message": error.msg, "position": position, "endsEarly": ends_early}


def analyse(source):
    imports = [node for node in source.nodes if isinstance(node, ast.alias)]
    return compact(
        status="parsed",
        hasRuntimeCode=not source.path.endswith(".pyi"),
        capabilities=find_capabilities(source),
        imports=[{"specifier": imported_name(each), **source.position(each.parent)} for each in imports],
        api=describe_api(source),
        elisions=find_elisions(source),
        measurements=measure(source),
    )


def answer(question):
    op, path, text = question["op"], question["path"], question["text"]
    try:
        data = text.encode()
        # The parser alone accepts what the compiler refuses, such as `return` outside a function.
        compile(data, path, "exec", dont_inherit=True)
        source = Source(path, data)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return {"analyse": invalid(error, text)}.get(op, {"mutants": [], "rewrites": [], "text": text})
    if op == "mutants":
        return {"mutants": [mutant for mutant, _, _ in find_mutants(source)]}
    if op == "rewrites":
        return {"rewrites": find_rewrites(source)}
    if op == "switches":
        return {"text": with_switches(source, question["chosen"], question["key"])}
    return {"text": reformat(source)} if op == "reformat" else analyse(source)


def main():
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(5000)
    serve(answer)
