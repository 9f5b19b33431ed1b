"""The terms in which each source of shared state tells a watcher what has changed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Callable, Hashable

    from sickbay_sites import Site

# Stands for the value of something that does not exist.
MISSING: Any = object()
# How deep two values are compared, before they count as different.
COMPARED_DEPTH = 4


@dataclass
class Edit:
    """A change to one slot, such as a variable or a list. A named piece of state may have many slots."""

    kind: str
    name: str
    slot: Hashable
    # Whether the slot is now as it was before the change.
    is_back: Callable[[], bool]
    put_back: Callable[[], object]
    site: Site | None = None
    # Whether a set-up that many tests share is meant to leave this change, as with an attribute of its own class.
    is_provision: bool = False
    # Whether it is only to a cached copy of some state. That is put back with the state, but is no leak by itself.
    is_of_copy: bool = False
    is_in_library: bool = False


def is_scalar(value: object) -> bool:
    kind = type(value)
    return kind is str or kind is int or kind is float or kind is bytes or kind is bool or value is None


def is_same(one: Any, other: Any, depth: int = COMPARED_DEPTH) -> bool:
    """Report whether two values are one object, or plain data that is equal. It calls no __eq__ of the user's."""
    if one is other:
        return True
    kind = type(one)
    if kind is not type(other) or depth == 0:
        return False
    if is_scalar(one):
        return bool(one == other)
    if kind is dict:
        return is_same([*one, *one.values()], [*other, *other.values()], depth)
    if kind is set or kind is frozenset:
        return all(map(is_scalar, [*one, *other])) and bool(one == other)
    if kind is list or kind is tuple:
        return len(one) == len(other) and all(is_same(a, b, depth - 1) for a, b in zip(one, other))
    return False


def leave_as_it_is(_: object = None) -> None:
    """Stand in for the putting back of what cannot be put back."""


class Probe:
    """A slot that is read by a function."""

    def __init__(
        self,
        name: str,
        read: Callable[[], object],
        write: Callable[[Any], object] = leave_as_it_is,
        kind: str = "global",
        slot: Hashable = None,
    ) -> None:
        self.name = name
        self.read = read
        self.write = write
        self.kind = kind
        self.slot: Hashable = (name, slot)
        self.value = read()

    def check(self) -> list[Edit]:
        before = self.value
        self.value = self.read()
        if is_same(before, self.value):
            return []
        return [Edit(self.kind, self.name, self.slot, lambda: is_same(before, self.read()), lambda: self.write(before))]
