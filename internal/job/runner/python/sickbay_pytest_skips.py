"""Tells a skip that may depend on another test from one that cannot. A skip's words play no part in that.

pytest reports an expected failure as a skip too, and it can hide a failure just as well.
"""

from __future__ import annotations

import linecache
import re
import traceback
import unittest
from typing import TYPE_CHECKING, Any

import pytest
from sickbay_source import SCALARS, is_fixed_text, is_reached_plainly, is_surely, module_of

if TYPE_CHECKING:
    from types import FrameType

    from sickbay_pytest_surroundings import PytestSurroundings

MARKS = ("skip", "skipif", "xfail")
# The packages that only pass a test's skip on.
MACHINERY = {"_pytest", "pluggy", "unittest", "contextlib", "asyncio"}
# The modules in which pytest skips a test for what it is: a doctest that is all +SKIP, or a coroutine with no plugin.
BY_KIND_OF_TEST = {"_pytest.doctest", "_pytest.python"}
YIELD = re.compile(r"\s*(return |\w+ = )?\(?yield\)?\s*(#|$)")


class Declared:
    """The marks that a test had before any test ran."""

    def __init__(self, item: pytest.Item, surroundings: PytestSurroundings) -> None:
        self.item = item
        self.surroundings = surroundings
        self.keywords = set(item.keywords)
        self.marks = [mark for mark in item.iter_markers() if mark.name in MARKS]
        self.holding = {mark.name for mark in self.marks if holds_already(mark)}
        owners = (getattr(item, "cls", None), getattr(item, "obj", None)) if is_unittest(item) else ()
        if any(getattr(owner, "__unittest_skip__", False) for owner in owners):
            self.holding.add("skip")
        if any(getattr(owner, "__unittest_expecting_failure__", False) for owner in owners):
            self.holding.add("expectedFailure")

    def is_fixed(self, kind: str, name: str) -> bool:
        """Report whether no test can sway the "variable", "program", "option" or "mark" of this name."""
        around = self.surroundings
        if kind == "mark":
            is_unchanged = (name in self.keywords) == (name in self.item.keywords)
            return is_unchanged and not around.project.could_change("mark", name)
        if kind == "option":
            return around.is_fixed_option(name)
        return around.is_fixed(kind, name)

    def may_depend_on_a_test(self, error: BaseException | None) -> bool:
        """Say whether the test's skip, which came of this error, may be another test's doing."""
        return not is_surely(lambda: self.is_independent(error))

    def is_independent(self, error: BaseException | None) -> bool:
        if self.holding & {"skip", "skipif"}:
            return True
        if error is None:  # A hook made the report a skip.
            return False
        if isinstance(error, pytest.xfail.Exception) and origin(error) == "_pytest.unittest":
            return "expectedFailure" in self.holding
        if not isinstance(error, (pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest)):
            return "xfail" in self.holding or self.has_only_fixed("xfail")
        if origin(error) == "_pytest.skipping":
            by_xfail = isinstance(error, pytest.xfail.Exception)
            return self.has_only_fixed("xfail") if by_xfail else self.has_only_fixed("skip", "skipif")
        # pytest raises a skip of its own while it handles unittest's.
        if origin(error) == "_pytest.unittest" and isinstance(error.__context__, unittest.SkipTest):
            error = error.__context__
        return origin(error) in BY_KIND_OF_TEST or self.is_raised_plainly(error)

    def has_only_fixed(self, *names: str) -> bool:
        """Report whether the test has such marks, and none was added late or has a condition that a test can sway."""
        marks = [mark for mark in self.item.iter_markers() if mark.name in names]
        values = getattr(getattr(self.item, "obj", None), "__globals__", {})
        for mark in marks:
            if not any(mark is declared for declared in self.marks):
                return False
            for condition in conditions(mark):
                is_text = isinstance(condition, str)
                if not (is_fixed_text(condition, values, self.is_fixed) if is_text else is_settled(condition)):
                    return False
        return bool(marks)

    def is_raised_plainly(self, error: BaseException) -> bool:
        frames = list(traceback.walk_tb(error.__traceback__))
        for frame, _ in frames:
            if module_of(frame) == "_pytest.outcomes" and frame.f_code.co_name == "importorskip":
                return self.surroundings.is_fixed_module(frame.f_locals["modname"], self.item)
        own = [(frame, line) for frame, line in frames if not only_passes_on(frame, line)]
        params = getattr(getattr(self.item, "callspec", None), "params", {})
        file = str(self.item.path)
        return bool(own) and all(is_reached_plainly(frame, line, file, params, self.is_fixed) for frame, line in own)


def is_unittest(item: pytest.Item) -> bool:
    cls = getattr(item, "cls", None)
    return isinstance(cls, type) and issubclass(cls, unittest.TestCase)


def conditions(mark: pytest.Mark) -> tuple[Any, ...]:
    if mark.name == "skip":
        return ()
    return (mark.kwargs["condition"],) if "condition" in mark.kwargs else mark.args


def is_settled(condition: object) -> bool:
    """Report whether a condition is a value that stays true or false. pytest asks only when the test is to run."""
    if isinstance(condition, str):
        return False
    can_change = hasattr(type(condition), "__bool__") or hasattr(type(condition), "__len__")
    return isinstance(condition, (*SCALARS, tuple)) or not can_change


def holds_already(mark: pytest.Mark) -> bool:
    given = conditions(mark)
    return not given or any(is_settled(condition) and condition for condition in given)


def origin(error: BaseException) -> str:
    """Return the name of the module that asked for a skip."""
    modules = [module_of(frame) for frame, _ in traceback.walk_tb(error.__traceback__)]
    return next((module for module in reversed(modules) if module != "_pytest.outcomes"), "")


def only_passes_on(frame: FrameType, line: int) -> bool:
    """Report whether a frame is pytest's or the like, or that of a hook wrapper which was waiting for the test."""
    code = frame.f_code
    is_waiting_hook = code.co_name.startswith("pytest_") and YIELD.match(linecache.getline(code.co_filename, line))
    return bool(is_waiting_hook) or module_of(frame).partition(".")[0] in MACHINERY
