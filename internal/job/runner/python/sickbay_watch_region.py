"""Finds the state that can be reached from one module or value, to a bounded depth and size."""

from __future__ import annotations

import functools
import io
import itertools
from collections import deque
from contextvars import Context, ContextVar
from random import Random
from types import FunctionType, GeneratorType, MethodType, ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from sickbay_edits import MISSING, Edit, Probe, is_scalar, leave_as_it_is
from sickbay_watch_cells import (
    BOOKKEEPING,
    CONTAINERS,
    Cell,
    Container,
    ForeignObject,
    LibraryNamespace,
    Namespace,
    is_unchanged,
)
from sickbay_watch_inspect import (
    attributes_of,
    can_be_patched,
    is_a,
    is_from_mock,
    layout_of,
    module_of,
    of_class,
    qualified_name,
)

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from sickbay_watch_modules import Modules

DEEPEST = 6
DEEPEST_IN_A_LIBRARY = 3
# Of a larger container only the length is watched, and of any only the first items are looked into.
LARGEST_CONTAINER = 10_000
MOST_ITEMS_FOLLOWED = 100
# What a cell or a probe costs at each check, counted in values.
CELL_COST = 8
PROBE_COST = 30
# The objects of these packages are the runner's, or are watched in another way, or change by being used.
UNWATCHED_PACKAGES = frozenset(
    """
    _pytest pytest pluggy py xdist execnet coverage hypothesis doctest typing typing_extensions importlib
    _frozen_importlib _frozen_importlib_external logging threading concurrent asyncio pathlib re os codecs tempfile
    """.split()  # noqa: SIM905
)
UNWATCHED_PREFIXES = (
    *("sickbay_", "pytest_", "django.test.", "django.apps.", "django.db.backends.", "django.db.utils"),
    *("django.db.models.options", "django.db.models.fields", "django.db.models.manager"),
)
SEQUENCE_ITERATORS: tuple[type, ...] = (type(iter([])), type(iter(())))
CACHED_FUNCTION: Any = type(functools.lru_cache(maxsize=None)(len))


def is_unwatched(module: str) -> bool:
    return module.partition(".")[0] in UNWATCHED_PACKAGES or module.startswith(UNWATCHED_PREFIXES)


class Place(NamedTuple):
    """Where a value was found. Once a place is opaque, all that lies beyond it goes by its name."""

    name: str
    depth: int = 0
    is_opaque: bool = False

    def attribute(self, key: str) -> Place:
        return Place(self.name if self.is_opaque else f"{self.name}.{key}", self.depth + 1, self.is_opaque)

    def inside(self) -> Place:
        return Place(self.name, self.depth + 1, is_opaque=True)


