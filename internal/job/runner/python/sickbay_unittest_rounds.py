"""Takes each of unittest's tests through a trial's rounds, and tells a Conductor where each step begins and ends."""

from __future__ import annotations

import contextlib
import copy
import functools
import unittest
from typing import TYPE_CHECKING, Any

import sickbay_unittest_suites as suites
from sickbay_edits import is_scalar
from sickbay_trial import ROUNDS, SEEDS, TRIAL, Conductor, allow_rounds
from sickbay_unittest_names import is_load_failure

if TYPE_CHECKING:
    from collections.abc import Iterator

    from sickbay_events import EventFile
    from sickbay_unittest_result import Witness

# Its methods for shared set-ups are private, and so have no types.
TestSuite: Any = unittest.TestSuite


@functools.lru_cache(maxsize=None)
def conductor_of(events: EventFile) -> Conductor:
    return Conductor(events)


@contextlib.contextmanager
def conducted(suite: object, witness: Witness, test_count: int) -> Iterator[None]:
    """Surround the run of a suite, or of one of its parts in a worker. The count is that of the whole suite."""
    conductor = conductor_of(witness.events)
    conductor.expect(test_count)
    progress = Progress(conductor, witness)
    if ROUNDS > 1 or TRIAL["watch"] or "random" in SEEDS:
        suites.replace(suite, lambda test: test if is_load_failure(test) else Rounds(test, progress))
    yield
    # The outermost suite has torn down the last class and module.
    with progress.ending(*progress.owners):
        pass


class Progress:
    """Knows which test ran last. Its class and module are torn down only when the next is about to run."""

    def __init__(self, conductor: Conductor, witness: Witness) -> None:
        self.conductor = conductor
        self.witness = witness
        self.last: dict[str, Any] = {"scope": ""}
        self.owners: tuple[str, ...] = ()

    @contextlib.contextmanager
    def ending(self, *owners: str) -> Iterator[None]:
        """Surround the teardown of a class or module, which counts as a part of its last test."""
        with self.conductor.blaming(self.last):
            yield
            for owner in owners:
                self.conductor.release(owner)


class Rounds(TestSuite):  # type: ignore[misc]
    """Stands in a suite for one test. unittest keeps track of shared set-ups across such nested suites."""

    def __init__(self, test: unittest.TestCase, progress: Progress) -> None:
        super().__init__([test])
        self._tests: list[Any]
        self.progress = progress
        self.conductor = progress.conductor
        self.planned = progress.witness.planned(test)

    def run(self, result: Any, debug: bool = False) -> Any:
        test, fields = self._tests[0], self.planned.fields()
        if ROUNDS > 1:
            allow_rounds(getattr(test, test._testMethodName, None))
        for number in range(ROUNDS):
            self._tests = [test if number == ROUNDS - 1 else unrun_copy(test)]
            with self.conductor.testing(fields, number):
                super().run(result, debug)
            self.progress.last = fields
            self.progress.owners = self.planned.owners
        return result

    def _tearDownPreviousClass(self, test: object, result: Any) -> None:
        has_ended = self.progress.owners and result._previousTestClass is not type(test)
        with self.progress.ending(self.progress.owners[1]) if has_ended else contextlib.nullcontext():
            super()._tearDownPreviousClass(test, result)

    def _handleModuleTearDown(self, result: Any) -> None:
        with self.progress.ending(*self.progress.owners[:1]):
            super()._handleModuleTearDown(result)

    def _handleModuleFixture(self, test: object, result: Any) -> None:
        if self._get_previous_module(result) != type(test).__module__:
            with self.conductor.sharing(self.planned.owners[0]):
                super()._handleModuleFixture(test, result)

    def _handleClassSetUp(self, test: object, result: Any) -> None:
        if result._previousTestClass is not type(test):
            with self.conductor.sharing(self.planned.owners[1]):
                super()._handleClassSetUp(test, result)


def unrun_copy(test: Any) -> Any:
    """Return another instance of a test that has not run, with whatever input the project has given it."""
    twin = copy.copy(test)
    new: dict[str, Any] = {}
    with contextlib.suppress(Exception):  # Its class may need more arguments.
        new = vars(type(test)(test._testMethodName))
    for name, value in vars(test).items():
        if type(value) in (list, dict, set):
            vars(twin)[name] = value.copy()
        elif name in new and type(new[name]) is type(value) and not is_scalar(value) and type(value) is not tuple:
            vars(twin)[name] = new[name]
    if hasattr(test, "_dt_test"):  # A doctest's variables are cleared when it ends.
        twin._dt_test = copy.copy(test._dt_test)
        twin._dt_test.globs = dict(test._dt_test.globs)
    return twin
