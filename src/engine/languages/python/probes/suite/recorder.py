"""Loaded by a file that was rewritten for a test run. Notes the branches that run and the arguments of calls."""

from collections import Counter
from json import dumps

from ..calls.encode import encode_argument
from .notes import add_note, has_room

PER_FUNCTION = 300
LOOKS_PER_FUNCTION = 5000
CALL_BYTES = 4000

calls = {}
looks = Counter()
encoding = []


def note(branch, arguments=None):
    if branch not in calls:
        calls[branch] = set()
        add_note(f"hit {branch}")
    seen = calls[branch]
    # An argument may call the file again as it is read.
    if arguments is None or encoding or len(seen) >= PER_FUNCTION or looks[branch] > LOOKS_PER_FUNCTION:
        return
    looks[branch] += 1
    encoding.append(branch)
    try:
        call = dumps([encode_argument(each) for each in arguments], separators=(",", ":"))
        if len(call) <= CALL_BYTES and call not in seen and has_room():
            seen.add(call)
            add_note(f"call {branch} {call}")
    except Exception:
        # A call that cannot be noted must not fail its test.
        pass
    finally:
        encoding.clear()
