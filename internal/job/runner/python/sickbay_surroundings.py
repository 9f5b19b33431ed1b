"""Knows which variables and programs are as they were before any test ran, and would be had every test passed."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from sickbay_project import Project

if TYPE_CHECKING:
    from pathlib import Path


class Surroundings:
    """What the tests of a run share, as it was before any of them ran."""

    def __init__(self, root: Path) -> None:
        self.project = Project(root)
        self.variables = dict(os.environ)
        self.changed_variables: set[str] = set()
        # The variables as Python last held them. Comparing those is far quicker than decoding them.
        self.last_seen: dict[object, object] | None = None

    def note_changes(self) -> None:
        """Remember the variables that differ now, since a later test may put them back."""
        held = getattr(os.environ, "_data", None)
        if isinstance(held, dict):
            if held == self.last_seen:
                return
            self.last_seen = dict(held)
        self.changed_variables.update(name for name, _ in self.variables.items() ^ dict(os.environ).items())

    def is_fixed(self, kind: str, name: str) -> bool:
        """Report whether no test can sway the "variable" or "program" of this name. It knows of no other kind."""
        if kind == "program":
            return self.is_fixed_program(name)
        return kind == "variable" and self.is_fixed_variable(name)

    def is_fixed_variable(self, name: str) -> bool:
        self.note_changes()
        return name not in self.changed_variables and not self.project.could_change("variable", name)

    def is_fixed_program(self, name: str) -> bool:
        """Report whether the search for a program keeps away from the project, where a test might build it."""
        searches_project = any(self.project.holds(folder) for folder in os.get_exec_path())
        return os.sep not in name and not searches_project and self.is_fixed_variable("PATH")
