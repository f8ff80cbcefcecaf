import json
import os

REPLIES = 3


def serve(answer):
    """Answers each JSON line on stdin with one JSON line on descriptor 3. Code that reads stdin finds it empty."""
    questions = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    with os.fdopen(REPLIES, "w") as replies:
        for line in questions:
            replies.write(json.dumps(answer(json.loads(line)), separators=(",", ":")) + "\n")
            replies.flush()


def compact(**fields):
    """The host's schemas take a missing field, but not a null one."""
    return {name: value for name, value in fields.items() if value is not None}
