"""Stands between unittest's tests and the runner's result. It mutes quarantined failures, and reports true outcomes."""

from __future__ import annotations

import functools
import re
import signal
import sys
import time
import traceback
import unittest
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sickbay_unittest_skips as skips
from sickbay_armed import REQUEST
from sickbay_events import (
    AFTER_TEARDOWN_ERROR,
    causes,
    describe,
    is_from_unittest_teardown,
    muted_note,
    skipped_subtest,
)
from sickbay_rules import Identity, Rules
from sickbay_surroundings import Surroundings
from sickbay_unittest_names import identity_of, is_load_failure, key_of

if TYPE_CHECKING:
    from types import CodeType

    from sickbay_events import EventFile

# How unittest names a fixture that many tests share, as in "setUpClass (shop.tests.Cart)".
SHARED_SET_UP = re.compile(r"setUp(?:Class|Module) \((.*)\)")
# Bound now, since a test may replace them. Windows has no alarms.
clock = time.perf_counter
time_to_alarm = getattr(signal, "getitimer", None)


@functools.lru_cache(maxsize=None)
def surroundings() -> Surroundings:
    """Return what this process was like before its first test."""
    return Surroundings(Path(REQUEST["root"]))


@dataclass
class Planned:
    """What is known of a test before any has run. It can be sent to a worker."""

    identity: Identity
    action: str
    # The dotted names of its module and class.
    owners: tuple[str, str]
    flags: set[str]
    concurrent: bool = False

    @classmethod
    def of(cls, test: unittest.TestCase, rules: Rules) -> Planned:
        identity = identity_of(test)
        module = type(test).__module__
        return cls(
            identity=identity,
            action="run" if is_load_failure(test) else rules.action(identity),
            owners=(module, f"{module}.{type(test).__qualname__}"),
            flags=skips.declared_flags(test),
        )

    @property
    def key(self) -> str:
        return key_of(self.identity)

    @property
    def file(self) -> str:
        return str(getattr(sys.modules.get(self.owners[0]), "__file__", ""))

    def fields(self) -> dict[str, Any]:
        """Return the fields that all its attempts have."""
        return {**vars(self.identity), "key": self.key, "action": self.action, "concurrent": self.concurrent}


@dataclass
class Attempt:
    """What a test that has started has reported so far."""

    test: Planned
    started: float
    # The code of the handler of an alarm that was already set as the test began.
    stray_alarm: CodeType | None
    outcome: str = ""
    failures: list[dict[str, Any]] = field(default_factory=list)
    # The message of its first failure that was kept from the runner.
    muted: str | None = None
    self_skipped: bool = False
    subtests: int = 0

    def outside(self, error: BaseException | None) -> str:
        """Say how a failure is not the test's own, or return "" if it is."""
        if is_from_unittest_teardown(error):
            return AFTER_TEARDOWN_ERROR
        frames = (frame for cause in causes(error) for frame, _ in traceback.walk_tb(cause.__traceback__))
        if any(frame.f_code is self.stray_alarm for frame in frames):
            return "was blamed for an alarm that was set before it began"
        return ""


def pending_alarm(test: unittest.TestCase) -> CodeType | None:
    """Return the code that an alarm will run, if one is set. That is how one test's error can reach another."""
    # A class with a run of its own may have set the alarm there, as this test's time limit.
    has_own_run = not str(getattr(type(test).run, "__module__", "")).startswith("unittest.")
    if has_own_run or time_to_alarm is None or not time_to_alarm(signal.ITIMER_REAL)[0]:
        return None
    return getattr(signal.getsignal(signal.SIGALRM), "__code__", None)


def failure_of(err: Any, subtest: object = None) -> dict[str, Any]:
    """Return the failure of an event, given what sys.exc_info() returned."""
    if not isinstance(err, tuple) or not isinstance(err[1], BaseException):  # Twisted has a form of its own.
        return {"message": str(err)}
    own_frames = err[2]
    while own_frames is not None and "__unittest" in own_frames.tb_frame.f_globals:
        own_frames = own_frames.tb_next
    heading = "" if subtest is None else f"In {subtest}\n"
    detail = heading + "".join(traceback.format_exception(err[0], err[1], own_frames))
    return {"message": describe(err[1]), "detail": detail, "quotesSource": True}


