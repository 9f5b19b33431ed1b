"""Has a loaded pytest stand by, so that each listing and trial is a fork of it.

It stands by at the latest of three points that is sound: once the plugins are loaded, once the first conftests are, and
once the libraries of the trial's files are. If even the first is not, it runs its one request as any pytest would.
"""

from __future__ import annotations

import os
import tempfile
from typing import TYPE_CHECKING, Any, Callable

import pytest
import sickbay_bytecode
import sickbay_forks as forks
import sickbay_libraries as libraries
import sickbay_pytest
import sickbay_pytest_shortcuts as shortcuts
from sickbay_effects import Observer

if TYPE_CHECKING:
    from collections.abc import Generator, Iterator

    from pluggy import Result


def uses_workers(config: pytest.Config) -> bool:
    options = vars(config.known_args_namespace)
    return bool(options.get("numprocesses") or options.get("tx") or options.get("looponfail"))


def load_plugins_of_request(manager: pytest.PytestPluginManager) -> None:
    """Register the plugins that read the request, so that their hooks run in the order of an ordinary start.

    There they follow sickbay_pytest at once. So the hooks of all that has been registered since are added again.
    """
    before = [plugin for _, plugin in manager.list_name_plugin()]
    places = {id(plugin): place for place, plugin in enumerate(before)}
    for name in sickbay_pytest.plugins_of_request():
        manager.import_plugin(name)

    for hook in vars(manager.hook).values():
        implementations = hook.get_hookimpls()
        if all(id(each.plugin) in places for each in implementations):
            continue
        later = [each for each in implementations if places.get(id(each.plugin), 0) > places[id(sickbay_pytest)]]
        for each in later:
            if each in hook.get_hookimpls():
                hook._remove_plugin(each.plugin)
        for each in sorted(later, key=lambda each: (places[id(each.plugin)], each.function.__name__)):
            hook._add_hookimpl(each)


def unshare_captures(config: pytest.Config) -> None:
    """Give this child its own copies of the files in which pytest captures output."""
    capturing = getattr(config.pluginmanager.get_plugin("capturemanager"), "_global_capturing", None)
    for stream in ("out", "err"):
        capture = getattr(capturing, stream, None)
        if capture is None or not hasattr(capture, "targetfd"):
            continue
        shared = capture.tmpfile.fileno()
        with tempfile.TemporaryFile(buffering=0) as own:
            own.write(os.pread(shared, os.fstat(shared).st_size, 0))
            os.dup2(own.fileno(), shared, inheritable=False)


class Loading:
    """How far this process has come, and what it is to tell the one of which it is a fork.

    A child tries to load more than its parent has. If that proves unsound, it hands its request back, and no later
    child tries the same. It does so before any effect that it can see coming, so the next child finds all as it was.
    """

    def __init__(self) -> None:
        self.observer = Observer()
        self.observer.start()
        self.to_parent: forks.Note | None = None
        self.is_trying_conftests = False
        self.libraries_at_fork: list[str] = []

    def after_plugins(self, config: pytest.Config) -> None:
        is_sound = self.observer.finish() and not uses_workers(config) and forks.has_own_output()
        if is_sound and not forks.has_other_threads():
            shortcuts.work_ahead(config.pluginmanager)
            heard = self.stand_by()
            self.is_trying_conftests = "unsoundConftests" not in heard
            self.try_libraries(heard)
        if not self.is_trying_conftests:
            load_plugins_of_request(config.pluginmanager)

    def give_up_on_conftests(self) -> None:
        forks.hand_back(self.to_parent, unsoundConftests=True)

    def after_conftests(self, config: pytest.Config) -> None:
        if forks.has_other_threads():
            self.give_up_on_conftests()
        self.try_libraries(self.stand_by())
        unshare_captures(config)
        load_plugins_of_request(config.pluginmanager)

    def give_up_on_libraries(self) -> None:
        forks.hand_back(self.to_parent, unsoundLibraries=True)

    def try_libraries(self, heard: dict[str, Any]) -> None:
        """If an earlier trial has shown that this one will import some libraries, load them and stand by again."""
        lesson = heard.get("lesson")
        if lesson and libraries.applies(lesson) and "unsoundLibraries" not in heard:
            self.observer.start(self.give_up_on_libraries)
            are_loaded = libraries.load(lesson)
            is_sound = self.observer.finish() and are_loaded and not self.observer.ran_project
            if not is_sound or forks.has_other_threads():
                self.give_up_on_libraries()
            self.stand_by(lambda: libraries.applies(lesson))
        self.libraries_at_fork = libraries.loaded()

    def stand_by(self, suits_request: Callable[[], bool] = lambda: True) -> dict[str, Any]:
        """Return in a new child for each request, with what the children before it have noted."""
        sickbay_bytecode.write_compiled()
        standby = forks.Standby(self.to_parent)
        self.to_parent = standby.serve(suits_request)
        self.observer.reseed()
        return standby.heard


loading = Loading()


# Around pytest's own wrappers, so that output is not being captured at a fork.
@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Iterator[None]:
    loading.after_plugins(early_config)
    yield
    if loading.is_trying_conftests:
        loading.after_conftests(early_config)
    if loading.to_parent is not None:
        early_config.pluginmanager.register(shortcuts.QuickExit())


class ConftestObserver:
    """Observes from within pytest's wrappers, so that the files which they open are not laid to the conftests."""

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_load_initial_conftests(self) -> Generator[None, Result[object], None]:
        if not loading.is_trying_conftests:
            yield
            return
        loading.observer.start(loading.give_up_on_conftests)
        outcome = yield
        if not loading.observer.finish() or outcome.excinfo:
            loading.give_up_on_conftests()


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.register(ConftestObserver())


def pytest_collection_finish() -> None:
    lesson = libraries.lesson(loading.libraries_at_fork)
    if lesson and loading.to_parent is not None:
        loading.to_parent.write(lesson=lesson)
