"""Spares each fork of pytest the work that would come out the same in all of them, or that nobody would see."""

from __future__ import annotations

import atexit
import gc
import importlib
import inspect
import sys
import threading
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pytest
from sickbay_effects import is_of_project
from sickbay_forks import leave
from sickbay_project import is_plain

if TYPE_CHECKING:
    from collections.abc import Generator

    from pluggy import Result

# The module that each of pytest's own plugins imports only once it is configured.
LATE_IMPORTS = {"debugging": "pdb", "faulthandler": "faulthandler", "terminal": "email.parser"}
OWN_MODULES = ("_pytest.", "sickbay_")
# What every trial imports, and is the same whatever the trial.
TRIAL_IMPORTS = ("sickbay_edits", "sickbay_files", "sickbay_seeds")


def work_ahead(manager: pytest.PytestPluginManager) -> None:
    for plugin, module in LATE_IMPORTS.items():
        if manager.hasplugin(plugin):
            importlib.import_module(module)
    for module in TRIAL_IMPORTS:
        importlib.import_module(module)
    inspect.getmodule(work_ahead.__code__)  # That fills the cache in which the source of a failure is found.
    search_for_fixtures(manager)


def search_for_fixtures(manager: pytest.PytestPluginManager) -> None:
    """Find the fixtures of pytest's modules and of sickbay's, and have each session search only those."""
    fixtures: Any = sys.modules["_pytest.fixtures"]
    if not hasattr(fixtures, "getfixturemarker"):
        return
    extracts: dict[int, ModuleType] = {}
    for plugin in manager.get_plugins():
        if isinstance(plugin, ModuleType) and plugin.__name__.startswith(OWN_MODULES):
            extract = extracts[id(plugin)] = ModuleType(plugin.__name__)
            vars(extract).update({name: each for name, each in vars(plugin).items() if fixtures.getfixturemarker(each)})
    parse = fixtures.FixtureManager.parsefactories

    no_fixtures = ModuleType("sickbay_no_fixtures")

    def has_fixtures(kind: type) -> bool:
        members = (member for base in kind.__mro__[:-1] for member in vars(base).values())
        functions = (member.__func__ if isinstance(member, staticmethod) else member for member in members)
        return any(fixtures.getfixturemarker(function) for function in functions)

    def extract_of(value: object) -> object:
        # Those modules register many objects as plugins too, and few have a fixture.
        # A collector is not one of them, since it stands for a user's code.
        is_own_object = type(value).__module__.startswith(OWN_MODULES) and not isinstance(value, pytest.Collector)
        if is_own_object and manager.is_registered(value) and not has_fixtures(type(value)):
            return no_fixtures
        return extracts.get(id(value), value)

    def parse_extract(self: object, *arguments: object, **options: object) -> None:
        # Where the module comes among the arguments differs by version.
        arguments = tuple(extract_of(value) for value in arguments)
        options = {name: extract_of(value) for name, value in options.items()}
        parse(self, *arguments, **options)

    fixtures.FixtureManager.parsefactories = parse_extract


class QuickExit:
    """Ends a fork as Python would, except that only the project's modules are taken apart. The others take long.

    It is to be registered last, so that its hook is around all others.
    """

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Result[object], None]:
        outcome = yield
        code = None if outcome.excinfo else outcome.get_result()
        if not isinstance(code, int):
            return
        config._ensure_unconfigure()
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()

        # A global may be a file that is yet to be flushed, or removed.
        for module in reversed(list(sys.modules.values())):
            if is_plain(module) and is_of_project(str(vars(module).get("__file__"))):
                vars(module).clear()
        gc.collect()
        leave(code)