class Witness:
    """Takes in what unittest says of tests, writes the events, and answers whether the runner is to hear of it."""

    def __init__(self, plan: list[Planned], events: EventFile, worker: str) -> None:
        self.plan = {test.key: test for test in plan}
        self.unstarted = dict(self.plan)
        self.events = events
        self.worker = worker
        self.surroundings = surroundings()
        # By the id() of their tests, of which a project's own suite may run several at once.
        self.attempts: dict[int, Attempt] = {}

    def planned(self, test: unittest.TestCase) -> Planned:
        """Return the plan for a test, or make one if it was made while the suite ran."""
        return self.plan.get(key_of(identity_of(test))) or Planned.of(test, Rules())

    def start(self, test: object) -> None:
        if isinstance(test, unittest.TestCase) and not is_load_failure(test):
            planned = self.planned(test)
            self.unstarted.pop(planned.key, None)
            self.attempts[id(test)] = Attempt(planned, started=clock(), stray_alarm=pending_alarm(test))

    def stop(self, test: object) -> str:
        """Report a test's attempt. If a failure of it was muted, return the note that says so."""
        attempt = self.attempts.pop(id(test), None)
        if attempt is None:
            return ""
        self.surroundings.note_changes()
        outcome = "failed" if attempt.failures else attempt.outcome
        if outcome:  # Else it was cut short, and counts as never run.
            self.write_attempt(
                attempt.test.fields(),
                outcome=outcome,
                seconds=max(clock() - attempt.started, 0),
                failures=attempt.failures,
                selfSkipped=attempt.self_skipped and outcome == "skipped",
            )
        return "" if attempt.muted is None else muted_note(attempt.test.action, attempt.muted)

    def write_attempt(self, test: dict[str, Any], **fields: object) -> None:
        self.events.write("attempt", worker=self.worker, **test, **fields)

    def is_muting(self) -> bool:
        return any(attempt.test.action in REQUEST["notes"] for attempt in self.attempts.values())

    def passed(self, test: object) -> None:
        if id(test) in self.attempts:
            self.attempts[id(test)].outcome = "passed"

    def ended_subtest(self, test: object) -> None:
        if id(test) in self.attempts:
            self.attempts[id(test)].subtests += 1

    def failed(self, test: Any, failure: dict[str, Any], error: BaseException | None) -> bool:
        """Note a failure, and report whether it is muted."""
        attempt = self.attempts.get(id(test))
        if attempt is None:
            self.failed_outside(test, failure)
            return False
        attempt.failures.append(failure)
        if outside := attempt.outside(error):
            self.write_error(attempt.test, outside, failure)
            return False
        if attempt.test.action not in REQUEST["notes"]:
            return False
        if attempt.muted is None:
            attempt.muted = failure["message"]
        return True

    def failed_outside(self, test: Any, failure: dict[str, Any]) -> None:
        detail = failure.get("detail", failure["message"])
        if not isinstance(test, unittest.TestCase):
            self.events.write("error", message=f"{test} failed", detail=detail)
        elif is_load_failure(test):
            self.events.write("error", scope=identity_of(test).scope, message="it could not be loaded", detail=detail)
        else:  # Django prepares and cleans its databases outside the test.
            planned = self.planned(test)
            has_started = self.unstarted.pop(planned.key, None) is None
            self.write_error(planned, AFTER_TEARDOWN_ERROR if has_started else "could not be set up", failure)

    def write_error(self, test: Planned, what: str, failure: dict[str, Any]) -> None:
        detail = failure.get("detail", failure["message"])
        self.events.write("error", key=test.key, message=f"{test.key} {what}", detail=detail)

    def failed_as_expected(self, test: object) -> None:
        """Note an expected failure, which counts as a skip, and can hide a failure just as well."""
        attempt = self.attempts.get(id(test))
        if attempt is not None:
            attempt.outcome = "skipped"
            attempt.self_skipped = skips.EXPECTED_FAILURE not in attempt.test.flags

    def skipped(self, test: Any) -> None:
        parent = getattr(test, "test_case", None)
        if id(test) in self.attempts:
            self.skipped_whole(test, self.attempts[id(test)])
        elif id(parent) in self.attempts:
            self.skipped_subtest(self.attempts[id(parent)])
        elif isinstance(test, unittest.TestCase):  # Python 3.12.1 does not start a test that a decorator skips.
            self.start(test)
            self.skipped_whole(test, self.attempts[id(test)])
            self.stop(test)
        elif set_up := SHARED_SET_UP.fullmatch(str(test)):
            self.skipped_group(set_up[1])

    def skipped_whole(self, test: unittest.TestCase, attempt: Attempt) -> None:
        planned = attempt.test
        attempt.outcome = "skipped"
        is_declared = planned.action == "skip" or (skips.SKIP in planned.flags and skips.is_flagged_to_skip(test))
        attempt.self_skipped = not is_declared and skips.may_depend_on_a_test(planned.file, self.surroundings)

    def skipped_subtest(self, attempt: Attempt) -> None:
        attempt.subtests += 1
        attempt.outcome = attempt.outcome or "passed"  # unittest will say no more of the test, unless it fails.
        if skips.may_depend_on_a_test(attempt.test.file, self.surroundings):
            self.write_attempt(skipped_subtest(attempt.test.fields(), attempt.subtests))

    def skipped_group(self, owner: str) -> None:
        """Report the tests of a class or module whose set-up has skipped, since unittest will not mention them."""
        tests = [test for test in self.unstarted.values() if owner in test.owners]
        is_in_doubt = bool(tests) and skips.may_depend_on_a_test(tests[0].file, self.surroundings)
        for test in tests:
            del self.unstarted[test.key]
            self.write_attempt(test.fields(), outcome="skipped", selfSkipped=is_in_doubt)


