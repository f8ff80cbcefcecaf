"""Starts one of the language's programs. They are a package of their own, so no module of a tree can clash with them."""

import importlib
import os
import sys
import types

FOLDER = os.path.dirname(os.path.abspath(__file__))

if FOLDER in sys.path:
    sys.path.remove(FOLDER)
sys.modules.setdefault("_sluice", types.ModuleType("_sluice")).__path__ = [os.path.dirname(FOLDER)]


def load(name):
    return importlib.import_module(f"_sluice.{name}")


if __name__ == "__main__":
    load(f"{sys.argv.pop(1)}.program").main()
