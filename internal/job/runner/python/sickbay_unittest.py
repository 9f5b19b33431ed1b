"""sickbay's hook for unittest, and for the runners that are built on it, such as Django's.

A Session takes over the outermost suite as it starts to run. It does what the request asks to the suite's tests, and
gives the suite a ResultProxy in place of the runner's result. docs/internals/hooks.md has the protocol.
"""

from __future__ import annotations

import contextlib
import functools
import os
import re
import sys
import traceback
import unittest
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sickbay_startup
import sickbay_unittest_django as django
import sickbay_unittest_suites as suites
from sickbay_armed import REQUEST, sign_of_tests
from sickbay_events import PYTHON_VERSION, EventFile
from sickbay_rules import Rules, Share, shuffled_place
from sickbay_unittest_names import is_load_failure, number_namesakes
from sickbay_unittest_result import Planned, ResultProxy, Witness

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

SOURCE = str(Path(__file__).parent)
# The options of unittest and Django that choose among a file's tests.
FILTER = re.compile(r"(?:^| )(?:-k|--tag|--exclude-tag)[ =]?\S+")


@unittest.skip("quarantined")
def left_out() -> None:
    """Stands in for the method of a test that is to be skipped."""


class Session:
    """One run of an outermost suite. Making it only numbers tests, and fails if the suite cannot be read."""

    def __init__(self, suite: Any) -> None:
        self.suite = suite
        self.rules = Rules()
        number_namesakes(suites.tests_in(suite))
        # By the id() of their tests, since two instances of one test are equal.
        self.plan = {id(test): Planned.of(test, self.rules) for test in suites.tests_in(suite)}
        self.seed = django.take_seed()
        self.workers: int = suite.processes if django.is_parallel(suite) else 1

    def run(self, run: Callable[[object, object], object], result: Any) -> object:
        with contextlib.closing(EventFile.start("unittest")) as events, signed_as_testing():
            self.prepare(events, result)
            try:
                returned = self.run_tests(run, result, events)
            except BaseException:
                events.write("unrecorded", message="unittest was cut short", detail=traceback.format_exc())
                raise
            finally:
                events.write("end")
        return returned

    def prepare(self, events: EventFile, result: Any) -> None:
        replay = f"--shuffle {self.seed}" + (f" --parallel {self.workers}" if self.workers > 1 else "")
        versions = {"runtime.python": PYTHON_VERSION, **django.versions()}
        seed = self.seed or self.own_seed()
        events.write("session", seed=seed, workers=self.workers, replay=replay if self.seed else "", versions=versions)

        if "split" in REQUEST:
            self.split(events)
        if REQUEST["list"]:
            for test in self.planned_in(self.suite):
                events.write("attempt", outcome="skipped", **test.fields())
            self.keep_only(lambda _: False)
        self.keep_only(lambda test: test.action != "omit")
        if "trial" in REQUEST:
            events.write("offers", levers=sickbay_startup.load("sickbay_trial").LEVERS)
            self.order_trial()
            result.failfast = False
        if REQUEST["aside"] and hasattr(result, "generate_reports"):  # as xmlrunner's has
            result.generate_reports = lambda _: None

        for case in suites.tests_in(self.suite):
            if self.plan[id(case)].action == "skip":
                setattr(case, case._testMethodName, left_out)
        events.write("planned", keys=[test.key for test in self.planned_in(self.suite)])

    def planned_in(self, suite: object) -> list[Planned]:
        return [self.plan[id(test)] for test in suites.tests_in(suite) if not is_load_failure(test)]

    def keep_only(self, is_wanted: Callable[[Planned], bool]) -> None:
        """Take the other tests out. What could not be loaded stays, since it may have held a wanted one."""
        if not all(map(is_wanted, self.planned_in(self.suite))):
            suites.keep_only(self.suite, lambda test: is_load_failure(test) or is_wanted(self.plan[id(test)]))

    def split(self, events: EventFile) -> None:
        share = Share(test.identity.scope for test in self.planned_in(self.suite))
        events.write("split", units=share.unknown, mine=share.dealt, filters=FILTER.findall(" ".join(sys.argv[1:])))
        self.keep_only(lambda test: test.identity.scope in share.mine)

    def own_seed(self) -> str:
        """Return the seed of a trial that the runner has not shuffled, or ""."""
        trial = REQUEST.get("trial")
        return str(trial["seed"]) if trial and not trial["asTyped"] and not self.seed else ""

    def order_trial(self) -> None:
        has_given_order = REQUEST["others"] == "omit" and not REQUEST["trial"]["asTyped"]
        if has_given_order and suites.is_plain(self.suite):
            suites.members_of(self.suite)[:] = suites.tests_in(self.suite)
            suites.sort(self.suite, lambda test: [self.rules.position(self.plan[id(test)].identity)])
        elif has_given_order:
            first_rules: dict[str, int] = {}
            for test in self.plan.values():
                position = self.rules.position(test.identity)
                for name in lineage(test):
                    first_rules[name] = min(position, first_rules.get(name, position))
            suites.sort(self.suite, lambda test: [first_rules[name] for name in lineage(self.plan[id(test)])])
        elif seed := self.own_seed():
            suites.sort(self.suite, lambda test: shuffled_place(seed, lineage(self.plan[id(test)])))

    def run_tests(self, run: Callable[[object, object], object], result: Any, events: EventFile) -> object:
        if self.plan and not suites.members_of(self.suite):
            excuse_emptiness(result)
        if django.is_parallel(self.suite):
            return self.run_in_workers(run, result, events)
        witness = Witness(self.planned_in(self.suite), events, worker="")
        proxy = ResultProxy(result, witness)
        with conducted(self.suite, witness, len(witness.plan)):
            returned = run(self.suite, proxy)
        return result if returned is proxy else returned

    def run_in_workers(self, run: Callable[[object, object], object], result: Any, events: EventFile) -> object:
        """Run Django's parallel suite. Its workers mute and report, so the result here hears of no muted failure."""
        picked_files = {test.identity.scope for test in self.plan.values() if test.action != "run"}
        for test in self.plan.values():
            test.concurrent = test.identity.scope in picked_files
        parts = suites.members_of(self.suite)
        test_count = len(self.planned_in(self.suite))
        parts[:] = [WorkerSuite(part, self.planned_in(part), events.path, test_count) for part in parts]
        sys.path.append(SOURCE)  # A spawned worker takes this path, and finds WorkerSuite on it.
        try:
            return run(self.suite, result)
        finally:
            sys.path.remove(SOURCE)


