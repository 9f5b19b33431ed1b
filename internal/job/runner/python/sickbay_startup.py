"""Waits for a test runner, or a tool that starts one, to be imported.

Every Python of the command runs this file. So it imports only what is loaded already, and works on Python 2.7.
"""

import os
import sys

MYPY = False
if MYPY:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any, Optional, Sequence

SOURCE = os.path.dirname(os.path.abspath(__file__))
PLACEHOLDER = os.path.join(SOURCE, "empty")
# These must agree with places.go.
PLACES = os.path.join(SOURCE, "places")
FOR_CHILDREN = os.path.join(os.path.dirname(SOURCE), "children")

# For each module that is awaited, the module of sickbay's and its function that are to be given it.
AWAITED = {
    "_pytest": ("sickbay_startup", "show_plugin"),
    "coverage": ("sickbay_coverage", "guard"),
    "unittest": ("sickbay_unittest_entry", "attach"),
    "django.test.runner": ("sickbay_unittest_entry", "attach_to_django"),
    "xmlrunner.runner": ("sickbay_unittest_entry", "attach_to_xmlrunner"),
    "tox.execute.request": ("sickbay_wrappers", "arm_tox_commands"),
    "nox.command": ("sickbay_wrappers", "arm_all_children"),
    "hatch.cli": ("sickbay_wrappers", "arm_all_children"),
}
# Once one of these is looked for, its package has all that sickbay needs of it.
SIGNS_IN_PYTHON_2 = ("_pytest.config", "coverage.cmdline", "unittest.signals")


def load(name):
    # type: (str) -> Any
    """Import one of sickbay's modules, although their folder is not on the path."""
    if name not in sys.modules:
        sys.path.append(SOURCE)
        try:
            __import__(name)
        finally:
            sys.path.remove(SOURCE)
    return sys.modules[name]


def show_plugin(_):
    # type: (ModuleType) -> None
    """Let pytest find the entry point of sickbay's plugin."""
    sys.path.append(SOURCE)


def on_imported(name):
    # type: (str) -> None
    if name not in AWAITED:
        return
    module, function = AWAITED.pop(name)
    try:
        getattr(load(module), function)(sys.modules[name])
    except Exception:
        # The process may have outlived sickbay's folder, or the module may only share a name with the awaited one.
        return


class ImportWatcher(object):
    """A finder that leaves the finding to the others, and calls on_imported once an awaited module has run."""

    def find_spec(self, name, path=None, target=None):
        # type: (str, Optional[Sequence[str]], Optional[ModuleType]) -> Optional[ModuleSpec]
        if name not in AWAITED or self not in sys.meta_path:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                self.follow(spec.loader)
                return spec
        return None

    @staticmethod
    def follow(loader):
        # type: (Any) -> None
        execute = getattr(loader, "exec_module", None)
        if execute is None or not hasattr(loader, "__dict__"):
            return

        def execute_and_tell(module):
            # type: (ModuleType) -> None
            execute(module)
            on_imported(module.__name__)

        loader.exec_module = execute_and_tell

    if sys.version_info[0] == 2:

        def find_module(self, name, path=None):
            # type: (str, Optional[Sequence[str]]) -> None
            """Python 2 calls this instead. A finder there cannot follow an import without taking it over."""
            if name in SIGNS_IN_PYTHON_2:
                on_imported(name.partition(".")[0])


def take_off_path(folder):
    # type: (str) -> None
    real = os.path.realpath(folder)
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != real]


def resolve_placeholder():
    # type: () -> None
    """Turn the entry that stands for an empty PYTHONPATH into the empty entry that a script would have left."""
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if PLACEHOLDER not in entries:
        return
    if all(entry in (SOURCE, PLACEHOLDER) for entry in entries):
        take_off_path(PLACEHOLDER)
        return
    os.environ["PYTHONPATH"] = os.pathsep.join("" if entry == PLACEHOLDER else entry for entry in entries)
    sys.path[:] = [os.getcwd() if entry == PLACEHOLDER else entry for entry in sys.path]


def prepare_for_experiments():
    # type: () -> None
    """In a copy of the project, keep the checkout's code out. In a series of trials, compile each file only once."""
    if sys.version_info < (3, 8) or not os.path.exists(PLACES):
        return
    with open(PLACES, "rb") as file:
        root, origin, lasting = os.fsdecode(file.read()).split("\0")
    if lasting:
        load("sickbay_bytecode").keep_in(os.path.join(lasting, "bytecode"))
    if origin:
        load("sickbay_origin").redirect(origin, root)


def watch_imports():
    # type: () -> None
    """Start to wait. The folder leaves the path, or pip would take the plugin for an installed package."""
    take_off_path(SOURCE)
    resolve_placeholder()
    prepare_for_experiments()
    sys.meta_path.insert(0, ImportWatcher())
    for name in list(AWAITED):
        if name in sys.modules:  # A .pth file has imported it.
            on_imported(name)


def run_next_sitecustomize(own_file):
    # type: (str) -> None
    """Run the sitecustomize that Python would have run without sickbay's, such as Debian's."""
    take_off_path(os.path.dirname(own_file))
    del sys.modules["sitecustomize"]
    # If there is none, the ImportError goes on to the module "site", which expects it.
    __import__("sitecustomize")
