"""Watches what belongs to the process: its environment, working directory, threads and alarm."""

from __future__ import annotations

import contextlib
import functools
import os
import signal
import sys
import threading

# These are bound now, since a test may replace them.
from os import chdir, environ, fsdecode, getcwd
from threading import Timer
from threading import enumerate as living_threads
from typing import Any

from sickbay_edits import Edit, Probe
from sickbay_sites import Site, present_site
from sickbay_watch_inspect import attributes_of, is_a, qualified_name

EVENTS = frozenset(["os.putenv", "os.unsetenv", "os.chdir"])
RUNNERS_VARIABLES = ("PYTEST_CURRENT_TEST", "SICKBAY_")


class Process:
    """The environment, the working directory and the threads. An audit hook gives the lines for the first two."""

    def __init__(self) -> None:
        # Comparing this is many times faster than comparing os.environ, which decodes each name and value.
        self.live_variables: dict[Any, Any] = vars(environ)["_data"]
        self.variables = dict(self.live_variables)
        self.directory = Probe("cwd", working_directory, chdir, kind="cwd")
        self.threads = set(living_threads())
        self.sites: dict[object, Site | None] = {}
        sys.addaudithook(self.hear)

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in EVENTS:
            return
        with contextlib.suppress(Exception):  # An error here would become that of the test's own call.
            if event == "os.chdir":
                self.sites[self.directory] = present_site()
            else:
                self.sites[fsdecode(arguments[0])] = present_site()

    def check(self) -> list[Edit]:
        edits = self.directory.check()
        for edit in edits:
            edit.site = self.sites.get(self.directory)
        edits += self.check_variables() + self.check_threads()
        self.sites.clear()
        return edits

    def check_variables(self) -> list[Edit]:
        if self.live_variables == self.variables:
            return []
        before, self.variables = self.variables, dict(self.live_variables)
        keys = sorted({key for key, _ in before.items() ^ self.variables.items()})
        return [
            self.variable_edit(key, before.get(key)) for key in keys if not fsdecode(key).startswith(RUNNERS_VARIABLES)
        ]

    def variable_edit(self, key: Any, before: Any) -> Edit:
        name = fsdecode(key)

        def put_back() -> None:
            if before is None:
                del environ[name]
            else:
                environ[name] = fsdecode(before)

        return Edit(
            "env", name, ("env", name), lambda: self.live_variables.get(key) == before, put_back, self.sites.get(name)
        )

    def check_threads(self) -> list[Edit]:
        before, self.threads = self.threads, set(living_threads())
        # A dummy stands for a thread that the module threading has not started, such as one of pytest-xdist's.
        return [thread_edit(thread) for thread in self.threads - before if not is_a(thread, threading._DummyThread)]


def working_directory() -> str | None:
    try:
        return getcwd()
    except OSError:  # A test has removed it.
        return None


def thread_edit(thread: threading.Thread) -> Edit:
    """Name a thread by what it runs, since its own name has a number that differs from trial to trial."""
    attributes = attributes_of(thread) or {}
    is_timer = is_a(thread, Timer)
    work = attributes.get("function" if is_timer else "_target")
    name = qualified_name(type(thread)) + (f"({qualified_name(work)})" if work is not None else "")

    def has_ended() -> bool:
        return thread not in living_threads() or (is_timer and attributes["finished"].is_set())

    def cancel() -> None:
        if is_timer:  # No other thread can be stopped.
            attributes["finished"].set()

    return Edit("timer", name, ("thread", id(thread)), has_ended, cancel)


def sources() -> list[Any]:
    found: list[Any] = [Process()]
    for number in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGALRM", None)):
        if number is not None:
            read, write = functools.partial(signal.getsignal, number), functools.partial(signal.signal, number)
            found.append(Probe(f"signal.{number.name}", read, write))
    if os.name == "posix":
        time_left, set_alarm = signal.getitimer, signal.alarm
        found.append(
            Probe("signal.alarm", lambda: time_left(signal.ITIMER_REAL)[0] > 0, lambda _: set_alarm(0), "timer")
        )
    return found
