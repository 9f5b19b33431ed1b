"""Cells: the namespaces and containers that are watched, each with a shallow copy of what it held."""

from __future__ import annotations

from collections import OrderedDict, deque
from itertools import chain
from operator import is_
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING, Any
from unittest import TestCase

from sickbay_edits import MISSING, Edit, is_same, is_scalar
from sickbay_watch_inspect import is_a, is_mock, of_class, qualified_name

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping

# The subclass comes before its base.
CONTAINERS = (OrderedDict, dict, list, set, deque)
# Attributes that Python, the runners, the standard library and Django set for their own purposes.
BOOKKEEPING = frozenset(
    [
        *(
            "_abc_impl",
            "_value2member_map_",
            "pytestmark",
            "_class_cleanups",
            "_classSetupFailed",
            "tearDown_exceptions",
        ),
        *("last_type", "last_value", "last_traceback", "last_exc"),
        *("sender_receivers_cache", "_dead_receivers", "creation_counter"),
    ]
)
SET_BY_DJANGO = ("client", "async_client", "atomics", "cls_atomics")
# These are filled in on first use, or are changed by the runners, or are watched in another way.
UNWATCHED_NAMES = (
    "warnings._",
    "unittest.mock.",
    "tempfile.tempdir",
    "mimetypes.",
    "builtins._",
    "copyreg.",
    "warnings.filters",
    "doctest.master",
)


def is_unchanged(views: Iterable[Iterable[object]], saved: Iterable[object]) -> bool:
    """Report whether some views begin with the very objects that were saved. The loop runs in C."""
    return all(map(is_, chain.from_iterable(views), saved))


def objects_in(content: list[list[Any]]) -> set[int]:
    return {id(value) for value in content[-1] if not is_scalar(value)}


class PlainView:
    """The items of a list, set or deque whose class may have an __iter__ of its own."""

    def __init__(self, base: Any, container: object) -> None:
        self.base = base
        self.container = container

    def __iter__(self) -> Iterator[object]:
        items: Iterator[object] = self.base.__iter__(self.container)
        return items

    def __len__(self) -> int:
        return int(self.base.__len__(self.container))


class Cell:
    """Something whose content can change. Its views always show what it holds now."""

    def __init__(self, name: str, target: Any, views: list[Any]) -> None:
        self.name = name
        self.target = target
        self.views = views
        self.saved = self.read()
        # Whether a change has gone beyond numbers and text, so that the cell may now lead to other cells.
        self.has_other_objects = False

    def read(self) -> list[list[Any]]:
        return [list(view) for view in self.views]

    def check(self) -> list[Edit]:
        before, self.saved = self.saved, self.read()
        has_same_size = len(before[0]) == len(self.saved[0])
        if has_same_size and is_unchanged(self.saved, chain.from_iterable(before)):
            return []
        self.has_other_objects = self.has_other_objects or objects_in(before) != objects_in(self.saved)
        return self.edits(before)

    def edits(self, before: list[list[Any]]) -> list[Edit]:
        raise NotImplementedError


class Container(Cell):
    """A dictionary, list, set or deque, which is one slot as a whole."""

    def __init__(self, name: str, target: Any) -> None:
        self.base: Any = next(base for base in CONTAINERS if is_a(target, base))
        if is_a(target, dict):
            views: list[Any] = [dict.keys(target), dict.values(target)]
        else:
            views = [target if type(target) is self.base else PlainView(self.base, target)]
        super().__init__(name, target, views)

    def edits(self, before: list[list[Any]]) -> list[Edit]:
        return [Edit("global", self.name, id(self.target), lambda: self.holds(before), lambda: self.refill(before))]

    def holds(self, content: list[list[Any]]) -> bool:
        now = self.read()
        if self.base is set and set(map(id, now[0])) == set(map(id, content[0])):
            return True
        return is_same(now, content)

    def refill(self, content: list[list[Any]]) -> None:
        self.base.clear(self.target)
        if is_a(self.target, dict):
            for key, value in zip(*content):
                self.base.__setitem__(self.target, key, value)
        elif self.base is set:
            set.update(self.target, content[0])
        else:
            self.base.extend(self.target, content[0])


