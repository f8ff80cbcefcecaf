"""Runs coroutines on the frozen clock: a wait takes no time, and one for what cannot happen ends."""

import asyncio
import selectors

MAX_ITEMS = 100


class NeverSettles(BaseException):
    pass


class Selector(selectors.SelectSelector):
    def __init__(self, world):
        super().__init__()
        self.world = world

    def select(self, timeout=None):
        self.world.monitor.spend(20)
        if timeout:
            self.world.advance(timeout + 1e-6)
        # Only another thread can still wake the loop, and it is given a moment of real time.
        ready = super().select(0 if timeout is not None else 0.2)
        if timeout is None and not ready:
            raise NeverSettles
        return ready


async def collect(generator):
    items = []
    async for item in generator:
        items.append(item)
        if len(items) >= MAX_ITEMS:
            break
    return items


def settle(awaitable, world):
    """(how it ended, its value or error)"""
    loop = asyncio.SelectorEventLoop(Selector(world))
    loop.set_exception_handler(lambda *_: None)
    try:
        return "resolves to", loop.run_until_complete(
            collect(awaitable) if hasattr(awaitable, "__anext__") else awaitable
        )
    except NeverSettles:
        return "never settles", None
    except (MemoryError, RecursionError):
        raise
    except (Exception, asyncio.CancelledError) as error:
        return "rejects with", error
    finally:
        loop.close()
