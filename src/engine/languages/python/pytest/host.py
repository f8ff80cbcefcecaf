"""Stays in the sandbox with pytest loaded, and answers questions."""

import os
import signal
import sys
from pathlib import Path

import pytest

from ..probes.calls.program import Session, attempt
from ..probes.layout import TREE
from ..probes.recorder import MUTANT_PATH, NOTES_PATH
from ..probes.serve import questions, reply, serve
from .program import Reporter, run_pytest


def serve_tests():
    """Each run has a fork of its own, into which none of the tree has been loaded."""
    # No file changes here, so what one run has compiled serves the next.
    sys.dont_write_bytecode = False
    for question in questions():
        Path(MUTANT_PATH).write_text(question["mutant"])
        Path(NOTES_PATH).write_text("")
        if os.fork() == 0:
            reporter = Reporter(question)
            if question["paths"]:
                run_pytest(reporter, options=["--tb=no"])
            reply({"cases": list(reporter.cases.values()), "notes": Path(NOTES_PATH).read_text()})
            os._exit(0)
        if os.wait()[1]:
            sys.exit(1)


def serve_calls():
    """The file is loaded once pytest has read the project's settings, and set up a test with its `autouse` fixtures."""

    def set_up(finish):
        class TakeOver:
            @pytest.hookimpl(tryfirst=True)
            def pytest_pyfunc_call(self):
                # A plug-in may have set a time limit for the test.
                signal.setitimer(signal.ITIMER_REAL, 0)
                reply(attempt(finish))
                serve(session.answer)
                os._exit(0)

        spare = os.environ.pop("SLUICE_SPARE")
        Path(TREE, spare).write_text("def test_host():\n    pass\n")
        run_pytest(Reporter({"paths": [spare]}), TakeOver(), options=["--capture=no"])
        return {"failure": "pytest does not start"}

    session = Session(set_up)
    serve(session.answer)


HOSTS = {"tests": serve_tests, "calls": serve_calls}
