"""Keeps sickbay's files out of coverage.py's data, and in a run of sickbay's own, has it write none.

They would count toward a threshold, and be gone by the time of "coverage report". This file works on Python 2.7.
"""

import os

import sickbay_armed

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict

    Add = Callable[[object, Dict[str, object]], None]

SOURCE = os.path.dirname(os.path.abspath(__file__))
# How the paths of sickbay's files end, however coverage.py has shortened or resolved them.
OWN_FILES = tuple(os.path.join(os.path.basename(sickbay_armed.FOLDER), "python", name) for name in os.listdir(SOURCE))


def guard(coverage):
    # type: (Any) -> None
    """Guard the module "coverage", unless that has been done or it is None."""
    data = getattr(coverage, "CoverageData", None)
    if data is None or hasattr(data, "guarded_by_sickbay"):
        return
    data.guarded_by_sickbay = True
    writes_nothing = sickbay_armed.REQUEST["aside"] and not sickbay_armed.is_inside_test()

    def guarded(add):
        # type: (Add) -> Add
        def add_users(self, files):
            # type: (object, Dict[str, object]) -> None
            if not writes_nothing:
                add(self, {name: lines for name, lines in files.items() if not name.endswith(OWN_FILES)})

        return add_users

    for method in ("add_lines", "add_arcs", "add_file_tracers"):
        setattr(data, method, guarded(getattr(data, method)))
