"""Names unittest's tests, as pytest would name them."""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
import unittest
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from sickbay_rules import Identity, lasting, scope_of, tags_of

if TYPE_CHECKING:
    from collections.abc import Iterable

# The attribute that holds a test's place among those of its name. It goes with the test to a worker.
ORDINAL = "_sickbay_ordinal"


def is_load_failure(test: unittest.TestCase) -> bool:
    """Report whether a test is one that the loader has made up for a module or name that it could not load."""
    return type(test).__module__ == "unittest.loader" and type(test).__name__ == "_FailedTest"


def key_of(identity: Identity) -> str:
    place = f" #{identity.ordinal + 1}" if identity.ordinal else ""
    return "::".join([identity.scope, *identity.path]) + identity.params + place


def number_namesakes(tests: Iterable[unittest.TestCase]) -> None:
    """Tell apart the tests of one name, such as the instances of a class that each have their own input."""
    by_key: dict[str, list[unittest.TestCase]] = {}
    for test in tests:
        namesakes = by_key.setdefault(lasting(key_of(unnumbered_identity_of(test))), [])
        if namesakes and is_loaded_again(test, namesakes[0]):
            continue
        if namesakes:
            vars(test)[ORDINAL] = len(namesakes)
        namesakes.append(test)


def is_loaded_again(test: unittest.TestCase, first: unittest.TestCase) -> bool:
    """Report whether a test is only another instance of the first, as when two modules import its class."""
    with contextlib.suppress(Exception):  # An input, such as an array, may refuse to be compared.
        return type(test) is type(first) and vars(test) == vars(first)
    return False


def identity_of(test: unittest.TestCase) -> Identity:
    identity = unnumbered_identity_of(test)
    identity.ordinal = vars(test).get(ORDINAL, 0)
    return identity


def unnumbered_identity_of(test: Any) -> Identity:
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

    owner: type = type(test)
    name = test._testMethodName
    if owner.__module__ == "unittest.loader":  # It stands for a module that skipped itself, or failed to load.
        return Identity(scope_of_module(name), [name], params="", ordinal=0, line=0, tags=[])

    method = getattr(owner, name, None)
    module, classes = home_of(owner)
    title, bracket, params = name.partition("[")
    return Identity(
        scope=scope_of_module(module),
        path=[*classes, title],
        params=bracket + params + scenario_of(test),
        ordinal=0,
        line=line_of(method),
        tags=tags_on(owner, method),
    )


@functools.lru_cache(maxsize=None)
def home_of(owner: type) -> tuple[str, list[str]]:
    """Return a class's module and names. One that a function makes is known by the variable that holds it."""
    names = owner.__qualname__.rpartition("<locals>.")[2].split(".")
    found: object = sys.modules.get(owner.__module__)
    for name in names:
        found = getattr(found, name, None)
    variables = [] if found is owner else class_variables(len(sys.modules)).get(id(owner), [])
    if not variables:
        return owner.__module__, names
    module, name = min(variables, key=lambda variable: (variable[1] != owner.__name__, variable[0] != owner.__module__))
    return module, [name]


@functools.lru_cache(maxsize=1)
def class_variables(_module_count: int) -> dict[int, list[tuple[str, str]]]:
    """Return the module and name of each variable that holds a class, by its id(), anew after any import."""
    variables: dict[int, list[tuple[str, str]]] = {}
    for module_name, module in list(sys.modules.items()):
        # Any other way to look at a lazy module or object would load it.
        members = object.__getattribute__(module, "__dict__") if issubclass(type(module), ModuleType) else {}
        for name, value in list(members.items()):
            if issubclass(type(value), type):
                variables.setdefault(id(value), []).append((module_name, name))
    return variables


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