def error_of(err: Any) -> BaseException | None:
    return err[1] if isinstance(err, tuple) and isinstance(err[1], BaseException) else None


class ResultProxy:
    """Looks like the runner's result, and passes all on to it but muted failures. Those become a skip of their test."""

    _result: Any
    _witness: Witness

    def __init__(self, result: object, witness: Witness) -> None:
        vars(self).update(_result=result, _witness=witness)

    def __getattr__(self, name: str) -> Any:
        # With failfast, unittest ends a test at its first failed subtest, whatever the result makes of that.
        if name == "failfast" and self._witness.is_muting():
            return False
        # unittest has subtests only for a result with this method.
        if name == "addSubTest" and hasattr(self._result, name):
            return self._add_subtest
        return getattr(self._result, name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._result, name, value)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._result)

    def startTest(self, test: object) -> None:
        self._witness.start(test)
        self._result.startTest(test)

    def stopTest(self, test: object) -> None:
        if note := self._witness.stop(test):
            self._result.addSkip(test, note)
        self._result.stopTest(test)

    def addSuccess(self, test: object) -> None:
        self._witness.passed(test)
        self._result.addSuccess(test)

    def addFailure(self, test: object, err: object) -> None:
        if not self._witness.failed(test, failure_of(err), error_of(err)):
            self._result.addFailure(test, err)

    def addError(self, test: object, err: object) -> None:
        if not self._witness.failed(test, failure_of(err), error_of(err)):
            self._result.addError(test, err)

    def _add_subtest(self, test: object, subtest: object, err: object) -> None:
        self._witness.ended_subtest(test)
        if err is None or not self._witness.failed(test, failure_of(err, subtest), error_of(err)):
            self._result.addSubTest(test, subtest, err)

    def addSkip(self, test: object, reason: str) -> None:
        self._witness.skipped(test)
        self._result.addSkip(test, reason)

    def addExpectedFailure(self, test: object, err: object) -> None:
        self._witness.failed_as_expected(test)
        self._result.addExpectedFailure(test, err)

    def addUnexpectedSuccess(self, test: object) -> None:
        if not self._witness.failed(test, {"message": "Unexpected success"}, None):
            self._result.addUnexpectedSuccess(test)
