"""Regular expressions, in the syntax from which the host draws texts."""

import re
import sys

from ..layout import is_in_tree

MAX_PATTERNS = 150
INLINE_FLAGS = re.compile(r"\s*\(\?([aiLmsux]+)\)")
LAYOUT = re.compile(r"(\\.|\[(?:\\.|[^\]])+\])|\s+|#.*")


def describe_pattern(source, flags):
    inline = INLINE_FLAGS.match(source)
    letters = inline[1] if inline else ""
    source = source[inline.end() if inline else 0 :]
    if flags & re.VERBOSE or "x" in letters:
        source = LAYOUT.sub(lambda found: found[1] or "", source)
    return {"source": source[:5000], "flags": "i" if flags & re.IGNORECASE or "i" in letters else ""}


class Patterns:
    """Those that the project compiles as it runs, which it may have put together from parts."""

    def __init__(self):
        self.known, self.new = set(), []

    def watch(self):
        real, seen = re._compile, set()

        def compile_and_note(source, flags):
            if type(source) is str and source not in seen and len(self.known) + len(self.new) < MAX_PATTERNS:
                seen.add(source)
                if is_in_tree(sys._getframe(2).f_code.co_filename):
                    self.new.append(describe_pattern(source, flags))
            return real(source, flags)

        re._compile = compile_and_note

    def take(self):
        new, self.new = [each for each in self.new if each["source"] not in self.known], []
        self.known.update(each["source"] for each in new)
        return new
