"""Spares each fork of pytest the work that would come out the same in all of them, or that nobody would see."""

from __future__ import annotations

import atexit
import gc
import importlib
import inspect
import sys
import threading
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


def work_ahead(manager: pytest.PytestPluginManager) -> None:
    for plugin, module in LATE_IMPORTS.items():
        if manager.hasplugin(plugin):
            importlib.import_module(module)
    inspect.getmodule(work_ahead.__code__)  # That fills the cache in which the source of a failure is found.
    search_for_fixtures(manager)


def search_for_fixtures(manager: pytest.PytestPluginManager) -> None:
    """Find which of pytest's own modules have no fixture, so that no session searches those again."""
    fixtures: Any = sys.modules["_pytest.fixtures"]
    if not hasattr(fixtures, "getfixturemarker"):
        return
    own = (each for each in manager.get_plugins() if is_plain(each) and vars(each)["__name__"].startswith("_pytest."))
    barren = {id(module) for module in own if not any(map(fixtures.getfixturemarker, vars(module).values()))}
    parse = fixtures.FixtureManager.parsefactories

    def parse_unless_barren(self: object, *arguments: object, **options: object) -> None:
        holder = arguments[0] if arguments else options.get("holder")
        if id(holder) not in barren:
            parse(self, *arguments, **options)

    fixtures.FixtureManager.parsefactories = parse_unless_barren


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
