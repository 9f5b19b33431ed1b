"""Finds the line that changes a variable, by a check of all state after each line of test code."""

from __future__ import annotations

import re
from linecache import getline
from sys import gettrace, settrace
from typing import TYPE_CHECKING, Any

from sickbay_sites import Site, is_test_code, project_file, site_of

if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType

# After so many checks at one line it is taken for part of a loop, which is checked again when it has ended.
MOST_CHECKS_OF_A_LINE = 10
# A definition with no default value or annotation to evaluate.
is_plain_definition = re.compile(r"(async )?def \w+\([\w, ]*\)( -> None)?:").match


def only_defines(frame: FrameType) -> bool:
    """Report whether a module's present line only defines a function, with no decorator. It needs no check."""
    if frame.f_code.co_name != "<module>":
        return False
    before, line = (getline(frame.f_code.co_filename, frame.f_lineno + offset) for offset in (-1, 0))
    return bool(is_plain_definition(line) and (not before.strip() or is_plain_definition(before)))


class LineTracer:
    """Traces the present thread. A change that the product makes is put down to the test's line that called it."""

    def __init__(self, record: Callable[[Site | None], None], most_checks: int) -> None:
        self.record = record
        self.checks_left = most_checks
        self.visits: dict[Site | None, int] = {}
        self.running: Site | None = None
        # The lines that have run since the last check.
        self.unchecked: set[Site | None] = set()

    def __enter__(self) -> None:
        self.earlier_tracer = gettrace()
        settrace(self.on_call)

    def __exit__(self, *_: object) -> None:
        self.checks_left = 0  # A fixture's suspended frame may still hold on to this tracer.
        settrace(self.earlier_tracer)

    def on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        file = project_file(frame.f_code.co_filename)
        if file is None or self.checks_left <= 0 or not is_test_code(file):
            return None
        self.move_to(Site(file, frame.f_lineno))
        return self.on_step

    def on_step(self, frame: FrameType, event: str, _argument: object) -> Any:
        if self.checks_left <= 0:
            return None
        if event == "line" and not only_defines(frame):
            self.move_to(site_of(frame))
        elif event == "return":
            self.move_to(site_of(frame.f_back))
        return self.on_step

    def move_to(self, site: Site | None) -> None:
        self.unchecked.add(self.running)
        self.visits[site] = self.visits.get(site, 0) + 1
        if site is None or self.visits[site] <= MOST_CHECKS_OF_A_LINE:
            self.checks_left -= 1
            self.record(self.running if len(self.unchecked) == 1 else None)
            self.unchecked.clear()
        self.running = site
