"""Watches the variables of the project's modules, and the attributes of the libraries that those use."""

from __future__ import annotations

import contextlib
import os
import sys
from threading import get_ident
from traceback import walk_stack
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

from sickbay_armed import REQUEST
from sickbay_edits import MISSING, Edit, is_scalar, leave_as_it_is
from sickbay_sites import INSTALLED, is_test_code, present_site, project_file
from sickbay_watch_cells import Cell
from sickbay_watch_inspect import attributes_of, is_a, is_mock, layout_of, module_of
from sickbay_watch_region import Region

if TYPE_CHECKING:
    from collections.abc import Collection, Hashable
    from types import FrameType

# How many values are compared at each check: for one module of the project, for one of a library, and for all.
MODULE_BUDGET = 30_000
LIBRARY_BUDGET = 5_000
TOTAL_BUDGET = 300_000
STANDARD_LIBRARY = os.path.dirname(os.__file__)
RUNNERS_MODULES = (
    "_pytest",
    "pytest",
    "pluggy",
    "xdist",
    "execnet",
    "sickbay_",
    "coverage",
    "hypothesis",
    "importlib",
    "_frozen_",
)
USUAL_NAMES = {"posixpath": "os.path", "ntpath": "os.path"}
MODULE_LAYOUT = layout_of(ModuleType)


def members_of(module: object) -> dict[str, Any]:
    """Return the variables of a module, without making a lazy one load."""
    return (attributes_of(module, MODULE_LAYOUT) if is_a(module, ModuleType) else None) or {}


def text_in(members: dict[str, Any], key: str) -> str:
    value = members.get(key)
    return value if type(value) is str else ""


def project_packages() -> set[str]:
    """Return the names of the project's packages, which it may have installed as it would a library."""
    folders = [folder for folder in (REQUEST["root"], os.path.join(REQUEST["root"], "src")) if os.path.isdir(folder)]
    paths = (os.path.join(folder, name) for folder in folders for name in os.listdir(folder))
    return {os.path.basename(path) for path in paths if os.path.isfile(os.path.join(path, "__init__.py"))}


class ModuleTable(Cell):
    """The entries of sys.modules. It sees those that are replaced, removed or faked, and leaves imports aside."""

    def __init__(self) -> None:
        super().__init__("sys.modules", sys.modules, [sys.modules.keys(), sys.modules.values()])

    def edits(self, before: list[list[Any]]) -> list[Edit]:
        old, new = dict(zip(*before)), dict(zip(*self.saved))
        replaced = [name for name in old if new.get(name, MISSING) is not old[name] and not is_importing(old[name])]
        added = {name: module for name, module in new.items() if name not in old}
        faked = [name for name, module in added.items() if is_fake(name, module, added)]
        return [self.edit(name, old.get(name, MISSING)) for name in replaced + faked]

    def edit(self, name: str, was: object) -> Edit:
        def put_back() -> None:
            if was is MISSING:
                del self.target[name]
            else:
                self.target[name] = was

        return Edit(
            "mock", f"sys.modules[{name!r}]", ("module", name), lambda: self.target.get(name, MISSING) is was, put_back
        )


def import_edit(name: str) -> Edit:
    return Edit("import", name, ("import", name), lambda: name not in sys.modules, leave_as_it_is, present_site())


def is_importing(module: object) -> bool:
    spec = attributes_of(members_of(module).get("__spec__")) or {}
    return spec.get("_initializing") is True


def running_modules() -> set[int]:
    """Return the ids of the globals of the modules that are being run. pytest may import one and not mark it so."""
    frames = (frame for frame, _ in walk_stack(sys._getframe()) if frame.f_code.co_name == "<module>")
    return {id(frame.f_globals) for frame in frames if frame.f_globals.get("__name__") != "__main__"}


def is_fake(name: str, module: object, added: dict[str, object]) -> bool:
    """Report whether a new entry was put there by hand. A package may make up modules of its own as it loads."""
    if module is None or is_mock(module):
        return True
    was_imported = members_of(module).get("__spec__") is not None
    return not was_imported and not any(members_of(other).get("__spec__") for other in added.values())


