"""sickbay's pytest plugin: mutes quarantined tests and reports true outcomes.

A Muter lives wherever tests run, and a Recorder in the process that sees every
report. Without xdist those are one process. They speak through an attribute of
the report, which xdist carries across. Package hook describes the files.
"""

from __future__ import annotations

import hashlib
import json
import os
import tempfile
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from collections.abc import Generator, Iterator, Sequence

    from pluggy import Result

# The JUnit reader knows this prefix, and reads such a skip as the failure it is.
MUTED = "Quarantined failure"
SCOPE_SEPARATORS = ("::", ".", "#", " ", " > ", " \u203a ")
NOT_TAGS = {"parametrize", "usefixtures", "filterwarnings", "skip", "skipif", "xfail"}


def pytest_configure(config: pytest.Config) -> None:
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Recorder(config))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_finish(session: pytest.Session) -> None:
    folder = Path(os.environ["SICKBAY_HOOK"])
    request = json.loads((folder / "request.json").read_text(encoding="utf-8"))
    # Registered after every conftest, so that their hooks see a failure before it is muted.
    session.config.pluginmanager.register(Muter(session, request))

    # A pytest that a test starts is that test's own business.
    environment = pytest.MonkeyPatch()
    session.config.add_cleanup(environment.undo)
    for name, value in request["env"].items():
        if value:
            environment.setenv(name, value)
        else:
            environment.delenv(name, raising=False)


@dataclass
class Identity:
    """A test as sickbay names it."""

    scope: str
    path: list[str]
    params: str
    line: int
    tags: list[str]

    @classmethod
    def of(cls, item: pytest.Item, root: str) -> Identity:
        groups = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
        title, bracket, params = item.name.partition("[")
        markers = {marker.name for marker in item.iter_markers()} - NOT_TAGS
        return cls(
            scope=Path(os.path.relpath(os.path.realpath(item.path), root)).as_posix(),
            path=[*groups, title],
            params=bracket + params,
            line=(item.location[1] or 0) + 1,
            # A marker's name cannot hold a hyphen, so flake_77 is @flake-77 too.
            tags=sorted({"@" + name for marker in markers for name in (marker, marker.replace("_", "-"))}),
        )

    def names(self) -> Iterator[tuple[str, str]]:
        """Yield each name that an entry may have for this test, and the ID of what it then fits."""
        full = "::".join(self.path)
        for params in {"", self.params}:
            digest = hashlib.sha256("\0".join([self.scope, params, "0", *self.path]).encode(errors="replace"))
            test_id = "t1-" + digest.hexdigest()[:20]
            yield test_id, test_id
            for name in (self.path[-1], full, *(self.scope + between + full for between in SCOPE_SEPARATORS)):
                yield name + params, test_id


def choose_actions(rules: list[dict[str, str]], tests: dict[pytest.Item, Identity]) -> dict[pytest.Item, str]:
    """Return the action of the first rule for each test. A name that fits two tests picks neither."""
    wanted = {rule.get("test") or rule["tag"] for rule in rules}
    named: dict[str, list[tuple[pytest.Item, str]]] = defaultdict(list)
    for item, test in tests.items() if rules else ():
        for name, fit in (*test.names(), *((tag, "") for tag in test.tags)):
            if name in wanted:
                named[name].append((item, fit))

    actions: dict[pytest.Item, str] = {}
    for rule in rules:
        candidates = () if "project" in rule else named[rule.get("test") or rule["tag"]]
        picked = [(item, fit) for item, fit in candidates if rule.get("scope") in (None, tests[item].scope)]
        if len({fit for _, fit in picked}) == 1:
            for item, _ in picked:
                actions.setdefault(item, rule["action"])
    return actions


class Muter:
    """Keeps a quarantined test's own failures out of pytest's verdict, and no others."""

    def __init__(self, session: pytest.Session, request: dict[str, Any]) -> None:
        self.tests = {item: Identity.of(item, request["root"]) for item in session.items}
        self.actions = choose_actions(request["rules"], self.tests)
        self.own_errors: list[BaseException] = []
        # Kept for the whole run, since pytest raises a shared fixture's error again for each test.
        self.shared_errors: list[BaseException] = []
        for item, action in self.actions.items():
            if action == "skip":
                item.add_marker(pytest.mark.skip(reason="quarantined"))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[object]) -> Generator[None, Result[object], None]:
        outcome = yield
        if outcome.excinfo:
            (self.own_errors if fixturedef.scope == "function" else self.shared_errors).append(outcome.excinfo[1])

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Result[pytest.TestReport], None]:
        report = (yield).get_result()
        if item not in self.tests:
            return
        action = self.actions.get(item)
        truth: dict[str, Any] = {"test": asdict(self.tests[item]), "withheld": action == "skip"}
        report.__dict__["sickbay"] = truth
        if report.failed:
            message = call.excinfo.exconly() if call.excinfo else report.longreprtext
            truth.update(message=message, outside=self.outside(call))
            if action == "mute" and not truth["outside"]:
                truth["muted"] = True
                report.outcome = "skipped"
                report.wasxfail = f"{MUTED}: {message}".splitlines()[0]
                # pytest-rerunfailures does not rerun an xfail. But it has noted the failure by
                # now, and would put off the teardown of shared fixtures for a rerun.
                getattr(item, "_test_failed_statuses", {}).clear()
        self.own_errors.clear()

    def outside(self, call: pytest.CallInfo[None]) -> str:
        """Say how a failure is not the test's own, or return "" if it is."""
        error = call.excinfo.value if call.excinfo else None
        if any(error is shared for shared in self.shared_errors):
            return "failed in a shared fixture"
        if call.when == "teardown":
            return "was followed by a teardown error"
        if call.when == "setup" and not any(error is own for own in self.own_errors):
            return "could not be set up"
        return ""


