"""Makes a run a trial: sets its order, seed and workers, and keeps it from writing to the project."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest
from sickbay_armed import REQUEST
from sickbay_events import EventFile
from sickbay_pytest import FOLDER, Recorder, identity_of
from sickbay_pytest_rounds import Loading, Rounds, draw_seed
from sickbay_rules import Rules, shuffled_place
from sickbay_trial import LEVERS, SEEDS, TRIAL, Conductor, seed_for

if TYPE_CHECKING:
    from collections.abc import Iterator

# The files of the tests to run, unless that is the whole suite.
FILES = {Path(REQUEST["root"], rule["scope"]) for rule in REQUEST["rules"] if REQUEST["others"] == "omit"}
# Options of pytest and its plugins that stop a run, or rewrite snapshots.
STOPS = ("usepdb", "looponfail", "stepwise_skip", "stepwise_reset")
UPDATES = ("update_snapshots", "snapshot_update", "force_regen", "regen_all")

CONDUCTOR = pytest.StashKey[Conductor]()
# Whether every run would give pytest-randomly the same seed.
HAS_FIXED_SEED = pytest.StashKey[bool]()

seed_for("")  # for what conftests draw


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Iterator[None]:
    options, seed = vars(config.option), TRIAL["seed"]
    changes: dict[str, object] = {**dict.fromkeys(STOPS + UPDATES, False), "maxfail": 0, "force_reruns": 0}
    if config.pluginmanager.hasplugin("playwright"):
        changes.update(output=TRIAL["keep"] or str(FOLDER / "output"))
    if not TRIAL["asTyped"]:
        changes.update(randomly_seed=int(seed) if seed else "default", randomly_reorganize=bool(seed))
        if TRIAL["isRerun"] and isinstance(options.get("randomly_seed"), int):
            # Every run of the command has this seed, so a pass with another shows nothing.
            del changes["randomly_seed"]
        changes.update(newfirst=False, random_order_bucket="none")
        if "randomly_seed" not in options:
            options["sickbay_seed"] = seed
        if TRIAL["workers"] and not hasattr(config, "workerinput"):
            changes.update(numprocesses=TRIAL["workers"] if TRIAL["workers"] > 1 else 0, maxprocesses=None)
    options.update({name: value for name, value in changes.items() if name in options})
    if "randomly_seed" in options:
        choose_randomly_seed(config)
    yield


def choose_randomly_seed(config: pytest.Config) -> None:
    """Give pytest-randomly a seed, unless it has one. It seeds "random" too, so by default each trial has a new one.

    Some of its versions draw theirs as they are imported, which would give every fork of a process the same.
    """
    if hasattr(config, "workerinput"):
        config.stash[HAS_FIXED_SEED] = config.workerinput["sickbay_has_fixed_seed"]
        return
    config.stash[HAS_FIXED_SEED] = isinstance(config.option.randomly_seed, int)
    if not config.stash[HAS_FIXED_SEED]:
        config.option.randomly_seed = SEEDS.get("random") or draw_seed()


def recorded_events(config: pytest.Config) -> EventFile:
    return next(plugin.events for plugin in config.pluginmanager.get_plugins() if isinstance(plugin, Recorder))


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:  # noqa: ANN401
    node.workerinput["sickbay_events"] = recorded_events(node.config).path
    node.workerinput["sickbay_has_fixed_seed"] = node.config.stash.get(HAS_FIXED_SEED, False)


def pytest_sessionstart(session: pytest.Session) -> None:
    if not hasattr(session.config, "workerinput"):
        recorded_events(session.config).write("offers", levers=LEVERS)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection(session: pytest.Session) -> Iterator[None]:
    config = session.config
    if hasattr(config, "workerinput"):
        events = EventFile(config.workerinput["sickbay_events"])
        config.add_cleanup(events.close)
    else:
        events = recorded_events(config)
    conductor = config.stash[CONDUCTOR] = Conductor(events)
    config.pluginmanager.register(Loading(conductor, test_count=len(REQUEST["rules"]) if FILES else None))
    yield


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    if TRIAL["isRerun"]:
        return None
    unwanted = FILES and collection_path.name != "__init__.py" and collection_path.resolve() not in FILES
    return True if unwanted and collection_path.is_file() else None


# First, as pytest-randomly is, so that tests which the project puts in order stay so.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> Iterator[None]:
    def place(item: pytest.Item) -> list[bytes]:
        nodes = [node for node in item.listchain() if isinstance(node, (pytest.File, pytest.Class, pytest.Item))]
        return shuffled_place(seed, (node.nodeid for node in nodes))

    if seed := config.getoption("sickbay_seed", ""):
        items.sort(key=place)
    yield


# After every other plugin has had its say on the order.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_finish(session: pytest.Session) -> None:
    if FILES and not TRIAL["asTyped"]:
        rules = Rules()
        session.items.sort(key=lambda item: rules.position(identity_of(item)))
    if session.config.pluginmanager.hasplugin("rerunfailures"):  # which lacks --force-reruns before version 16
        for item in session.items:
            item.add_marker(pytest.mark.flaky(reruns=0), append=False)

    config = session.config
    config.pluginmanager.register(Rounds(config, config.stash[CONDUCTOR], config.stash.get(HAS_FIXED_SEED, False)))