def conducted(suite: object, witness: Witness, test_count: int) -> contextlib.AbstractContextManager[None]:
    """Give the tests of a suite their rounds, seeds and watching, if the run is a trial."""
    if "trial" not in REQUEST:
        return contextlib.nullcontext()
    rounds = sickbay_startup.load("sickbay_unittest_rounds")
    return rounds.conducted(suite, witness, test_count)  # type: ignore[no-any-return]


@contextlib.contextmanager
def signed_as_testing() -> Iterator[None]:
    """Tell this process's children that a test has started them.

    A script that ends in unittest.main() may have copied the armed environment for them before the hook was in place.
    """
    sign = Path(sign_of_tests(os.getpid()))
    sign.touch()
    try:
        yield
    finally:
        with contextlib.suppress(OSError):  # A child that a test has forked may have come this way first.
            sign.unlink()


def lineage(test: Planned) -> list[str]:
    """Return the names of a test's file, its classes and itself."""
    names = [test.identity.scope, *test.identity.path]
    return [*("::".join(names[:depth]) for depth in range(1, len(names))), test.key]


def excuse_emptiness(result: unittest.TestResult) -> None:
    """Report one skip, since from Python 3.12 on a run of no tests exits 5."""
    if sys.version_info >= (3, 12):
        stand_in = unittest.FunctionTestCase(left_out)
        result.startTest(stand_in)
        result.addSkip(stand_in, "sickbay has left no test to run")
        result.stopTest(stand_in)


@functools.lru_cache(maxsize=None)
def worker_events(path: str) -> EventFile:
    """Open the events for all the parts that this worker runs."""
    return EventFile(path)


class WorkerSuite(unittest.TestSuite):
    """A part of a suite that Django sends to a worker, with what it takes to mute and report there."""

    def __init__(self, part: unittest.TestSuite, plan: list[Planned], events_path: str, test_count: int) -> None:
        super().__init__()
        self.part = part
        self.plan = plan
        self.events_path = events_path
        # How many tests all the parts have.
        self.test_count = test_count

    def __iter__(self) -> Iterator[Any]:
        # Django finds the test of a worker's event by how many have started before it.
        rounds = REQUEST["trial"]["rounds"] if "trial" in REQUEST else 1
        return (test for test in self.part for _ in range(rounds))

    def run(self, result: Any, debug: bool = False) -> Any:
        witness = Witness(self.plan, worker_events(self.events_path), django.worker_name())
        proxy: Any = ResultProxy(result, witness)
        with conducted(self.part, witness, self.test_count):
            self.part(proxy)
        return result
