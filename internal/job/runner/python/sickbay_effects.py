"""Tells whether some loading could be done once, for many forks, in place of once in each process.

It could not if it did anything that a fork does not copy, or that would come out differently the next time.
"""

from __future__ import annotations

import os
import random
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable

from sickbay_armed import REQUEST
from sickbay_origin import FOLDERS_OF_PACKAGES

if TYPE_CHECKING:
    from types import FrameType

# The audit events of what reaches outside the process.
OUTWARD_EVENTS = frozenset(
    "os.chmod os.link os.mkdir os.remove os.rename os.rmdir os.symlink os.truncate os.utime "  # noqa: SIM905
    "os.fork os.forkpty os.posix_spawn os.system subprocess.Popen socket.connect socket.sendto sqlite3.connect".split()
)
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
# The built-in functions that answer differently in each process.
UNREPEATABLE = frozenset(
    "time time_ns monotonic monotonic_ns perf_counter perf_counter_ns gmtime localtime "  # noqa: SIM905
    "now utcnow today urandom getrandom getpid".split()
)
# These have an event loop that a fork does not survive.
GREEN_THREADS = ("gevent.monkey", "eventlet")

ROOT = os.path.join(REQUEST["root"], "")  # noqa: PTH118


def is_of_project(file: str) -> bool:
    return file.startswith(ROOT) and not any(folder in file for folder in FOLDERS_OF_PACKAGES)


def is_called_for_project(frame: FrameType | None) -> bool:
    """Report whether the project's code has led to a call. What a library does as it is imported is its own affair."""
    while frame is not None and not frame.f_code.co_filename.startswith("<frozen importlib"):
        if is_of_project(frame.f_code.co_filename):
            return True
        frame = frame.f_back
    return False


def is_being_made_by(module: str) -> bool:
    """Report whether a module is making a generator, whose seeding has called this."""
    seeding = sys._getframe(1)
    maker = seeding.f_back and seeding.f_back.f_back
    return maker is not None and maker.f_globals.get("__name__") == module


def held_resources() -> tuple[object, ...]:
    """Return what a fork would share with its siblings, or lose: descriptors, shared memory and an alarm."""
    descriptors = sorted(path.name for path in Path("/proc/self/fd").iterdir())
    shared_mappings = Path("/proc/self/maps").read_bytes().count(b" rw-s ")
    return descriptors, shared_mappings, signal.getitimer(signal.ITIMER_REAL)


def is_numpy_untouched() -> bool:
    """Report whether numpy's generator has neither been given a seed nor been drawn from."""
    module = sys.modules.get("numpy.random")
    if module is None:
        return True
    try:
        _, key, position = module.get_state()[:3]
    except Exception:  # It has been given another kind of generator.
        return False
    # Only seeding from the system's entropy leaves the Mersenne Twister so.
    return bool(key[0] == 0x80000000 and position == 623)


class Observer:
    """Watches one stretch of loading at a time. An audit hook cannot be removed, so one observer serves for all."""

    def __init__(self) -> None:
        self.is_watching = False
        self.before_effect: Callable[[], None] = lambda: None
        self.has_effects = False
        self.ran_project = False
        self.resources: tuple[object, ...] = ()
        self.random_state: object = None
        # The generators that the system's entropy has seeded, each with the state that this gave it.
        self.unseeded: dict[random.Random, object] = {}
        self.seed = random.Random.seed
        self.add_audit_hook()

    def add_audit_hook(self) -> None:
        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if self.is_watching:
                self.audit(event, arguments)

        sys.addaudithook(audit)

    def start(self, before_effect: Callable[[], None] = lambda: None) -> None:
        """Start to watch. The function is called just before each effect, and so can prevent it."""

        def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:  # noqa: ANN401
            if is_called_for_project(sys._getframe()):  # A trial's own seed would have come first.
                self.note_effect()
            self.seed(generator, a, version)
            self.unseeded.pop(generator, None)
            # Some versions of pytest-randomly draw a seed as they are imported. A trial gives it another.
            if a is None and not is_being_made_by("pytest_randomly"):
                self.unseeded[generator] = random.Random.getstate(generator)

        random.Random.seed = seed  # type: ignore[method-assign, assignment]
        self.before_effect = before_effect
        self.has_effects = False
        self.ran_project = False
        self.resources = held_resources()
        self.random_state = random.getstate()
        self.is_watching = True

    def finish(self) -> bool:
        """Stop watching, and report whether what was loaded can serve many forks."""
        self.is_watching = False
        random.Random.seed = self.seed  # type: ignore[method-assign]
        if sys.getprofile() == self.profile:
            sys.setprofile(None)

        is_random_untouched = (
            random.getstate() == self.random_state
            and all(random.Random.getstate(generator) == state for generator, state in self.unseeded.items())
            and is_numpy_untouched()
        )
        is_traced = sys.gettrace() is not None or sys.getprofile() is not None or is_measuring_coverage()
        is_green = any(name in sys.modules for name in GREEN_THREADS)
        holds_more = held_resources() != self.resources
        return is_random_untouched and not (self.has_effects or holds_more or is_traced or is_green)

    def reseed(self) -> None:
        """In a child, draw anew what a new process would have. Python itself does so for the module random."""
        for generator in self.unseeded:
            self.seed(generator)
            self.unseeded[generator] = random.Random.getstate(generator)
        if "numpy.random" in sys.modules:
            numpy_random = sys.modules["numpy.random"]
            numpy_random.set_state(numpy_random.RandomState().get_state())

    def note_effect(self) -> None:
        self.has_effects = True
        self.before_effect()

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in OUTWARD_EVENTS:
            self.note_effect()
        elif event == "open":
            path, _, flags = arguments
            if flags & WRITING and path != os.devnull and not isinstance(path, int):
                self.note_effect()
        elif event == "exec" and is_of_project(getattr(arguments[0], "co_filename", "")):
            self.ran_project = True
            # Profiling is slow, so it waits until there is code of the project's to call for anything.
            if sys.getprofile() is None and not self.has_effects:
                sys.setprofile(self.profile)

    def profile(self, frame: FrameType, event: str, function: Any) -> None:  # noqa: ANN401
        if event == "c_call" and function.__name__ in UNREPEATABLE and is_called_for_project(frame):
            sys.setprofile(None)
            self.note_effect()


def is_measuring_coverage() -> bool:
    coverage = getattr(sys.modules.get("coverage"), "Coverage", None)
    return hasattr(coverage, "current") and coverage.current() is not None  # type: ignore[union-attr]
