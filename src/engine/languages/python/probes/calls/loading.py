"""Imports a file by its package name, as its tests do, but with the code that is given."""

import importlib
import importlib.util
import site
import sys
from importlib.machinery import PathFinder, SourceFileLoader

from ..layout import add_to_path, is_in_tree, module_name, roots_for


def loader_of(path, code):
    """Whatever imports the file from now on gets `code`. The result gives its module."""

    class Loader(SourceFileLoader):
        def get_code(self, _name):
            return code

    class Finder:
        @staticmethod
        def find_spec(name, folders=None, _target=None):
            spec = PathFinder.find_spec(name, folders)
            if not spec or spec.origin != path:
                return None
            spec.loader = Loader(name, path)
            return spec

    # Put off until now, since the hooks of installed packages may run the tree's code.
    if sys.flags.no_site:
        site.main()
    add_to_path(roots_for(path))
    sys.meta_path.insert(0, Finder)
    return lambda: imported(path, Loader)


def imported(path, Loader):
    name = module_name(path)
    taken = sys.modules.get(name.split(".")[0])
    is_foreign = taken and not any(map(is_in_tree, getattr(taken, "__path__", [getattr(taken, "__file__", None)])))
    if not is_foreign and all(part.isidentifier() for part in name.split(".")):
        module = importlib.import_module(name)
        if getattr(module, "__file__", None) == path:
            return module
    # Its name is no identifier, or belongs to another module.
    spec = importlib.util.spec_from_file_location("subject", path, loader=Loader("subject", path))
    sys.modules["subject"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["subject"])
    return sys.modules["subject"]