class Namespace(Cell):
    """The attributes of a module, class or object, each of which is a slot."""

    def __init__(self, name: str, target: Any, members: Mapping[Any, Any], is_opaque: bool = False) -> None:
        self.members = members
        # Whether all the attributes go by the name of the whole, as they do inside a list.
        self.is_opaque = is_opaque
        super().__init__(name, target, [members.keys(), members.values()])

    def name_of(self, key: str) -> str:
        return self.name if self.is_opaque else f"{self.name}.{key}"

    def edits(self, before: list[list[Any]]) -> list[Edit]:
        old = {key: value for key, value in zip(*before) if type(key) is str}
        new = {key: value for key, value in zip(*self.saved) if type(key) is str}
        found = []
        for key in {**old, **new}:
            was, now = old.get(key, MISSING), new.get(key, MISSING)
            if was is not now and key not in BOOKKEEPING and (kind := self.kind_of(key, was, now)):
                found.append(self.edit(kind, key, was))
        return found

    def kind_of(self, key: str, was: object, now: object) -> str:
        """Return the kind of state that a change of an attribute is, or "" if it is of no interest."""
        if not self.is_opaque and (is_mock(now) or type(was) is FunctionType):
            return "mock"
        if key in SET_BY_DJANGO and is_a(self.target, type) and is_test_class(self.target):
            return ""
        is_import = was is MISSING and is_a(now, ModuleType)
        return "" if is_import or key.startswith(("__", "@", "_hypothesis")) else "global"

    def edit(self, kind: str, key: str, was: object) -> Edit:
        return Edit(
            kind,
            self.name_of(key),
            slot=(id(self.target), key),
            is_back=lambda: is_same(was, self.members.get(key, MISSING)),
            put_back=lambda: self.assign(key, was),
            is_provision=was is MISSING and is_a(self.target, type) and is_test_class(self.target),
        )

    def assign(self, key: str, value: object) -> None:
        members: Any = self.members
        if is_a(self.target, type) and value is MISSING:
            type.__delattr__(self.target, key)
        elif is_a(self.target, type):
            type.__setattr__(self.target, key, value)
        elif value is MISSING:
            del members[key]
        else:
            members[key] = value


def is_test_class(cls: type) -> bool:
    return issubclass(cls, TestCase) or of_class(cls, "__name__").startswith("Test")


class ForeignObject(Namespace):
    """An instance of a library's class. It is no change if that fills in a cached property."""

    def kind_of(self, key: str, was: object, now: object) -> str:
        declared = (of_class(base, "__dict__").get(key) for base in of_class(type(self.target), "__mro__"))
        is_cached = any("cached_property" in qualified_name(member) for member in declared)
        return "" if is_cached and not is_mock(now) else super().kind_of(key, was, now)

    def edit(self, kind: str, key: str, was: object) -> Edit:
        edit = super().edit(kind, key, was)
        # A lazy object, such as Django's settings, keeps what it has read from the one that it stands for.
        edit.is_of_copy = "_wrapped" in self.members and key != "_wrapped"
        return edit


class LibraryNamespace(Namespace):
    """A library's module or class. It keeps house in its private attributes, so there only a patch is of interest."""

    def kind_of(self, key: str, was: object, now: object) -> str:
        if is_mock(now):
            return "mock"
        if self.name_of(key).startswith(UNWATCHED_NAMES) or key.startswith("@"):
            return ""
        if was is MISSING:
            is_addition = self.name == "builtins" or (is_a(self.target, type) and not key.startswith("_"))
            return "global" if is_addition else ""
        if callable(was) or is_a(was, (ModuleType, staticmethod, classmethod, property)):
            return "mock"
        return "" if key.startswith("_") else "global"
