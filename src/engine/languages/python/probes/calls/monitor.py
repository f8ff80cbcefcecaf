"""Watches a case run, through the hooks that `instrument.py` puts in the file, and says what it did that is new."""

import re
from math import isfinite
from operator import eq, ge, gt, le, lt, ne

MAX_OPERANDS = 60
MAX_FEATURES = 20_000

# A step of Python takes several times as long as one of a compiled language.
STEP = 4
FREE_SIZE = 1000

NUMBERS = (int, float)
SEQUENCES = (str, list, tuple, bytes, bytearray)
TABLES = (list, tuple, set, frozenset, dict)
COMPARISONS = {"Eq": eq, "NotEq": ne, "Lt": lt, "LtE": le, "Gt": gt, "GtE": ge}


class Stop(BaseException):
    """Ends a case. The code may catch it, so the steps stay spent and every further one raises it again."""


def is_operand(value):
    if type(value) is str:
        return len(value) < 200
    return type(value) in NUMBERS and abs(value) < 1e300 and isfinite(value)


class Monitor:
    def __init__(self):
        self.features = set()
        self.begin(float("inf"))

    def begin(self, steps, is_traced=False):
        self.steps_left, self.counts, self.seen = steps, {}, set()
        self.operands = [] if is_traced else None
        self.orders_nan, self.held = False, None

    def end(self):
        """The features that no earlier case had. Running a loop a different number of times is one."""
        self.seen.update(
            ("ran", branch, count if count < 4 else min(count.bit_length() + 1, 7))
            for branch, count in self.counts.items()
        )
        self.steps_left = float("inf")
        return list(self.seen - self.features) if len(self.features) < MAX_FEATURES else []

    def spend(self, steps):
        self.steps_left -= steps
        if self.steps_left < 0:
            raise Stop

    def branch(self, number):
        counts = self.counts
        counts[number] = counts.get(number, 0) + 1
        self.steps_left -= STEP
        if self.steps_left < 0:
            raise Stop

    def trace(self, a, b):
        if type(a) in (tuple, list) and type(b) is type(a):
            for pair in zip(a[:8], b[:8]):
                self.trace(*(each if is_operand(each) else None for each in pair))
        elif is_operand(a) and is_operand(b) and (type(a) is str) == (type(b) is str) and a != b:
            if len(self.operands) < MAX_OPERANDS and [a, b] not in self.operands:
                self.operands.append([a, b])

    def compared(self, site, a, b, is_order):
        """Each side of a boundary, the boundary itself, and every distance from it are features."""
        if type(a) in NUMBERS and type(b) in NUMBERS:
            try:
                gap = a - b
                self.seen.add((site, gap < 0, gap == 0, min(int(abs(gap)).bit_length() + 1 >> 1, 12)))
            except (ValueError, OverflowError):
                self.orders_nan = self.orders_nan or (is_order and (a != a or b != b))
                self.seen.add((site, a != a or b != b))
        elif type(a) is str and type(b) is str:
            self.seen.add((site, a == b))
        if self.operands is not None:
            self.trace(a, b)

    def searched(self, needle, within):
        if self.operands is not None:
            members = list(within)[:200] if type(within) in TABLES else [within]
            for member in members[:6] + members[6:][-6:]:
                for each in needle[:6] if type(needle) is tuple and type(within) is str else [needle]:
                    self.trace(each, member)

    def hooks(self):
        def comparison(operate, is_order):
            def hook(site, a, b):
                self.compared(site, a, b, is_order)
                return operate(a, b)

            return hook

        def contains(site, needle, within):
            self.searched(needle, within)
            found = needle in within
            self.seen.add((site, found))
            return found

        def left(value):
            self.held = value
            return value

        def link(site, value):
            self.compared(site, self.held, value, True)
            return left(value)

        def needle(site, value):
            if type(value) is str and type(self.held) is str:
                self.seen.add((site, value in self.held))
            self.searched(value, self.held)
            return value

        def matched(site, match):
            if isinstance(match, re.Match):
                self.seen.add((site, match.re.pattern[:100], match.lastindex, match.start() > 0))
            return match

        def sized(value):
            size = abs(value) if type(value) is int else 0
            if type(value) is range:
                size = abs(value.stop - value.start) // abs(value.step)
            if size > FREE_SIZE:
                self.spend(min(size, 2**60))
            return value

        def multiply(a, b):
            if type(a) is int and type(b) is int:
                sized((a.bit_length() + b.bit_length()) // 8)
            elif type(a) in SEQUENCES and type(b) is int:
                sized(len(a) * max(b, 0))
            elif type(b) in SEQUENCES and type(a) is int:
                sized(len(b) * max(a, 0))
            return a * b

        def power(a, b):
            if type(a) is int and type(b) is int and abs(a) > 1:
                sized(a.bit_length() * max(b, 0))
            return a**b

        def shift(a, b):
            if type(a) is int and type(b) is int and a:
                sized(max(b, 0))
            return a << b

        by_name = (self.branch, left, link, needle, matched, sized, multiply, power, shift)
        return {
            **{name: comparison(operate, "Eq" not in name) for name, operate in COMPARISONS.items()},
            **{hook.__name__: hook for hook in by_name},
            "In": contains,
            "NotIn": lambda *operands: not contains(*operands),
        }
