"""What makes the code that runs differ from the code that a reviewer sees."""

import re
import tokenize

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
