"""Takes each of pytest's tests through the rounds of a trial, and tells a Conductor where each step begins and ends."""

from __future__ import annotations

import copy
import os
import sys
from types import MethodType
from typing import TYPE_CHECKING, Any

import pytest
from sickbay_pytest import identity_of
from sickbay_rules import scope_of
from sickbay_sites import project_file
from sickbay_trial import ROUNDS, SEEDS, Conductor, allow_rounds, seed_for

if TYPE_CHECKING:
    from collections.abc import Generator, Iterator

    from pluggy import Result

# pytest takes many times longer to show a failure in its own style than to run a quick test.
MOST_FAILURES_IN_FULL = 3
# Bound now, since a test may replace it.
random_bytes = os.urandom


def draw_seed() -> int:
    return int.from_bytes(random_bytes(4), "big")


class Unrun:
    """What an item was like before it ran. pytest and its plugins leave much on one, as they expect to run it once."""

    def __init__(self, item: pytest.Item) -> None:
        self.item = item
        self.attributes = dict(vars(item))
        doctest = getattr(item, "dtest", None)
        held: list[Any] = [*self.attributes.values(), item.stash._storage, getattr(item.keywords, "_markers", None)]
        held.append(getattr(doctest, "globs", None))
        self.contents = [(value, value.copy()) for value in held if type(value) in (list, dict)]

    def restore(self) -> None:
        item: Any = self.item
        vars(item).clear()
        vars(item).update(self.attributes)
        for container, content in self.contents:
            container.clear()
            (container.extend if isinstance(container, list) else container.update)(content)
        # pytest then makes a new instance of the test's class. It cannot if a plugin has wrapped the method.
        if isinstance(self.attributes.get("_obj"), MethodType) and isinstance(item.parent, pytest.Class):
            del item._obj
            vars(item).pop("_instance", None)
        if hasattr(item, "_initrequest"):
            item._initrequest()

        failed_subtests = getattr(sys.modules.get("_pytest.subtests"), "failed_subtests_key", None)
        if failed_subtests is not None:
            item.config.stash.get(failed_subtests, {}).pop(item.nodeid, None)


class Rounds:
    """Lives wherever tests run."""

    def __init__(self, config: pytest.Config, conductor: Conductor, has_fixed_seed: bool) -> None:
        self.config = config
        self.conductor = conductor
        # Whether pytest-randomly has been given its seed, so that every run would have that one.
        self.has_fixed_seed = has_fixed_seed
        self.running: dict[str, Any] | None = None
        self.failures = 0
        # For each shared fixture that is set up, the last test that has used it.
        self.users: dict[pytest.FixtureDef[object], dict[str, Any]] = {}

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Iterator[None]:
        self.conductor.expect(len(session.items))
        yield

    # Registered after all other plugins, so that it is outermost, and each round has its own time limit and the like.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        if self.running is not None:  # This is the call for an earlier round.
            yield
            return
        self.running = {**vars(identity_of(item)), "key": item.nodeid}
        self.failures = 0
        style = self.config.getoption("tbstyle", "auto")
        try:
            self.prepare_watch(item, self.running)
            if ROUNDS > 1:
                self.run_earlier_rounds(item, self.running)
            self.drive_randomly(ROUNDS - 1)
            with self.conductor.testing(self.running, ROUNDS - 1):
                yield
        finally:
            self.running = None
            self.config.option.tbstyle = style

    def run_earlier_rounds(self, item: pytest.Item, test: dict[str, Any]) -> None:
        allow_rounds(getattr(item, "obj", None))
        unrun = Unrun(item)
        # With a sibling to come, pytest tears down the test's own fixtures, and keeps the shared ones.
        sibling = copy.copy(item)
        for number in range(ROUNDS - 1):
            self.drive_randomly(number)
            with self.conductor.testing(test, number):
                item.ihook.pytest_runtest_protocol(item=item, nextitem=sibling)
            unrun.restore()
            if self.failures >= MOST_FAILURES_IN_FULL:
                self.config.option.tbstyle = "native"

    def drive_randomly(self, round_number: int) -> None:
        """Give pytest-randomly the seed from which it reseeds each step of a test, as if each round were a run."""
        if not hasattr(self.config.option, "randomly_seed"):
            return
        if "random" in SEEDS:
            self.config.option.randomly_seed = SEEDS["random"] + round_number
        elif round_number > 0 and not self.has_fixed_seed:
            self.config.option.randomly_seed = draw_seed()

    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        self.failures += call.excinfo is not None

    def prepare_watch(self, item: pytest.Item, test: dict[str, Any]) -> None:
        watcher = self.conductor.watcher
        if watcher is None:
            return
        for fixture, user in list(self.users.items()):
            if fixture.argname in getattr(item, "fixturenames", ()):
                self.users[fixture] = test
            elif watcher.is_thorough:
                watcher.expose(fixture, user)
        if ROUNDS > 1 and isinstance(item, pytest.Function) and hasattr(item, "callspec"):
            name = ".".join([item.function.__module__, *test["path"]])
            watcher.modules.follow("parameters", f"{name}({', '.join(item.callspec.params)})", item.callspec.params)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[object]) -> Generator[None, Result[object], None]:
        if fixturedef.scope == "function" or self.running is None:
            yield
            return
        with self.conductor.sharing(fixturedef):
            outcome = yield
        self.users[fixturedef] = self.running
        module = getattr(fixturedef.func, "__module__", "")
        is_projects = project_file(getattr(sys.modules.get(module), "__file__", None) or "")
        if self.conductor.watcher and is_projects and not outcome.excinfo:
            self.conductor.watcher.modules.follow(fixturedef, f"{module}.{fixturedef.argname}", outcome.get_result())

    def pytest_fixture_post_finalizer(self, fixturedef: pytest.FixtureDef[object]) -> None:
        if self.users.pop(fixturedef, None) is not None:
            self.conductor.release(fixturedef)


class Loading:
    """Tells a Conductor of the loading of each file."""

    def __init__(self, conductor: Conductor, test_count: int | None) -> None:
        self.conductor = conductor
        self.test_count = test_count

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Iterator[None]:
        if isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package):
            self.conductor.expect(self.test_count)
            if self.conductor.watcher:  # pytest imports a file from the nearest folder that is no package.
                folders = (folder for folder in collector.path.parents if not (folder / "__init__.py").exists())
                self.conductor.watcher.import_path.overlook(str(next(folders, "")))
            scope = scope_of(collector.path)
            # pytest-randomly has seeded the loading of all files, as it will for a command that replays this trial.
            if not hasattr(collector.config.option, "randomly_seed"):
                seed_for(scope)
            with self.conductor.blaming({"scope": scope}):
                yield
        else:
            yield
