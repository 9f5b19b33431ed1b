"""Watches the settings that Python's own library keeps for the whole process, and the patches that mock has started."""

from __future__ import annotations

import _locale
import decimal
import functools
import logging
import random
import socket
import sys
import warnings
from logging import Logger
from types import ModuleType
from typing import Any

from sickbay_edits import Edit, Probe, is_same
from sickbay_sites import Site, present_site
from sickbay_watch_inspect import MOCK_MODULES, attributes_of, is_a, module_of, qualified_name
from sickbay_watch_modules import USUAL_NAMES, members_of, text_in

# The level, propagate, disabled, handlers and filters of a logger that nothing has set up.
NEW_LOGGER: list[Any] = [logging.NOTSET, True, False, [], []]


def list_probe(module: ModuleType, name: str) -> Probe:
    """Watch a list that a module holds, whether it is changed or replaced."""
    members = vars(module)

    def write(items: list[object]) -> None:
        members[name][:] = items

    # The slot is the one that the module's own cell has, so that a list which is replaced is one edit.
    probe = Probe(f"{module.__name__}.{name}", lambda: list(members[name]), write)
    probe.slot = (id(module), name)
    return probe


class ImportPath(Probe):
    """sys.path, without the folders that the runner adds to it in order to load the tests."""

    def __init__(self) -> None:
        self.runners_folders: set[str] = set()
        super().__init__("sys.path", self.entries, self.restore)
        self.slot = (id(sys), "path")

    def overlook(self, folder: str) -> None:
        self.runners_folders.add(folder)
        self.value = self.entries()

    def entries(self) -> list[str]:
        return [entry for entry in sys.path if entry not in self.runners_folders]

    def restore(self, entries: list[str]) -> None:
        sys.path[:] = [entry for entry in sys.path if entry in self.runners_folders] + entries


class Loggers:
    """The settings of every logger."""

    def __init__(self) -> None:
        self.root = logging.root
        self.settings = self.read()

    def read(self) -> dict[Any, list[Any]]:
        loggers = [self.root, *self.root.manager.loggerDict.values()]
        return {logger: settings_of(logger) for logger in loggers if is_a(logger, Logger)}

    def check(self) -> list[Edit]:
        before, self.settings = self.settings, self.read()
        changed = (logger for logger, now in self.settings.items() if not is_same(before.get(logger, NEW_LOGGER), now))
        return [self.edit(logger, before.get(logger, NEW_LOGGER)) for logger in changed]

    def edit(self, logger: logging.Logger, was: list[Any]) -> Edit:
        def put_back() -> None:
            level, logger.propagate, logger.disabled, handlers, logger.filters[:] = was
            logger.handlers[:] = handlers + [handler for handler in logger.handlers if is_idle_handler(handler)]
            logger.setLevel(level)

        name = "logging.root" if logger is self.root else f"logging.getLogger({logger.name!r})"
        return Edit("global", name, name, lambda: is_same(was, settings_of(logger)), put_back)


def is_idle_handler(handler: object) -> bool:
    """Report whether a handler is pytest's, or the one that a library adds as it is imported."""
    return type(handler) is logging.NullHandler or module_of(type(handler)).startswith("_pytest")


def settings_of(logger: Any) -> list[Any]:
    handlers = [handler for handler in logger.handlers if not is_idle_handler(handler)]
    return [logger.level, logger.propagate, logger.disabled, handlers, list(logger.filters)]


class RandomSeed:
    """The state of the module random. Each draw changes it, which matters only once the project has seeded it."""

    def __init__(self) -> None:
        self.read = random.getstate
        self.write = random.setstate
        self.is_seeded = False
        self.site: Site | None = None
        self.start_afresh()
        seed = random.seed

        @functools.wraps(seed)
        def seed_and_tell(*arguments: Any, **options: Any) -> None:
            seed(*arguments, **options)
            self.site = present_site()
            self.is_seeded = self.site is not None

        random.seed = seed_and_tell

    def start_afresh(self) -> None:
        self.state = self.read()
        self.was_seeded = self.is_seeded

    def check(self) -> list[Edit]:
        before, was_seeded = self.state, self.was_seeded
        self.start_afresh()
        site, self.site = self.site, None
        if not self.is_seeded or before == self.state:
            return []

        def is_back() -> bool:
            return not self.is_seeded or self.read() == before

        def put_back() -> None:
            self.write(before)
            self.is_seeded = was_seeded

        return [Edit("global", "random.seed", "random.seed", is_back, put_back, site)]


class Patches:
    """The patches that have been started and not stopped, whatever they patch."""

    def __init__(self) -> None:
        self.active = active_patches()

    def check(self) -> list[Edit]:
        before, self.active = self.active, active_patches()
        return [
            patch_edit(patch) for key, patch in self.active.items() if key not in before and hasattr(patch, "target")
        ]


def active_patches() -> dict[int, Any]:
    kinds = (members_of(sys.modules.get(name)).get("_patch") for name in MOCK_MODULES)
    return {id(patch): patch for kind in kinds if kind for patch in kind._active_patches}


def patch_edit(patch: Any) -> Edit:
    target = patch.target
    owner = text_in(members_of(target), "__name__") or qualified_name(target)
    name = f"{USUAL_NAMES.get(owner, owner)}.{patch.attribute}"
    # The slot is the one that a cell of the target has, so that the patch is one edit.
    return Edit("mock", name, (id(target), patch.attribute), lambda: id(patch) not in active_patches(), patch.stop)


def event_loop() -> list[Any]:
    """Return the main thread's event loop, whether that is closed, and whether it has been taken away."""
    policy = members_of(sys.modules.get("asyncio.events")).get("_event_loop_policy")
    local = attributes_of((attributes_of(policy) or {}).get("_local")) or {}
    loop = local.get("_loop")
    return [loop, (attributes_of(loop) or {}).get("_closed", False), loop is None and local.get("_set_called", False)]


def restore_event_loop(was: list[Any]) -> None:
    asyncio = sys.modules["asyncio"]
    loop = was[0]
    asyncio.set_event_loop(asyncio.new_event_loop() if loop is None or loop.is_closed() else loop)


def decimal_probe() -> Probe:
    context = decimal.getcontext

    def write(was: list[Any]) -> None:
        context().prec, context().rounding = was

    return Probe("decimal.getcontext()", lambda: [context().prec, context().rounding], write)


def sources() -> list[Any]:
    set_locale = functools.partial(_locale.setlocale, _locale.LC_ALL)
    manager = logging.root.manager
    return [
        *(list_probe(sys, name) for name in ("argv", "meta_path")),
        list_probe(warnings, "filters"),
        Probe("sys.setrecursionlimit", sys.getrecursionlimit, sys.setrecursionlimit),
        Probe("locale.setlocale", set_locale, set_locale),
        Probe("logging.disable", lambda: manager.disable, logging.disable),
        Probe("socket.setdefaulttimeout", socket.getdefaulttimeout, socket.setdefaulttimeout),
        Probe("asyncio.get_event_loop()", event_loop, restore_event_loop),
        decimal_probe(),
        Loggers(),
        Patches(),
    ]
