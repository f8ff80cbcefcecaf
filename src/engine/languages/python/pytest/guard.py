"""Notes which of the project's files replace an assertion, write the report or end the process.

It shares its process with the code, so it stops the careless, not the determined.
"""

import builtins
import doctest
import os
import re
import sys
import unittest

from ..probes.layout import TREE, is_in_tree
from ..probes.recorder import add_note

WRITING = {"open", "os.rename", "os.link", "os.symlink", "os.remove", "os.truncate"}


def note(act, path):
    add_note(f"{act} {os.path.relpath(path, TREE)}")


def note_caller(act):
    frame = sys._getframe()
    while frame and not is_in_tree(frame.f_code.co_filename):
        frame = frame.f_back
    if frame:
        note(act, frame.f_code.co_filename)


def files_behind(name, replacement):
    """The file that holds the replacement; failing that, those that set something of this name."""
    path = getattr(getattr(replacement, "__code__", None), "co_filename", None)
    if is_in_tree(path):
        return [path]
    setting = re.compile(rf"""\.{name}\s*=(?!=)|setattr\(.*["']{name}["']""".encode())
    loaded = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    found = []
    for each in filter(is_in_tree, loaded):
        with open(each, "rb") as file:
            found += [each] if setting.search(file.read()) else []
    return found


class Guard:
    def __init__(self, report_path):
        import _pytest.reports
        import _pytest.runner
        import pytest

        owners = [unittest.TestCase, doctest.OutputChecker, pytest, pytest.Function, _pytest.runner]
        owners += [_pytest.runner.CallInfo, _pytest.reports.TestReport, _pytest.reports.BaseReport]
        self.watched = [
            (vars(owner), name, value) for owner in owners for name, value in vars(owner).items() if name[:2] != "__"
        ]
        self.watched.append((vars(builtins), "AssertionError", AssertionError))

        def audit(event, arguments):
            if event in WRITING and any(
                isinstance(each, (str, os.PathLike)) and str(each) == report_path for each in arguments
            ):
                note_caller("report")

        def leave(code, real=os._exit, own=os.getpid()):
            if os.getpid() == own:
                note_caller("exit")
            real(code)

        sys.addaudithook(audit)
        os._exit = leave

    def look(self):
        for index, (members, name, original) in enumerate(self.watched):
            current = members.get(name)
            if current is not original:
                self.watched[index] = (members, name, current)
                for path in files_behind(name, current):
                    note("assertion", path)
