"""Keeps what sickbay muted or left out from being remembered as a pass.

To pytest a muted failure is an xfail, so --last-failed, --stepwise and pytest-testmon would not run the test again.
"""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from collections.abc import Iterator

LAST_FAILED = "cache/lastfailed"
STEPWISE = "cache/stepwise"


class CacheKeeper:
    """Lives in the process that sees every report, which is the one that writes the caches."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        # The tests that quarantine kept from showing a pass, in order, and whether each is known to have failed.
        self.owed: dict[str, bool] = {}

    # First, since pytest-testmon may save a test's outcome on any report.
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        truth = getattr(report, "sickbay", None)
        if not truth:
            return
        muted = bool(truth.get("muted"))
        withheld = truth["test"]["action"] == "skip"
        maybe_held_back = truth.get("selfSkipped") and self.owed
        if muted or withheld or maybe_held_back:
            self.owed[report.nodeid] = muted or self.owed.get(report.nodeid, False)
            self.tell_testmon(report)

    def tell_testmon(self, report: pytest.TestReport) -> None:
        """Add a failure to the reports by which pytest-testmon judges a test, so that it selects the test again."""
        reports = getattr(self.config.pluginmanager.get_plugin("TestmonCollect"), "reports", None)
        if reports is not None:
            failure = copy.copy(report)
            failure.outcome = "failed"
            failure.duration = 0
            reports[report.nodeid]["quarantine"] = failure

    # Around pytest's own plugins, which write their caches in this hook.
    @pytest.hookimpl(hookwrapper=True)
    def pytest_sessionfinish(self) -> Iterator[None]:
        cache = getattr(self.config, "cache", None)
        if cache is None or not self.owed:
            yield
            return
        failed_before = cache.get(LAST_FAILED, {})
        yield
        still_failing = {test: True for test, failed in self.owed.items() if failed or test in failed_before}
        if still_failing:
            cache.set(LAST_FAILED, {**cache.get(LAST_FAILED, {}), **still_failing})
        if self.config.getoption("stepwise", False):
            self.rewind_stepwise(cache)

    def rewind_stepwise(self, cache: pytest.Cache) -> None:
        """Have --stepwise resume at the first owed test. It takes all before the one that stopped it for passes."""
        first = next(iter(self.owed))
        state = cache.get(STEPWISE, None)
        if isinstance(state, str):  # before pytest 8.4
            cache.set(STEPWISE, first)
        elif isinstance(state, dict) and state.get("last_failed"):
            cache.set(STEPWISE, {**state, "last_failed": first})