class Modules:
    """Has a region for each module that is watched, and for each value that tests share by other means."""

    def __init__(self) -> None:
        self.wants_all_libraries = False
        self.packages = project_packages()
        self.table = ModuleTable()
        self.regions: dict[Hashable, Region] = {}
        # The ids of the objects that regions have claimed.
        self.owned: set[int] = {id(sys.modules), id(sys.path), id(sys.argv), id(sys.meta_path)}
        # By their ids, all the modules that have been seen, in the order in which their imports ended.
        self.seen: dict[int, ModuleType] = {}
        self.project_names: set[str] = set()
        self.libraries: list[tuple[ModuleType, dict[str, Any]]] = []
        # The libraries that the project uses, and the names in its functions, which may be those of more.
        self.used: dict[int, ModuleType] = {}
        self.mentioned = {"builtins", "sys", "os", "time"}
        self.homes: dict[tuple[str, int], ModuleType | None] = {}
        self.has_new_modules = True
        # The imports that tests have made since the last check.
        self.imports: list[Edit] = []
        self.thread = get_ident()
        self.follow_imports()

    def watch_all_libraries(self) -> None:
        """Watch those too that the project does not seem to use."""
        if not self.wants_all_libraries:
            self.wants_all_libraries = True
            self.has_new_modules = True
            for region in self.regions.values():
                region.is_stale = region.is_stale or region.is_library

    def size(self) -> int:
        return sum(region.size for region in self.regions.values())

    def check(self) -> list[Edit]:
        module_count = len(self.table.saved[0])
        edits = self.table.check()
        self.has_new_modules = self.has_new_modules or bool(edits) or module_count != len(sys.modules)
        for region in list(self.regions.values()):
            edits += region.check()
        imports, self.imports = self.imports, []
        return edits + imports

    def explore(self) -> None:
        """Take in the modules and objects that are new. It must follow a check, or it would hide a change."""
        for region in self.regions.values():
            if region.is_stale:
                region.explore()
        if self.has_new_modules:
            self.adopt_modules()

    def follow(self, key: Hashable, name: str, value: object) -> None:
        """Watch a value that is in no module, until it is forgotten."""
        if not is_scalar(value) and not is_a(value, ModuleType):
            self.forget(key)
            with contextlib.suppress(Exception):
                self.regions[key] = Region(self, name, value, MODULE_BUDGET)

    def forget(self, key: Hashable) -> None:
        if key in self.regions:
            self.regions.pop(key).disown()

    def follow_imports(self) -> None:
        """Take in a module as soon as a test has imported it, since the test's next line may change it.

        Python has no hook for the end of an import, but it does log one. A loader of our own would show on the stack.
        """
        machinery = vars(sys.modules["_frozen_importlib"])
        log = machinery.get("_verbose_message")

        def log_and_adopt(message: str, *arguments: object, **options: object) -> None:
            log(message, *arguments, **options)  # type: ignore[misc]
            has_ended = message.startswith("import {!r} #") and get_ident() == self.thread
            if has_ended and is_imported_by_a_test(sys._getframe(1)):
                with contextlib.suppress(Exception):
                    name = str(arguments[0])
                    self.imports.append(import_edit(name))
                    self.adopt_modules(just_imported=sys.modules[name])

        if log is not None:
            machinery["_verbose_message"] = log_and_adopt

    def adopt_modules(self, just_imported: object = None) -> None:
        self.has_new_modules = False
        new = [
            module for module in list(sys.modules.values()) if is_a(module, ModuleType) and id(module) not in self.seen
        ]
        of_project = []
        running = running_modules() if new else set()
        for module in new:
            if module is not just_imported and (is_importing(module) or id(members_of(module)) in running):
                self.has_new_modules = True
            elif id(module) not in self.seen and self.sort_in(module):
                of_project.append(module)
        for module in of_project:
            self.adopt(module, MODULE_BUDGET, is_library=False)

        self.note_names(self.mentioned)
        while self.used:
            self.adopt(self.used.popitem()[1], LIBRARY_BUDGET, is_library=True)
        if self.wants_all_libraries:
            for module, _ in self.libraries:
                self.adopt(module, 0, is_library=True)

    def sort_in(self, module: ModuleType) -> bool:
        """Note a new module, and report whether it is the project's."""
        self.seen[id(module)] = module
        members = members_of(module)
        name, file = text_in(members, "__name__"), text_in(members, "__file__")
        is_installed_copy = name.partition(".")[0] in self.packages and INSTALLED.search(file)
        if project_file(file) or (is_installed_copy and not self.is_standard(module)):
            self.project_names.add(name)
            return True
        if not name.startswith(RUNNERS_MODULES):
            self.libraries.append((module, members))
        return False

    def adopt(self, module: ModuleType, budget: int, is_library: bool) -> None:
        """Watch a module. With no budget, only its own attributes are watched, and not what they hold."""
        region = self.regions.get(id(module))
        if region is not None:
            if region.budget == 0 and budget > 0 and self.size() < TOTAL_BUDGET:
                region.budget = budget
                region.is_stale = True
            return
        name = text_in(members_of(module), "__name__")
        if is_library and (
            name.startswith(RUNNERS_MODULES) or name in self.project_names or id(module) not in self.seen
        ):
            return
        if budget > 0 and self.size() > TOTAL_BUDGET:
            budget = 0
        with contextlib.suppress(Exception):  # One odd module must not keep the others from being watched.
            self.regions[id(module)] = Region(self, USUAL_NAMES.get(name, name), module, budget, is_library)

    def note_use(self, module: ModuleType) -> None:
        if id(module) not in self.regions or self.regions[id(module)].budget == 0:
            self.used[id(module)] = module

    def note_names(self, names: Collection[str]) -> None:
        """Note the names in some code, since it may import a module by one of them."""
        self.mentioned.update(names)
        for name in list(names):
            if is_a(sys.modules.get(name), ModuleType):
                self.note_use(sys.modules[name])

    def is_of_project(self, module_name: object) -> bool:
        return type(module_name) is str and module_name in self.project_names

    @staticmethod
    def is_standard(module: ModuleType) -> bool:
        file = text_in(members_of(module), "__file__")
        return not file or (file.startswith(STANDARD_LIBRARY) and "-packages" not in file)

    def is_at_home(self, module: ModuleType, key: str, value: object) -> bool:
        """Report whether a variable is its module's own. One from a library has its name from there, in every trial."""
        if is_scalar(value) or type(value) is FunctionType or self.is_of_project(module_of(type(value))):
            return True
        if (key, id(value)) not in self.homes:
            holders = (library for library, members in self.libraries if members.get(key) is value)
            self.homes[key, id(value)] = next(holders, None)
        home = self.homes[key, id(value)]
        if home is None or home is module:
            return True
        self.note_use(home)
        return False


def is_imported_by_a_test(frame: FrameType | None) -> bool:
    """Report whether an import that has ended was made for test code, and not as a part of another module's import."""
    while frame is not None:
        file = project_file(frame.f_code.co_filename)
        if file and is_test_code(file):
            return True
        if frame.f_code.co_name == "<module>":
            return False
        frame = frame.f_back
    return False
