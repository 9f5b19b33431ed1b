"""Names unittest's tests, as pytest would name them."""

from __future__ import annotations

import inspect
import sys
import unittest
from pathlib import Path
from typing import Any

from sickbay_rules import Identity, scope_of, tags_of


def is_load_failure(test: unittest.TestCase) -> bool:
    """Report whether a test is one that the loader has made up for a module or name that it could not load."""
    return type(test).__module__ == "unittest.loader" and type(test).__name__ == "_FailedTest"


def key_of(identity: Identity) -> str:
    return "::".join([identity.scope, *identity.path]) + identity.params


def identity_of(test: Any) -> Identity:
    doctest = getattr(test, "_dt_test", None)
    if doctest is not None:
        scope = scope_of(doctest.filename) if doctest.filename else doctest.name
        return Identity(scope, [doctest.name], params="", ordinal=0, line=(doctest.lineno or 0) + 1, tags=[])

    if isinstance(test, unittest.FunctionTestCase):
        function = vars(test)["_testFunc"]
        scope = scope_of_module(function.__module__)
        return Identity(
            scope, [function.__name__], params="", ordinal=0, line=line_of(function), tags=tags_on(function)
        )

    owner = type(test)
    name = test._testMethodName
    if owner.__module__ == "unittest.loader":  # It stands for a module that skipped itself, or failed to load.
        return Identity(scope_of_module(name), [name], params="", ordinal=0, line=0, tags=[])

    method = getattr(owner, name, None)
    classes = owner.__qualname__.rpartition("<locals>.")[2].split(".")
    title, bracket, params = name.partition("[")
    return Identity(
        scope=scope_of_module(owner.__module__),
        path=[*classes, title],
        params=bracket + params + scenario_of(test),
        ordinal=0,
        line=line_of(method),
        tags=tags_on(owner, method),
    )


def scenario_of(test: unittest.TestCase) -> str:
    """Return what a test has added to its usual id, as those do that run one method on several inputs."""
    usual = unittest.TestCase.id(test)
    own = str(test.id())
    return f"[{own[len(usual) :].strip(' ()[]')}]" if own != usual and own.startswith(usual) else ""


def scope_of_module(name: str) -> str:
    file = getattr(sys.modules.get(name), "__file__", None)
    if file:
        return scope_of(file)
    # A module whose import did not end is no longer among the loaded ones.
    endings = (name.replace(".", "/") + ending for ending in (".py", "/__init__.py"))
    files = (Path(folder, ending) for ending in endings for folder in sys.path)
    return next((scope_of(file) for file in files if file.is_file()), name)


def line_of(function: Any) -> int:
    code = getattr(inspect.unwrap(function), "__code__", None) if inspect.isfunction(function) else None
    return code.co_firstlineno if code else 0


def tags_on(*owners: object) -> list[str]:
    """Return the tags that Django's decorator has put on some classes and functions."""
    sets = (getattr(owner, "tags", None) for owner in owners)
    return tags_of(tag for tags in sets if isinstance(tags, (set, frozenset)) for tag in tags if isinstance(tag, str))
