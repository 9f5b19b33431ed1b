"""Knows which options and modules are still as they were at collection, and would be had every test passed."""

from __future__ import annotations

import copy
import sys
from typing import TYPE_CHECKING

from sickbay_surroundings import Surroundings

if TYPE_CHECKING:
    import pytest


class PytestSurroundings(Surroundings):
    """Adds what only pytest's tests can ask about."""

    def __init__(self, config: pytest.Config) -> None:
        super().__init__(config.rootpath)
        self.config = config
        self.path = list(sys.path)
        self.options = {
            name: copy.copy(value) if isinstance(value, (list, dict, set)) else value
            for name, value in vars(config.option).items()
        }

    def is_fixed_option(self, name: str) -> bool:
        flags: dict[str, str] = getattr(self.config, "_opt2dest", None) or getattr(self.config._parser, "_opt2dest", {})
        attribute = flags.get(name, name.lstrip("-").replace("-", "_"))
        spellings = [flag for flag, target in flags.items() if target == attribute]
        is_unchanged = getattr(self.config.option, attribute, None) == self.options.get(attribute)
        return is_unchanged and not self.project.could_change("option", attribute, *spellings)

    def is_fixed_module(self, name: str, item: pytest.Item) -> bool:
        has_new_path = any(folder not in self.path for folder in sys.path)
        return not self.project.could_provide(name, item.path, has_new_path)
