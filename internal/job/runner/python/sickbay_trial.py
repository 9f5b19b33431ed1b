"""What a trial does around each test under any runner: it seeds, watches, and reports what tests have created."""

from __future__ import annotations

import contextlib
import os
import sys
from typing import TYPE_CHECKING, Any

import sickbay_seeds
import sickbay_startup
from sickbay_armed import REQUEST
from sickbay_files import Files

if TYPE_CHECKING:
    from collections.abc import Hashable, Iterator

    from sickbay_events import EventFile
    from sickbay_watch import Watcher

TRIAL: dict[str, Any] = REQUEST["trial"]
ROUNDS: int = TRIAL["rounds"]
SEEDS: dict[str, int] = TRIAL["seeds"] or {}


def obeys_hash_seed() -> bool:
    """Report whether this process has the hash seed that sickbay gives it. A tool such as tox may set its own."""
    if sys.flags.ignore_environment or "-R" in getattr(sys, "orig_argv", ())[1:2]:
        return False
    return "hash" not in SEEDS or os.environ.get("PYTHONHASHSEED") == str(SEEDS["hash"])


# Worked out now, since a plugin or the project may set the variable later, to no effect.
LEVERS = ["hash", "random", "undo"] if obeys_hash_seed() else ["random", "undo"]


def seed_for(name: str, round_number: int = 0) -> None:
    """Seed the random numbers for a test, or for the loading of a file, if the trial has a seed for them."""
    if "random" in SEEDS:
        sickbay_seeds.seed(f"{SEEDS['random'] + round_number} {name}")


def allow_rounds(function: object) -> None:
    """Let a test of Hypothesis's run on a new instance in each round, and not replay an earlier round's failure."""
    hypothesis = sys.modules.get("hypothesis")
    attributes = getattr(getattr(function, "__func__", function), "__dict__", {})
    settings = attributes.get("_hypothesis_internal_use_settings")
    if hypothesis is None or settings is None:
        return
    on_instances = [check for check in hypothesis.HealthCheck if check.name == "differing_executors"]
    suppressed = [*settings.suppress_health_check, *on_instances]
    changed = hypothesis.settings(settings, database=None, suppress_health_check=suppressed)
    attributes["_hypothesis_internal_use_settings"] = changed


class Conductor:
    """Takes the tests of one process through a trial. The runner says where each step begins and ends."""

    def __init__(self, events: EventFile) -> None:
        self.events = events
        self.files = Files(is_watching=TRIAL["watch"])
        self.watcher: Watcher | None = None
        if TRIAL["watch"]:
            self.watcher = sickbay_startup.load("sickbay_watch").Watcher(self.files, TRIAL["undo"] or [], events)
        # The name of the running test, and its round.
        self.running = ("", 0)

    def expect(self, test_count: int | None) -> None:
        """Say how many tests are about to be loaded or run, if that is known. What has changed so far is no test's."""
        if self.watcher:
            self.watcher.expect(test_count)

    @contextlib.contextmanager
    def testing(self, test: dict[str, Any], round_number: int) -> Iterator[None]:
        """Surround one round of a test, from before its set-up to after its clean-up."""
        self.running = (test["key"], round_number)
        seed_for(*self.running)
        with self.blaming(test):
            yield

    @contextlib.contextmanager
    def blaming(self, test: dict[str, Any]) -> Iterator[None]:
        """Put down to a test, or to the loading of a file, whatever is left changed."""
        with self.watcher.blaming(test) if self.watcher else contextlib.nullcontext():
            yield
        if paths := self.files.take_created():
            self.events.write("created", paths=paths)

    @contextlib.contextmanager
    def sharing(self, set_up: Hashable) -> Iterator[None]:
        """Surround a set-up that many tests share. What it changes is judged once it has been released."""
        with self.watcher.sharing(set_up) if self.watcher else contextlib.nullcontext():
            yield
        # Only the first round has this set-up, and a later one must replay as a first.
        seed_for(*self.running)

    def release(self, set_up: Hashable) -> None:
        """Say that a shared set-up has had its chance to put things back."""
        if self.watcher:
            self.watcher.release(set_up)
