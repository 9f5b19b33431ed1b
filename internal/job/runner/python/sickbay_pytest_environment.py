"""Hides the plugin from any pytest that a test or a conftest starts, which is that code's own business.

Only sickbay's part of each variable is taken out, since a script or a conftest may have added to it.
"""

from __future__ import annotations

import os
import sys
from pathlib import Path

import pytest
import sickbay_armed

SOURCE = Path(__file__).parent
# This must agree with python.go.
OPTION = "-p tabnanny"


def is_source(folder: str) -> bool:
    return os.path.realpath(folder) == os.path.realpath(SOURCE)


def patch_for(config: pytest.Config) -> pytest.MonkeyPatch:
    """Return a patch that lasts for one run, since a program may call pytest.main several times."""
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    return patch


def hide_from_children(config: pytest.Config) -> None:
    patch = patch_for(config)
    for name, value in sickbay_armed.values_for_tests(os.environ).items():
        if value:
            patch.setenv(name, value)
        else:
            patch.delenv(name, raising=False)


def hide_from_this_process(config: pytest.Config) -> None:
    """Keep pytester and pytest.main from finding the entry point. Call this once xdist has copied the path."""
    sys.path[:] = [folder for folder in sys.path if not is_source(str(folder))]
    config.add_cleanup(lambda: sys.path.append(str(SOURCE)))


def show_to_workers(config: pytest.Config) -> None:
    folders = [folder for folder in (os.environ.get("PYTHONPATH"), str(SOURCE)) if folder]
    patch = patch_for(config)
    patch.setenv("PYTHONPATH", os.pathsep.join(folders))
    patch.setenv("PYTEST_ADDOPTS", OPTION, prepend=" ")
