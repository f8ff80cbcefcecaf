"""Answers the host's questions about calling one file."""

import ast
import builtins
import gc
import importlib
import os
from hashlib import sha1
from types import SimpleNamespace

from ..serve import serve
from .batch import Runner
from .branches import find_branches
from .definitions import read_source
from .instrument import instrument_for_calls, instrument_for_tests
from .literals import Patterns
from .loading import load_module
from .monitor import Monitor, Stop
from .outline import outline_of
from .surface import Surface
from .timing import stage_calls
from .world import World

LOAD_STEPS = 40_000_000


def load(source, branches, surface, is_watched):
    monitor, patterns = Monitor(), Patterns()
    if any(isinstance(node, ast.AsyncFunctionDef) for node in source.nodes):
        importlib.import_module(".waiting", __package__)
    tree = source.tree
    if is_watched:
        # No file can hold the digest of its own text, so none can name a hook and claim to have run what it has not.
        prefix = f"_{sha1(source.data).hexdigest()[:12]}_"
        vars(builtins).update({prefix + name: hook for name, hook in monitor.hooks().items()})
        tree = instrument_for_calls(source, branches, lambda name: prefix + name)
        patterns.watch()
    code = compile(tree, source.path, "exec", dont_inherit=True)
    world = World(monitor)
    monitor.begin(LOAD_STEPS)
    module = load_module(source.path, code)
    monitor.end()
    return SimpleNamespace(module=module, monitor=monitor, world=world, patterns=patterns, surface=surface)


class Session:
    def outline(self, question):
        self.source = read_source(os.path.abspath(question["path"]))
        self.branches = find_branches(self.source)
        outline, entries, offered = outline_of(self.source, self.branches)
        self.surface = Surface(self.source.path, entries, offered)
        return outline

    def rewrite(self, question):
        return {"text": instrument_for_tests(self.source, self.branches, question["firstId"])}

    def load(self, question):
        self.subject = load(self.source, self.branches, self.surface, "watched" in question)
        self.runner = Runner(self.subject, question.get("watched", []))
        # The collector would otherwise touch, and so copy, every page in every fork.
        gc.freeze()
        return {"callables": self.surface.exports_of(self.subject.module)}

    def run(self, question):
        return self.runner.run(question["cases"], question["allowance"], bool(question.get("alone")))

    def stage(self, question):
        self.staged = stage_calls(question["cases"], self.subject)
        return {}

    def time(self, _question):
        return self.staged()

    def answer(self, question):
        try:
            return getattr(self, question["op"])(question)
        except Stop:
            return {"failure": "it hangs"}
        except SystemExit:
            return {"failure": "it ends the process"}
        except BaseException as error:
            return {"failure": f"{type(error).__name__}: {error}"[:500]}


def main():
    serve(Session().answer)
