import json
import os
from functools import cache

REPLIES = 3


@cache
def channel():
    """Code that reads stdin finds it empty."""
    questions = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return questions, os.fdopen(REPLIES, "w")


def reply(answer):
    channel()[1].write(json.dumps(answer, separators=(",", ":")) + "\n")
    channel()[1].flush()


def questions():
    return map(json.loads, channel()[0])


def serve(answer):
    """Answers each JSON line on stdin with one JSON line on descriptor 3."""
    for question in questions():
        reply(answer(question))


def compact(**fields):
    """The host's schemas take a missing field, but not a null one."""
    return {name: value for name, value in fields.items() if value is not None}
