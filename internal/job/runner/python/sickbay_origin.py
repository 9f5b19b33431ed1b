"""Has a copy of the project load its own code, although an editable install points into the user's checkout.

Installers do that with an entry on the path, a finder or a symbolic link. So what any of them finds is put right.
"""

from __future__ import annotations

import os
import sys

MYPY = False
if MYPY:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

# A folder that has one of these is an environment. What is installed there is not the project's code.
SIGNS_OF_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
FOLDERS_OF_PACKAGES = ("site-packages", "dist-packages", ".eggs", "__pypackages__")


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + os.sep)


class Redirector:
    """A finder that leaves the finding to the others, and swaps a module of the checkout for the copy's."""

    def __init__(self, origin: str, root: str) -> None:
        self.origin = os.path.realpath(origin)
        self.root = os.path.realpath(root)
        self.real_folders: dict[str, str] = {}
        # The names that are being looked for. Another finder may ask all the others in turn, as this one does.
        self.seeking: set[str] = set()
        self.has_moved_path = False

    def resolve(self, path: str) -> str:
        """Return a real path. Each import asks for one, so those of folders are remembered."""
        folder, name = os.path.split(path)
        if os.path.islink(path) or name in ("", os.curdir, os.pardir):
            return os.path.realpath(path)
        if folder not in self.real_folders:
            self.real_folders[folder] = os.path.realpath(folder)
        return os.path.join(self.real_folders[folder], name)

    def in_copy(self, path: str) -> str | None:
        """Return where the copy would have a path of the project's in the checkout, or None for any other path."""
        if not os.path.isabs(path):
            return None
        real = self.resolve(path)
        is_in_copy = is_within(real, self.root) and not is_within(self.origin, self.root)
        if is_in_copy or not is_within(real, self.origin) or self.is_installed(real):
            return None
        return self.root + real[len(self.origin) :]

    def is_installed(self, path: str) -> bool:
        """Report whether a path in the checkout belongs to an environment that lies there."""
        while path != self.origin:
            if os.path.basename(path) in FOLDERS_OF_PACKAGES or path == self.resolve(sys.base_prefix):
                return True
            if any(os.path.exists(os.path.join(path, sign)) for sign in SIGNS_OF_ENVIRONMENT):
                return True
            path = os.path.dirname(path)
        return False

    def moved(self, folders: Sequence[str]) -> list[str]:
        """Return a search path with the copy's folders. One that the copy lacks stays, as it may only hold links."""
        places = ((folder, self.in_copy(folder)) for folder in folders)
        return [place if place and os.path.exists(place) else folder for folder, place in places]

    def move_path(self) -> None:
        moved = self.moved(sys.path)
        self.has_moved_path = moved != sys.path
        sys.path[:] = moved

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in self.seeking or self not in sys.meta_path:
            return None
        self.seeking.add(name)
        try:
            for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
                spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
                if spec is not None:
                    return self.redirected(spec)
        finally:
            self.seeking.discard(name)
        return None

    def redirected(self, spec: ModuleSpec) -> ModuleSpec | None:
        folders = list(spec.submodule_search_locations or ())
        moved_folders = self.moved(folders)
        if moved_folders != folders:
            spec.submodule_search_locations = moved_folders

        file = self.in_copy(spec.origin or "") if spec.has_location else None
        if file is None:
            return spec
        if not os.path.exists(file):
            message = f"No module named {spec.name!r} in sickbay's copy of the project"
            raise ModuleNotFoundError(message, name=spec.name)

        from importlib.util import spec_from_file_location  # Only an editable install needs it.

        return spec_from_file_location(spec.name, file, submodule_search_locations=spec.submodule_search_locations)


def installed_redirector() -> Redirector | None:
    return next((finder for finder in sys.meta_path if isinstance(finder, Redirector)), None)


def redirect(origin: str, root: str) -> None:
    """Have this process load from root what it would have loaded from origin."""
    if installed_redirector() is None:
        redirector = Redirector(origin, root)
        redirector.move_path()
        sys.meta_path.insert(0, redirector)


def has_editable_install(folder: str) -> bool:
    """Report whether an installer has recorded an editable install in a folder of packages."""
    records = (os.path.join(folder, name, "direct_url.json") for name in os.listdir(folder) if "-info" in name)
    for record in filter(os.path.isfile, records):
        with open(record, "rb") as file:
            if b'"editable"' in file.read():
                return True
    return False


def is_needed_by_children() -> bool:
    """Report whether a Python that a test starts might load the checkout's code."""
    redirector = installed_redirector()
    if redirector is None:
        return False
    folders = (folder for folder in sys.path if os.path.basename(folder) in FOLDERS_OF_PACKAGES)
    return redirector.has_moved_path or any(map(has_editable_install, filter(os.path.isdir, folders)))
