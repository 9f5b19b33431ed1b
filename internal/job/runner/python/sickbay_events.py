"""Writes the events of docs/internals/hooks.md, and says in them what went wrong."""

from __future__ import annotations

import json
import os
import sys
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sickbay_armed

if TYPE_CHECKING:
    from collections.abc import Iterator

UNITTEST_TEARDOWNS = {"_callTearDown", "_callCleanup"}
AFTER_TEARDOWN_ERROR = "was followed by a teardown error"
PYTHON_VERSION = sys.version.split()[0]

# Bound now, since a test may replace json.dumps or os.getpid.
encode = json.JSONEncoder().encode
process_id = os.getpid


class EventFile:
    """Writes each event at once and in one piece. So a crash leaves what came before, and workers can share a file."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.file = Path(path).open("ab", buffering=0)  # noqa: SIM115
        self.process = process_id()

    @classmethod
    def start(cls, runner: str) -> EventFile:
        """Begin the events of one start of a runner."""
        events = cls(sickbay_armed.new_events_path(runner))
        events.write("start", label=sickbay_armed.label())
        return events

    def write(self, event: str, **fields: object) -> None:
        # A process that a test forks may unwind through the runner, but does not speak for the run.
        if process_id() == self.process:
            self.file.write(encode({"event": event, **fields}).encode("ascii") + b"\n")

    def close(self) -> None:
        self.file.close()


def causes(error: BaseException | None, depth: int = 20) -> Iterator[BaseException]:
    """Yield an error, the errors that it groups, and those that led to it."""
    if error is not None and depth > 0:
        yield error
        members = getattr(error, "exceptions", ())
        for member in members if isinstance(members, tuple) else ():
            yield from causes(member, depth - 1)
        yield from causes(error.__cause__ or (None if error.__suppress_context__ else error.__context__), depth - 1)


def describe(error: BaseException) -> str:
    """Return what a guard may match: the errors' types and messages, and none of the source."""
    return "".join(line for e in causes(error) for line in traceback.format_exception_only(type(e), e)).strip()


def is_from_unittest_teardown(error: BaseException | None) -> bool:
    """Report whether an error came of a TestCase's tearDown or of one of its cleanups."""
    frames = list(traceback.walk_tb(error.__traceback__ if error is not None else None))
    # The traceback of a subtest's error starts at the subtest, so only its callers show the teardown.
    callers = list(traceback.walk_stack(frames[-1][0])) if frames else []
    return any(frame.f_code.co_name in UNITTEST_TEARDOWNS for frame, _ in frames + callers)


def muted_note(action: str, message: str) -> str:
    """Return what a runner's own reports say of a failure that was kept from its verdict."""
    return f"{sickbay_armed.REQUEST['notes'][action]}: {message}".splitlines()[0]


def skipped_subtest(test: dict[str, Any], number: int) -> dict[str, Any]:
    """Return the attempt of a subtest that skipped itself. Its test still passes, so it needs a result of its own."""
    return {**test, "params": f"{test['params']}[subtest {number}]", "outcome": "skipped", "selfSkipped": True}
