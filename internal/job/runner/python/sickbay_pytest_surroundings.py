"""Knows which variables, options and marks are still as they were at collection, and would be had every test passed."""

from __future__ import annotations

import copy
import os
import sys
from typing import TYPE_CHECKING

from sickbay_pytest_project import Project

if TYPE_CHECKING:
    import pytest


class Surroundings:
    """What the tests of a run share, as it was before any of them ran."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.project = Project(config.rootpath)
        self.variables = dict(os.environ)
        self.changed_variables: set[str] = set()
        self.path = list(sys.path)
        self.options = {
            name: copy.copy(value) if isinstance(value, (list, dict, set)) else value
            for name, value in vars(config.option).items()
        }

    def note_changes(self) -> None:
        """Remember the variables that differ now, since a later test may put them back."""
        self.changed_variables.update(name for name, _ in self.variables.items() ^ dict(os.environ).items())

    def is_fixed_variable(self, name: str) -> bool:
        self.note_changes()
        return name not in self.changed_variables and not self.project.could_change("variable", name)

    def is_fixed_program(self, name: str) -> bool:
        """Report whether the search for a program keeps away from the project, where a test might build it."""
        searches_project = any(self.project.holds(folder) for folder in os.get_exec_path())
        return os.sep not in name and not searches_project and self.is_fixed_variable("PATH")

    def is_fixed_option(self, name: str) -> bool:
        flags: dict[str, str] = getattr(self.config, "_opt2dest", None) or getattr(self.config._parser, "_opt2dest", {})
        attribute = flags.get(name, name.lstrip("-").replace("-", "_"))
        spellings = [flag for flag, target in flags.items() if target == attribute]
        is_unchanged = getattr(self.config.option, attribute, None) == self.options.get(attribute)
        return is_unchanged and not self.project.could_change("option", attribute, *spellings)

    def is_fixed_module(self, name: str, item: pytest.Item) -> bool:
        has_new_path = any(folder not in self.path for folder in sys.path)
        return not self.project.could_provide(name, item.path, has_new_path)
