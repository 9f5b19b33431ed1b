"""Reads and rearranges a tree of suites in place, since a suite of the project's own may do more than run its tests."""

from __future__ import annotations

import unittest
from typing import TYPE_CHECKING, Any

from sickbay_unittest_django import is_parallel

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator


def is_test(member: object) -> bool:
    return isinstance(member, unittest.TestCase)


def members_of(suite: Any) -> list[Any]:
    """Return the very list that a suite runs."""
    if is_parallel(suite):
        members: list[Any] = suite.subsuites
    elif getattr(type(suite), "__iter__", None) is unittest.BaseTestSuite.__iter__:
        members = suite._tests
    else:
        raise TypeError(f"it cannot tell which tests a {type(suite).__name__} holds")
    return members


def tests_in(member: Any) -> Iterator[unittest.TestCase]:
    if is_test(member):
        yield member
    else:
        for inner in members_of(member):
            yield from tests_in(inner)


def is_plain(member: Any) -> bool:
    """Report whether a suite does nothing but run its tests, at any depth, so that its nesting means nothing."""
    return is_test(member) or (type(member) is unittest.TestSuite and all(map(is_plain, members_of(member))))


def replace(suite: Any, stand_in_for: Callable[[unittest.TestCase], object]) -> None:
    members = members_of(suite)
    for place, member in enumerate(members):
        if is_test(member):
            members[place] = stand_in_for(member)
        else:
            replace(member, stand_in_for)


def keep_only(suite: Any, is_wanted: Callable[[unittest.TestCase], bool]) -> None:
    """Take out the other tests, and any suite that is left with none."""
    kept = []
    for member in members_of(suite):
        if not is_test(member):
            keep_only(member, is_wanted)
        if is_wanted(member) if is_test(member) else members_of(member):
            kept.append(member)
    members_of(suite)[:] = kept


def sort(suite: Any, place_of: Callable[[unittest.TestCase], list[Any]]) -> None:
    """Order the tests. A suite takes the place of its first."""
    members = members_of(suite)
    for member in members:
        if not is_test(member):
            sort(member, place_of)
    members.sort(key=lambda member: min(map(place_of, tests_in(member)), default=[]))
