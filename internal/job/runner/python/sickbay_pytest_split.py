"""Keeps pytest to one shard's files.

pytest has no list of files until it has imported them. So those that the plan
gives to other shards are never collected, and the rest are dealt out afterwards.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pytest
from sickbay_armed import REQUEST
from sickbay_pytest import Recorder, shards_itself
from sickbay_rules import Share, scope_of

if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

KNOWN: dict[str, bool] = REQUEST["split"]["known"]


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    # Before pytest 8, a package is collected through its __init__.py.
    elsewhere = collection_path.name != "__init__.py" and KNOWN.get(scope_of(collection_path)) is False
    return True if elsewhere and collection_path.is_file() and not shards_itself(config) else None


# First, since what other plugins select may differ between machines.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> Iterator[None]:
    if not shards_itself(config):
        scopes = {item: scope_of(file_of(item)) for item in items}
        share = Share(scopes.values())
        config.hook.pytest_deselected(items=[item for item in items if scopes[item] not in share.mine])
        items[:] = [item for item in items if scopes[item] in share.mine]
        report(config, {"units": share.unknown, "mine": share.dealt, "filters": filters(config)})
    yield


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:  # noqa: ANN401
    if choice := getattr(node, "workeroutput", {}).get("sickbay_split"):
        report(node.config, choice)


def file_of(item: pytest.Item) -> Path:
    """Return the file whose collection gave a test, which a plugin's test need not have as its path."""
    return next((node for node in reversed(item.listchain()) if isinstance(node, pytest.File)), item).path


def filters(config: pytest.Config) -> list[str]:
    """Return what the command chooses its tests by. Checkouts may be in different folders."""
    places = (argument.partition("::") for argument in config.args)
    options = (f"{name}={config.getoption(name)}" for name in ("keyword", "markexpr", "deselect"))
    return [*options, *(scope_of(config.invocation_params.dir / path) + "::" + test for path, _, test in places)]


def report(config: pytest.Config, choice: dict[str, list[str]]) -> None:
    """Write the event, or in a worker of xdist's, leave it for the controller."""
    getattr(config, "workeroutput", {})["sickbay_split"] = choice
    for plugin in config.pluginmanager.get_plugins():
        if isinstance(plugin, Recorder):
            plugin.write("split", **choice)