class Region:
    """The cells that one root leads to. An object has its name from the first region that finds it.

    One pass in C over all the region's values shows that nothing has changed, which is the usual case.
    """

    def __init__(self, modules: Modules, name: str, root: object, budget: int, is_library: bool = False) -> None:
        self.modules = modules
        self.name = name
        self.root = root
        self.budget = budget
        self.is_library = is_library
        self.owned: dict[int, object] = {}
        # Whether the cells may no longer be those that the root leads to.
        self.is_stale = False
        self.explore()

    def check(self) -> list[Edit]:
        edits = [edit for probe in self.probes for edit in probe.check()]
        self.is_stale = self.is_stale or bool(edits)
        if list(map(len, self.views)) != self.lengths or not is_unchanged(self.views, self.values):
            edits += [edit for cell in self.cells for edit in cell.check()]
            self.flatten()
            self.is_stale = self.is_stale or any(cell.has_other_objects for cell in self.cells)
        for edit in edits:
            edit.is_in_library = self.is_library
        return edits

    def flatten(self) -> None:
        self.views = [view for cell in self.cells for view in cell.views]
        saved = [values for cell in self.cells for values in cell.saved]
        self.lengths = list(map(len, saved))
        self.values = list(itertools.chain.from_iterable(saved))

    def disown(self) -> None:
        self.modules.owned.difference_update(self.owned)
        self.owned = {}

    def explore(self) -> None:
        """Find the cells anew, nearest first."""
        self.disown()
        self.cells: list[Cell] = []
        self.probes: list[Probe] = []
        self.size = 0
        self.is_stale = False
        self.queue: deque[tuple[Place, object]] = deque([(Place(self.name), self.root)])
        try:
            while self.queue and self.size <= self.budget:
                self.visit(*self.queue.popleft())
        finally:
            self.queue.clear()
            self.flatten()

    def follow(self, place: Place, values: Iterable[object]) -> None:
        if place.depth <= (DEEPEST_IN_A_LIBRARY if self.is_library else DEEPEST):
            self.queue.extend((place, value) for value in values if not is_scalar(value))

    def add(self, cell: Cell) -> None:
        self.cells.append(cell)
        self.size += CELL_COST + sum(map(len, cell.saved))

    def probe(
        self, name: str, owner: object, read: Callable[[], object], write: Callable[[Any], object] = leave_as_it_is
    ) -> None:
        self.probes.append(Probe(name, read, write, slot=id(owner)))
        self.size += PROBE_COST

    def visit(self, place: Place, value: Any) -> None:
        if is_a(value, ModuleType) and value is not self.root:
            self.modules.note_use(value)
        elif is_a(value, (tuple, frozenset)):
            base: Any = tuple if is_a(value, tuple) else frozenset
            self.follow(place.inside(), itertools.islice(base.__iter__(value), MOST_ITEMS_FOLLOWED))
        elif type(value) is staticmethod or type(value) is classmethod or type(value) is MethodType:
            self.follow(place, [value.__func__])
        elif type(value) is FunctionType and not self.modules.is_of_project(value.__module__):
            self.note_source(value.__module__)
        elif id(value) not in self.modules.owned:
            self.modules.owned.add(id(value))
            self.owned[id(value)] = value
            self.visit_own(place, value)

    def visit_own(self, place: Place, value: Any) -> None:
        if is_a(value, ModuleType):
            self.visit_module(place, value)
        elif is_a(value, type):
            self.visit_class(place, value)
        elif type(value) is FunctionType:
            self.visit_function(place, value)
        elif is_from_mock(type(value), "_patch"):  # It changes with each use, but it keeps only what it was given.
            given = attributes_of(value) or {}
            self.follow(place.inside(), [given.get("new"), given.get("kwargs")])
        elif not is_unwatched(module_of(type(value))):
            if is_a(value, CONTAINERS):
                self.visit_container(place, value)
            self.visit_hidden_state(place, value)
            self.visit_instance(place, value)

    def visit_module(self, place: Place, module: ModuleType) -> None:
        members = attributes_of(module) or {}
        self.add((LibraryNamespace if self.is_library else Namespace)(place.name, module, members))
        if self.budget == 0:
            return
        is_standard = self.modules.is_standard(module)
        for key, value in plain_items(members):
            if self.is_library and key.startswith("_") and not self.may_be_registry(key, value):
                continue
            if is_a(value, ModuleType):
                if not self.is_library or (place.name, key) == ("os", "path"):
                    self.modules.note_use(value)
            elif is_a(value, type) or (not is_standard and self.modules.is_at_home(module, key, value)):
                self.follow(place.attribute(key), [value])

    def may_be_registry(self, key: str, value: object) -> bool:
        """Report whether a private variable of a library is worth the noise that it makes, as it is among few tests."""
        return self.modules.wants_all_libraries and is_a(value, CONTAINERS) and "cache" not in key.lower()

    def visit_class(self, place: Place, cls: type) -> None:
        members = of_class(cls, "__dict__")
        module = module_of(cls)
        if self.modules.is_of_project(module):
            self.add(Namespace(place.name, cls, members, place.is_opaque))
            for key, value in plain_items(members):
                self.follow(place.attribute(key), [value])
            # A metaclass is where a singleton's instances are often kept.
            self.follow(Place(qualified_name(type(cls)), place.depth), [type(cls)])
        elif can_be_patched(cls) and not module.startswith(("_pytest", "unittest", "sickbay_", "typing")):
            self.note_source(module)
            home = Place(qualified_name(cls), place.depth)
            self.add(LibraryNamespace(home.name, cls, members))
            for key, value in public_items(members):
                if is_a(value, CONTAINERS):
                    self.follow(home.attribute(key), [value])

    def note_source(self, module: object) -> None:
        """Note the library from which the project has a function or class, since those may keep their state there."""
        if not self.is_library and type(module) is str:
            self.modules.note_names([module])

    def visit_function(self, place: Place, function: FunctionType) -> None:
        code = function.__code__
        self.modules.note_names(code.co_names)
        defaults = dict(zip(reversed(code.co_varnames[: code.co_argcount]), reversed(function.__defaults__ or ())))
        for parameter, default in {**defaults, **(function.__kwdefaults__ or {})}.items():
            name = place.name if place.is_opaque else f"{place.name}({parameter})"
            self.follow(Place(name, place.depth).inside(), [default])
        for variable, cell in zip(code.co_freevars, function.__closure__ or ()):
            content = content_of(cell)
            if not callable(content):
                read, write = functools.partial(content_of, cell), functools.partial(setattr, cell, "cell_contents")
                self.probe(place.attribute(variable).name, cell, read, write)
            if variable != "__class__":
                self.follow(place.inside() if callable(content) else place.attribute(variable), [content])
        if any(plain_items(vars(function))):
            self.visit_attributes(place, function, vars(function))

    def visit_container(self, place: Place, container: Any) -> None:
        base: Any = next(base for base in CONTAINERS if is_a(container, base))
        if base.__len__(container) > LARGEST_CONTAINER:
            self.probe(place.name, container, functools.partial(base.__len__, container))
            return
        cell = Container(place.name, container)
        self.add(cell)
        self.follow(place.inside(), cell.saved[-1][:MOST_ITEMS_FOLLOWED])

    def visit_hidden_state(self, place: Place, value: Any) -> None:
        """Watch those of Python's own objects that keep their state in C."""
        probe = functools.partial(self.probe, place.name, value)
        if type(value) is CACHED_FUNCTION:
            probe(lambda: CACHED_FUNCTION.cache_info(value).currsize, lambda _: CACHED_FUNCTION.cache_clear(value))
        elif type(value) is ContextVar:
            probe(lambda: value.get(MISSING), functools.partial(reset, value))
        elif type(value) is bytearray and len(value) <= LARGEST_CONTAINER:
            probe(lambda: bytes(value), functools.partial(value.__setitem__, slice(None)))
        elif type(value) is io.StringIO or type(value) is io.BytesIO:
            probe(lambda: None if value.closed else (value.tell(), value.getvalue()), functools.partial(rewrite, value))
        elif is_a(value, SEQUENCE_ITERATORS):
            probe(lambda: value.__reduce__()[2:], lambda was: value.__setstate__(*was))
        elif type(value) is GeneratorType:
            probe(lambda: value.gi_frame and value.gi_frame.f_lasti)
        elif type(value) is itertools.count:
            probe(lambda: repr(value))
        elif type(value) is Random and not self.is_library:
            probe(lambda: Random.getstate(value), functools.partial(Random.setstate, value))

    def visit_instance(self, place: Place, instance: object) -> None:
        layout = layout_of(type(instance))
        is_foreign = not self.modules.is_of_project(module_of(type(instance)))
        if layout.is_mock:
            place = place._replace(is_opaque=True)
        for key, slot in layout.slots.items():
            inner = place.inside() if is_foreign and key.startswith("_") else place.attribute(key)
            read = functools.partial(content_of_slot, slot, instance)
            if not self.is_library:
                self.probe(inner.name, instance, read, functools.partial(assign_slot, slot, instance))
            self.follow(inner, [read()])
        attributes = attributes_of(instance, layout)
        if attributes is not None:
            self.visit_attributes(place, instance, attributes, is_foreign)

    def visit_attributes(
        self, place: Place, owner: object, attributes: dict[str, Any], is_foreign: bool = False
    ) -> None:
        self.add((ForeignObject if is_foreign else Namespace)(place.name, owner, attributes, place.is_opaque))
        for key, value in plain_items(attributes):
            if key == "_wrapped":  # A lazy object, such as Django's settings, stands for this one.
                self.follow(place, [value])
            else:
                self.follow(place.inside() if is_foreign and key.startswith("_") else place.attribute(key), [value])


def plain_items(members: Any) -> list[tuple[str, Any]]:
    """Return the attributes that may hold a program's state. Of the special ones, only methods may."""
    named = [(key, value) for key, value in list(members.items()) if type(key) is str and key not in BOOKKEEPING]
    return [(key, value) for key, value in named if not key.startswith(("__", "@")) or type(value) is FunctionType]


def public_items(members: Any) -> list[tuple[str, Any]]:
    return [(key, value) for key, value in plain_items(members) if not key.startswith("_")]


def content_of(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return MISSING


def content_of_slot(slot: Any, instance: object) -> object:
    try:
        return slot.__get__(instance)
    except AttributeError:
        return MISSING


def assign_slot(slot: Any, instance: object, value: object) -> None:
    if value is MISSING:
        slot.__delete__(instance)
    else:
        slot.__set__(instance, value)


def reset(variable: ContextVar[object], was: object) -> None:
    """Give a variable its earlier value. It cannot be unset, so one that had none gets its default."""
    variable.set(Context().run(variable.get) if was is MISSING else was)


def rewrite(stream: Any, state: tuple[int, object]) -> None:
    position, content = state
    stream.seek(0)
    stream.truncate()
    stream.write(content)
    stream.seek(position)
