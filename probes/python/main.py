"""Starts one of the programs in this folder. They are a package of their own, so no module of a tree can clash with them."""

import importlib
import os
import sys
import types

FOLDER = os.path.dirname(os.path.abspath(__file__))

if FOLDER in sys.path:
    sys.path.remove(FOLDER)
sys.modules.setdefault("_sluice", types.ModuleType("_sluice")).__path__ = [FOLDER]

if __name__ == "__main__":
    importlib.import_module(f"_sluice.{sys.argv.pop(1)}.program").main()
else:
    note = importlib.import_module("_sluice.suite.recorder").note
