"""Says what each test leaves changed, and puts back what the trial asks it to.

Each source of state gives the edits that it has seen since it was last checked. They go into the ledger of whatever is
running: a test, the loading of a file, or a set-up that tests share. A ledger keeps the first edit of each slot, so a
slot that has been changed and then restored comes to nothing.
"""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, Any, Dict, Hashable

import sickbay_sites
import sickbay_watch_libraries as libraries
import sickbay_watch_process as process
from sickbay_edits import Edit
from sickbay_watch_lines import LineTracer
from sickbay_watch_modules import Modules

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from sickbay_events import EventFile
    from sickbay_files import Files
    from sickbay_sites import Site

Ledger = Dict[Hashable, Edit]

# A trial of so few tests can afford to check the state after each line of them.
FEW_TESTS = 12
# How many values those checks may compare for one test, which takes about a second, and what a check costs besides.
TRACING_BUDGET = 30_000_000
CHECK_OVERHEAD = 5_000
# Later rounds of a test change what its first ones did.
TRACED_ROUNDS = 2
MOST_CHANGES_OF_A_KIND = 40
NAMING_FIELDS = ("scope", "path", "params", "ordinal")


def attempt(action: Callable[[], Any], otherwise: Any = None) -> Any:
    """Return what an action does, unless it fails. No state that a test leaves may make the watching fail the test."""
    try:
        return action()
    except Exception:
        return otherwise


def enter(ledger: Ledger, edit: Edit) -> None:
    """Add an edit that came after those of a ledger."""
    first = ledger.setdefault(edit.slot, edit)
    first.kind = edit.kind
    first.site = edit.site or first.site


class Watcher:
    """Watches the state that the tests of one process share."""

    def __init__(self, files: Files, undo: list[dict[str, str]], events: EventFile) -> None:
        self.events = events
        self.undo = {(state["kind"], state["name"]) for state in undo}
        self.modules = Modules()
        self.random = libraries.RandomSeed()
        self.import_path = libraries.ImportPath()
        self.sources: list[Any] = [*process.sources(), files, self.import_path, self.random]
        self.sources += [*libraries.sources(), self.modules]
        self.is_thorough = False
        self.traced: dict[str, int] = {}
        # The ledgers of what is running, innermost last, and those of the shared set-ups that have yet to be released.
        self.ledgers: list[Ledger] = []
        self.held: dict[Hashable, Ledger] = {}
        # The first edit of each slot that was reported, and whether a shared set-up has ended in the running test.
        self.reported: Ledger = {}
        self.has_released = False

    def expect(self, test_count: int | None) -> None:
        """Choose how closely to watch, and take the present state as no test's doing."""
        self.is_thorough = test_count is not None and test_count <= FEW_TESTS
        if self.is_thorough:
            self.modules.watch_all_libraries()
        self.check()
        attempt(self.modules.explore)

    def check(self) -> list[Edit]:
        return [edit for source in self.sources for edit in attempt(source.check, [])]

    def record(self, site: Site | None = None) -> None:
        """Enter the latest edits in the innermost ledger. They were made at a site, if that is known."""
        for edit in self.check():
            edit.site = edit.site or site
            if self.ledgers:
                enter(self.ledgers[-1], edit)

    @contextlib.contextmanager
    def recording(self, ledger: Ledger) -> Iterator[None]:
        # Only the runner runs between two tests, so one check serves for the end of one and the start of the next.
        if self.ledgers:
            self.record()
        self.ledgers.append(ledger)
        try:
            yield
        finally:
            self.record()
            self.ledgers.pop()

    @contextlib.contextmanager
    def blaming(self, test: dict[str, Any]) -> Iterator[None]:
        sickbay_sites.test_files.add(test["scope"])
        self.random.start_afresh()
        ledger: Ledger = {}
        with self.recording(ledger), self.tracing(test.get("key", test["scope"])):
            yield
        self.settle(test, ledger)

    def tracing(self, key: str) -> contextlib.AbstractContextManager[object]:
        self.traced[key] = self.traced.get(key, 0) + 1
        if not self.is_thorough or self.traced[key] > TRACED_ROUNDS:
            return contextlib.nullcontext()
        return LineTracer(self.record, most_checks=TRACING_BUDGET // (self.modules.size() + CHECK_OVERHEAD))

    @contextlib.contextmanager
    def sharing(self, set_up: Hashable) -> Iterator[None]:
        ledger = self.held.setdefault(set_up, {})
        with self.recording(ledger):
            yield
        for edit in [edit for edit in ledger.values() if edit.is_provision]:
            del ledger[edit.slot]
        attempt(self.modules.explore)

    def release(self, set_up: Hashable) -> None:
        """Hand the edits of a shared set-up to the running test, which is the last that it has served."""
        self.modules.forget(set_up)
        earlier = self.held.pop(set_up, {})
        if not self.ledgers:
            return
        self.has_released = True
        ledger = self.ledgers[-1]
        for edit in ledger.values():
            enter(earlier, edit)
        ledger.update(earlier)

    def expose(self, set_up: Hashable, test: dict[str, Any]) -> None:
        """Blame a test for what its shared set-up has changed, since a test that does not use that is about to run."""
        if self.held.get(set_up):
            self.settle(test, self.held.pop(set_up))

    def settle(self, test: dict[str, Any], ledger: Ledger) -> None:
        """Report the edits that still stand, and undo those that are to be undone."""
        standing = [edit for edit in ledger.values() if not attempt(edit.is_back, False)]
        if "path" not in test:  # Every file imports as it loads.
            standing = [edit for edit in standing if edit.kind != "import"]
        if self.has_released:
            standing = [edit for edit in standing if not self.only_cleans_up(edit)]
        self.has_released = False
        for edit in standing:
            self.reported.setdefault(edit.slot, edit)
        if changes := describe(edit for edit in standing if not edit.is_of_copy):
            names = {field: test[field] for field in NAMING_FIELDS if field in test}
            self.events.write("changed", **names, changes=changes)

        unwanted = [edit for edit in standing if (edit.kind, edit.name) in self.undo]
        for edit in unwanted:
            attempt(edit.put_back)
        if unwanted:
            self.check()
        attempt(self.modules.explore)

    def only_cleans_up(self, edit: Edit) -> bool:
        """Report whether an edit has put back what an earlier test changed, as a shared teardown may."""
        return edit.slot in self.reported and bool(attempt(self.reported[edit.slot].is_back, False))


def describe(edits: Iterable[Edit]) -> list[dict[str, object]]:
    """Return an event's changes: one for each named state, the project's first, and not too many of one kind."""
    sites: dict[str, dict[str, Site | None]] = {}
    for edit in sorted(edits, key=lambda edit: edit.is_in_library):
        of_kind = sites.setdefault(edit.kind, {})
        of_kind[edit.name] = of_kind.get(edit.name) or edit.site
    return [
        {"kind": kind, "name": name, **(site._asdict() if site else {})}
        for kind, of_kind in sites.items()
        for name, site in list(of_kind.items())[:MOST_CHANGES_OF_A_KIND]
    ]
