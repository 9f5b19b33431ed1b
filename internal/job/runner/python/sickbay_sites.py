"""Tells the project's code from the rest, and finds the line of it that is running."""

from __future__ import annotations

import functools
import os
import re
import sys
from typing import TYPE_CHECKING, NamedTuple

from sickbay_armed import REQUEST

if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import FrameType

INSTALLED = re.compile(r"(^|/)(site|dist)-packages/|(^|/)lib/python\d")
# What lies beyond these modules on the stack has only started the runner, although it may be a script of the project's.
RUNNERS = ("_pytest.main", "sickbay_unittest")
# These are bound now, since a test may replace them.
is_named_like_a_test = re.compile(r"(^|/)(tests?/|testing/|conftest\.py$|test[^/]*\.py$)|_tests?\.py$").search
normal_path = os.path.normpath


class Site(NamedTuple):
    """A line of a file of the repository."""

    file: str
    line: int


def spellings(*folders: str | None) -> list[str]:
    """Return some folders, each also without its symbolic links."""
    return [spell(folder) for folder in folders if folder for spell in (os.path.abspath, os.path.realpath)]


def relative_to(folders: Iterable[str], path: str) -> str | None:
    """Return a path from the first of some folders that holds it, with forward slashes, or None if none does."""
    for folder in folders:
        if path.startswith(folder + os.sep):
            return path[len(folder) + 1 :].replace(os.sep, "/")
    return None


# Bytecode that was copied with the project still names the files of the user's checkout.
CODE_ROOTS = spellings(REQUEST["root"], REQUEST.get("origin"))
# The files in which the runner has found tests, whatever their names.
test_files: set[str] = set()


@functools.lru_cache(maxsize=None)
def project_file(path: str) -> str | None:
    """Return the name in the repository of a file of code, or None if it is not the project's own."""
    file = relative_to(CODE_ROOTS, normal_path(path))
    return None if file is None or INSTALLED.search(file) else file


def is_test_code(file: str) -> bool:
    return file in test_files or bool(is_named_like_a_test(file))


def site_of(frame: FrameType | None) -> Site | None:
    """Return the innermost line of test code on a stack, since that is the one to change, or else of the project."""
    in_product = None
    while frame is not None and frame.f_globals.get("__name__") not in RUNNERS:
        file = project_file(frame.f_code.co_filename)
        if file and is_test_code(file):
            return Site(file, frame.f_lineno)
        if file and in_product is None:
            in_product = Site(file, frame.f_lineno)
        frame = frame.f_back
    return in_product


def present_site() -> Site | None:
    return site_of(sys._getframe(1))
