"""In a trial of a few tests, makes no items of the other functions in their files, which may have thousands."""

from __future__ import annotations

import functools
from collections import defaultdict
from types import FunctionType
from typing import TYPE_CHECKING

import pytest
from sickbay_armed import REQUEST
from sickbay_rules import scope_of

if TYPE_CHECKING:
    from _pytest.python import PyCollector

# The titles of the trial's tests, by their file and classes.
TITLES: dict[tuple[str, ...], set[str]] = defaultdict(set)
for rule in REQUEST["rules"]:
    TITLES[(rule["scope"], *rule["path"][:-1])].add(rule["path"][-1])


@functools.lru_cache(maxsize=None)
def wanted_in(collector: PyCollector) -> set[str]:
    """Return the names of the only functions of a module or class that are needed, or none if that cannot be told."""
    # pytest stops if it cannot find a test that the command names.
    if any("::" in argument for argument in collector.config.args):
        return set()
    classes = [node.name for node in collector.listchain() if isinstance(node, pytest.Class)]
    titles = TITLES.get((scope_of(collector.path), *classes), set())
    # A plugin may give a test another name than its function's. Any function might then be the one that is wanted.
    return titles if all(hasattr(collector.obj, title) for title in titles) else set()


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: PyCollector, name: str, obj: object) -> list[pytest.Item] | None:
    if type(obj) is not FunctionType or not collector.funcnamefilter(name):
        return None
    wanted = wanted_in(collector)
    return [] if wanted and name not in wanted else None