@dataclass
class Attempt:
    """The reports of one execution of a test, folded together."""

    key: str
    test: dict[str, Any]
    withheld: bool
    retry: bool | None = None  # known once its setup is reported
    outcome: str = "skipped"
    seconds: float = 0
    failures: list[dict[str, Any]] = field(default_factory=list)


class Recorder:
    """Writes events as they happen, so that a crash leaves what came before it."""

    def __init__(self, config: pytest.Config) -> None:
        descriptor, _ = tempfile.mkstemp(suffix=".events", dir=os.environ["SICKBAY_HOOK"])
        self.file = os.fdopen(descriptor, "w", encoding="ascii", buffering=1)
        config.add_cleanup(self.file.close)
        self.attempts: dict[tuple[str, object], Attempt] = {}
        # Crashes that came before any report said which test it was, until a rerun does.
        self.crashes: dict[str, str] = {}

    def write(self, event: str, **fields: object) -> None:
        self.file.write(json.dumps({"event": event, **fields}) + "\n")

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.write("planned", keys=[item.nodeid for item in session.items])

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self.write("planned", keys=list(ids))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.write("error", scope=report.nodeid, message="it could not be collected", detail=report.longreprtext)

    def pytest_internalerror(self, excrepr: object) -> None:
        self.write("error", message="pytest had an internal error", detail=str(excrepr))

    # Last, since pytest's own hooks may still fail a test for its subtests.
    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        slot = (report.nodeid, getattr(report, "node", None))
        truth = getattr(report, "sickbay", {})
        # With reruns, subtests are reported before the setup of their attempt.
        if report.when == "setup" and slot in self.attempts and self.attempts[slot].retry is not None:
            self.finish(slot)
        if truth and slot not in self.attempts:
            self.attempts[slot] = Attempt(report.nodeid, truth["test"], truth["withheld"])
        if slot in self.attempts:
            self.fold(self.attempts[slot], report, truth)
        elif not report.passed:
            self.crashes[report.nodeid] = report.longreprtext

        # xdist makes up the report of a test whose worker died.
        outside = truth.get("outside") if truth else "crashed its worker, or ran without sickbay's plugin"
        if report.failed and outside:
            detail = truth.get("message", report.longreprtext)
            self.write("error", key=report.nodeid, message=f"{report.nodeid} {outside}", detail=detail)
        if report.when not in ("setup", "call"):
            self.finish(slot)

    @staticmethod
    def fold(attempt: Attempt, report: pytest.TestReport, truth: dict[str, Any]) -> None:
        subtest = hasattr(report, "context")
        if report.when == "setup":
            attempt.retry = getattr(report, "rerun", 0) > 0
        attempt.seconds += 0 if subtest else report.duration
        if truth.get("muted") or report.outcome not in ("passed", "skipped"):
            detail = report.longreprtext
            attempt.failures.append({"message": truth.get("message", detail), "detail": detail, "quotesSource": True})
        elif report.when == "call" and not subtest:
            attempt.outcome = report.outcome

    def finish(self, slot: tuple[str, object]) -> None:
        if slot in self.attempts:
            fields = asdict(self.attempts.pop(slot))
            fields.update(fields.pop("test"), outcome="failed" if fields["failures"] else fields["outcome"])
            if slot[0] in self.crashes:
                crash = {"outcome": "failed", "seconds": 0, "failures": [{"message": self.crashes.pop(slot[0])}]}
                self.write("attempt", **{**fields, **crash})
                fields["retry"] = True
            self.write("attempt", **fields)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        # An attempt that has not failed and is still open was cut short, and counts as never run.
        for slot in [slot for slot, attempt in self.attempts.items() if attempt.failures]:
            self.finish(slot)
        self.write("end")
