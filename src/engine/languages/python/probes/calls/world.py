"""Everything outside the file that a call can read or disturb, made the same on both sides."""

import datetime
import gc
import io
import os
import random
import sys
import time
import warnings

from ..layout import is_in_tree

MAX_PRINTED = 100_000
START = 1_709_208_000  # Noon on 29 February 2024.


class Capture(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, world):
        self.world = world

    def write(self, text):
        self.world.printed = (self.world.printed + text)[:MAX_PRINTED]
        self.world.monitor.spend(20)
        return len(text)


class World:
    def __init__(self, monitor):
        self.monitor, self.entropy = monitor, random.Random()
        self.reset(0)
        self.freeze_clock()
        self.seed_randomness()
        self.capture_output()

    def reset(self, seed):
        self.now = float(START + seed % 100_000 * 997)
        self.seed, self.printed, self.warned = seed, "", None
        random.seed(seed)

    def advance(self, seconds):
        self.now += seconds

    def freeze_clock(self):
        def sleep(seconds):
            self.monitor.spend(20)
            self.advance(seconds)

        time.sleep = sleep
        for name in ("time", "monotonic", "perf_counter", "process_time"):
            setattr(time, name, lambda: self.now)
            setattr(time, f"{name}_ns", lambda: round(self.now * 1e6) * 1000)
        for name in ("localtime", "gmtime", "ctime"):
            setattr(time, name, lambda at=None, real=getattr(time, name): real(self.now if at is None else at))
        time.strftime = lambda form, at=None, real=time.strftime: real(form, at or time.localtime())

        # These read the clock in C. A subclass in their place would not be the type of the values that C makes.
        def replace(owner, name, method):
            gc.get_referents(vars(owner))[0][name] = classmethod(method)

        replace(datetime.datetime, "now", lambda cls, tz=None: cls.fromtimestamp(self.now, tz))
        utc = datetime.timezone.utc
        replace(datetime.datetime, "utcnow", lambda cls: cls.fromtimestamp(self.now, utc).replace(tzinfo=None))
        replace(datetime.date, "today", lambda cls: cls.fromtimestamp(self.now))
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()

    def seed_randomness(self):
        real_seed = random.Random.seed

        def urandom(size):
            if self.seed is not None:
                real_seed(self.entropy, self.seed)
                self.seed = None
            return self.entropy.randbytes(size)

        os.urandom = random._urandom = urandom
        random.Random.seed = lambda it, a=None, version=2: real_seed(it, urandom(8) if a is None else a, version)

    def capture_output(self):
        """A warning is usually printed with its line, which moves whenever the file is edited."""

        def warn(message, category=None, *_, **__):
            if is_in_tree(sys._getframe(1).f_code.co_filename):
                kind = type(message) if isinstance(message, Warning) else category or UserWarning
                sys.stderr.write(f"{kind.__name__}: {message}\n")

        def show(message, category, *_):
            if not issubclass(category, (ResourceWarning, DeprecationWarning)):
                self.warned = self.warned or f"{category.__name__}: {message}"[:200]

        sys.stdout = sys.stderr = Capture(self)
        sys.unraisablehook = lambda _: None
        warnings.warn, warnings.showwarning = warn, show
        warnings.simplefilter("always")

    def take_output(self):
        output = self.printed or None, self.warned
        self.printed, self.warned = "", None
        return output
