"""Looks into objects without running any code of theirs, such as a property, a __getattr__ or a metaclass's."""

from __future__ import annotations

import _thread
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, MethodType
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Mapping

HEAP_TYPE = 1 << 9
IMMUTABLE_TYPE = 1 << 8
MOCK_MODULES = ("unittest.mock", "mock.mock")


def of_class(cls: type, name: str) -> Any:
    """Return one of the attributes that every class has, such as its __dict__."""
    return vars(type)[name].__get__(cls)


def is_a(value: object, kinds: type | tuple[type, ...]) -> bool:
    """Do as isinstance does, but without asking the value for its __class__."""
    return issubclass(type(value), kinds)


def module_of(cls: type) -> str:
    try:
        module = of_class(cls, "__module__")
    except AttributeError:
        return ""
    return module if type(module) is str else ""


def can_be_patched(cls: type) -> bool:
    return bool(of_class(cls, "__flags__") & (HEAP_TYPE | IMMUTABLE_TYPE) == HEAP_TYPE)


def qualified_name(value: Any) -> str:
    """Return the dotted name of a class or function, or else of a value's class."""
    if type(value) is MethodType:
        value = value.__func__
    if type(value) is FunctionType:
        return f"{value.__module__}.{value.__qualname__}"
    cls = value if is_a(value, type) else type(value)
    return f"{module_of(cls)}.{of_class(cls, '__qualname__')}"


class Layout(NamedTuple):
    """Where the instances of a class keep their attributes."""

    dictionary: Any
    slots: dict[str, Any]
    is_mock: bool


def is_from_mock(cls: type, name: str) -> bool:
    """Report whether a class is the one of some name in Python's library for mocks, or in its backport."""
    return module_of(cls) in MOCK_MODULES and of_class(cls, "__name__") == name


def layout_of(cls: type) -> Layout:
    dictionary = None
    slots = {}
    is_mock = False
    for base in of_class(cls, "__mro__"):
        members: Mapping[str, Any] = of_class(base, "__dict__")
        if dictionary is None and is_a(members.get("__dict__"), (GetSetDescriptorType, MemberDescriptorType)):
            dictionary = members["__dict__"]
        if "__slots__" in members:
            slots.update({name: slot for name, slot in members.items() if type(slot) is MemberDescriptorType})
        is_mock = is_mock or is_from_mock(base, "NonCallableMock")
    return Layout(dictionary, slots, is_mock)


def attributes_of(value: Any, layout: Layout | None = None) -> dict[str, Any] | None:
    """Return the very dictionary of an object's attributes, if it has one."""
    descriptor = (layout or layout_of(type(value))).dictionary
    try:
        if is_a(value, _thread._local):
            found = _thread._local.__getattribute__(value, "__dict__")
        else:
            found = descriptor.__get__(value) if descriptor else None
    except (AttributeError, TypeError):
        return None
    return found if type(found) is dict else None


def is_mock(value: Any) -> bool:
    if type(value) is FunctionType:  # That is what autospec makes of a function.
        value = vars(value).get("mock")
    return layout_of(type(value)).is_mock
