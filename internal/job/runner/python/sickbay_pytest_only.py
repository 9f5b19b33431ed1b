"""In a trial of a few tests, makes no items of the other functions in their files, which may have thousands."""

from __future__ import annotations

from collections import defaultdict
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


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: PyCollector, name: str, obj: object) -> list[pytest.Item] | None:
    is_function = type(obj).__name__ == "function" and collector.funcnamefilter(name)
    # pytest stops if it cannot find a test that the command names.
    if not is_function or any("::" in argument for argument in collector.config.args):
        return None
    classes = [node.name for node in collector.listchain() if isinstance(node, pytest.Class)]
    wanted = TITLES.get((scope_of(collector.path), *classes), set())
    # A plugin may give a test another name than its function's. Any function might then be the one that is wanted.
    are_functions_names = bool(wanted) and all(hasattr(collector.obj, title) for title in wanted)
    return [] if are_functions_names and name not in wanted else None
