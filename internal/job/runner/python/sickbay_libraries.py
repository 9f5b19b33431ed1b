"""Learns which large libraries some test files import, so that they can be imported once for many trials.

They are imported ahead only for a trial that has all of those files, and that would so have imported them itself.
"""

from __future__ import annotations

import hashlib
import importlib
import os
import sys
import warnings
from typing import Any

from sickbay_armed import REQUEST
from sickbay_effects import GREEN_THREADS

# These are slow to import, and do little to the rest of the process.
LIBRARIES = (
    *("numpy", "numpy.random", "numpy.testing", "pandas", "xarray", "sklearn", "sympy", "networkx"),
    *("scipy", "scipy.linalg", "scipy.sparse", "scipy.special", "scipy.optimize", "scipy.stats", "scipy.signal"),
    *("django.db.models", "django.http", "django.test", "sqlalchemy", "sqlalchemy.orm"),
)
# A lesson from more files than this would seldom apply, and might not fit in a note.
MOST_FILES = 8


def loaded() -> list[str]:
    return [name for name in LIBRARIES if name in sys.modules]


def requested_files() -> set[str] | None:
    """Return the files that the request has pytest import, or None for all."""
    if REQUEST["list"] or REQUEST["others"] != "omit":
        return None
    return {hashlib.sha256(rule["scope"].encode(errors="replace")).hexdigest() for rule in REQUEST["rules"]}


def digest_of_environment() -> str:
    return hashlib.sha256(repr(sorted(os.environb.items())).encode()).hexdigest()


def lesson(loaded_before: list[str]) -> dict[str, Any] | None:
    """Return what the collection that has just ended shows, if anything."""
    files = requested_files()
    libraries = [name for name in loaded() if name not in loaded_before]
    if not libraries or not files or len(files) > MOST_FILES or any(name in sys.modules for name in GREEN_THREADS):
        return None
    return {"files": sorted(files), "libraries": libraries, "environment": digest_of_environment()}


def applies(learned: dict[str, Any]) -> bool:
    files = requested_files()
    return files is None or files.issuperset(learned["files"])


def load(learned: dict[str, Any]) -> bool:
    """Import a lesson's libraries, and report whether that went as it did then.

    It did not if the environment differs, since a test file may set a variable for a library before it imports that.
    """
    with warnings.catch_warnings():  # pytest too drops the filters that are added while it collects.
        warnings.simplefilter("ignore")
        try:
            for name in learned["libraries"]:
                importlib.import_module(name)
        except Exception:
            return False
    return bool(digest_of_environment() == learned["environment"])
