"""Tells a skip that may depend on another test from one that cannot, by the rules that hold under pytest."""

from __future__ import annotations

import sys
import traceback
import unittest
from typing import TYPE_CHECKING

from sickbay_source import is_reached_plainly, is_surely, module_of

if TYPE_CHECKING:
    from sickbay_surroundings import Surroundings

SKIP = "__unittest_skip__"
EXPECTED_FAILURE = "__unittest_expecting_failure__"
# The packages that only pass a test's skip on.
MACHINERY = {"unittest", "contextlib", "asyncio", "concurrent", "django", "asgiref"}
# The modules that skip a test for what it is, or for the features of its database.
BY_KIND_OF_TEST = {"doctest", "django.test.testcases"}


def declared_flags(test: unittest.TestCase) -> set[str]:
    """Return the flags that decorators have left on a test. Django's are descriptors, and are not evaluated here."""
    owners = [*type(test).__mro__, getattr(test, test._testMethodName, None)]
    return {flag for flag in (SKIP, EXPECTED_FAILURE) for owner in owners if getattr(owner, "__dict__", {}).get(flag)}


def is_flagged_to_skip(test: unittest.TestCase) -> bool:
    return any(getattr(owner, SKIP, False) for owner in (type(test), getattr(test, test._testMethodName, None)))


def may_depend_on_a_test(test_file: str, surroundings: Surroundings) -> bool:
    """Say whether the skip that is being handled may be another test's doing.

    Before Python 3.11, unittest reports a test's skip only afterwards, so that it is always in doubt.
    """
    error = sys.exc_info()[1]
    return not isinstance(error, unittest.SkipTest) or not is_surely(lambda: is_plain(error, test_file, surroundings))


def is_plain(skip: unittest.SkipTest, test_file: str, surroundings: Surroundings) -> bool:
    frames = list(traceback.walk_tb(skip.__traceback__))
    own = [(frame, line) for frame, line in frames if module_of(frame).partition(".")[0] not in MACHINERY]
    if all(module_of(frame) in BY_KIND_OF_TEST for frame, _ in own):
        return module_of(frames[-1][0]) in BY_KIND_OF_TEST
    return all(is_reached_plainly(frame, line, test_file, {}, surroundings.is_fixed) for frame, line in own)
