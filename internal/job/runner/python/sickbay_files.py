"""Notices, by an audit hook, the files that this process writes, creates and deletes."""

from __future__ import annotations

import contextlib
import os
import re
import stat
import sys
import tempfile

# These are bound now, since a test may replace them.
from io import FileIO
from os import chmod, fsdecode, getcwd, lstat, mkdir, readlink, rmdir, symlink, unlink
from time import time_ns
from typing import Any, NamedTuple

from sickbay_armed import FOLDER, REQUEST
from sickbay_edits import Edit
from sickbay_sites import normal_path, present_site, relative_to, spellings

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# For each audit event that changes one path: which arguments are the path, and its folder's descriptor.
PATH_ARGUMENTS = {
    "os.chmod": (0, 2),
    "os.link": (1, 3),
    "os.mkdir": (0, 2),
    "os.remove": (0, 1),
    "os.rmdir": (0, 1),
    "os.symlink": (1, 2),
    "os.truncate": (0, None),
    "sqlite3.connect": (0, None),
    "open": (0, None),
}
REMOVALS = ("os.remove", "os.rmdir")
STARTS_OF_PROGRAMS = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork")
EVENTS = frozenset([*PATH_ARGUMENTS, *STARTS_OF_PROGRAMS, "os.rename", "tempfile.mkstemp", "tempfile.mkdtemp"])
# The clock that dates files runs up to so many nanoseconds behind.
CLOCK_TICK = 20_000_000
is_of_a_tool = re.compile(
    r"^/(dev(?!/shm/)|proc|sys)/|[/\\](__pycache__|\.\w+_cache|\.hypothesis|\.coverage[^/\\]*|pytest-of-[^/\\]*)([/\\]|$)"
).search
is_in_a_cache = re.compile(r"[/\\](\.cache|Caches|(site|dist)-packages)([/\\]|$)|^/var/cache/").search
LARGEST_KEPT_FILE = 1 << 20


class Entry(NamedTuple):
    """What is at a path. The content is a file's bytes or a link's target, and else the stamp shows a change."""

    mode: int
    content: bytes | None = None
    stamp: tuple[int, int] | None = None


def exists(path: str) -> bool:
    """Report whether anything is at a path, or may be."""
    try:
        lstat(path)
    except FileNotFoundError:
        return False
    except OSError:
        pass
    return True


def entry_at(path: str) -> Entry | None:
    try:
        status = lstat(path)
    except OSError:
        return Entry(mode=0) if exists(path) else None
    with contextlib.suppress(OSError):
        if stat.S_ISLNK(status.st_mode):
            return Entry(status.st_mode, readlink(os.fsencode(path)))
        if stat.S_ISREG(status.st_mode) and status.st_size <= LARGEST_KEPT_FILE:
            with FileIO(path) as file:
                return Entry(status.st_mode, file.readall())
    is_folder = stat.S_ISDIR(status.st_mode)
    return Entry(status.st_mode, stamp=None if is_folder else (status.st_size, status.st_mtime_ns))


def absolute(path: Any, folder_descriptor: int | None) -> str:
    name = fsdecode(path)
    if os.path.splitdrive(name)[1].startswith(("/", os.sep)):
        return normal_path(name)
    is_from_cwd = folder_descriptor is None or folder_descriptor < 0
    folder = getcwd() if is_from_cwd else readlink(f"/proc/self/fd/{folder_descriptor}")
    return normal_path(folder + os.sep + name)


def lineage_of(path: str) -> list[str]:
    """Return a path and the folders above it."""
    parts = path.split(os.sep)
    return [os.sep.join(parts[:length]) for length in range(len(parts), 1, -1)]


class Files:
    """What the project's code has done to files. It does not see what other processes, or libraries in C, do."""

    def __init__(self, is_watching: bool) -> None:
        self.is_watching = is_watching
        self.own = spellings(FOLDER, REQUEST["trial"]["keep"])
        self.root = spellings(REQUEST["root"])
        self.temporary = spellings(os.environ.get("TMPDIR") or tempfile.gettempdir())
        self.home = spellings(os.path.expanduser("~"))
        self.never_moved = [*self.root, *self.temporary, *self.home, *spellings(REQUEST.get("origin"))]
        # A path that the user has given in a variable is meant to last.
        self.given = set(os.environ.values())

        # The paths that hold nothing but what this process has made, and those of them that are yet to be reported.
        self.made: set[str] = set()
        self.unreported: set[str] = set()
        # The paths that tempfile has drawn, which no other trial or test will have.
        self.drawn: set[str] = set()
        # The user's paths that this process has emptied. What it makes there may be the user's files, put back.
        self.vacated: set[str] = set()
        # When this process first started another program, which may remove files unseen.
        self.first_program: int | None = None
        self.edits: dict[str, Edit] = {}
        sys.addaudithook(self.hear)

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in EVENTS:
            # An error here would become that of the test's own call.
            with contextlib.suppress(Exception):
                self.note(event, arguments)

    def note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "os.rename":
            self.note_move(absolute(arguments[0], arguments[2]), absolute(arguments[1], arguments[3]))
        elif event in STARTS_OF_PROGRAMS:
            self.first_program = self.first_program or time_ns() - CLOCK_TICK
        elif event.startswith("tempfile."):
            self.drawn.add(absolute(arguments[0], None))
        elif event != "open" or arguments[2] & WRITING:
            path, folder = (None if place is None else arguments[place] for place in PATH_ARGUMENTS[event])
            if isinstance(path, int):
                return
            if event in REMOVALS:
                self.note_removal(absolute(path, folder))
            self.note_change(absolute(path, folder))

    def note_removal(self, path: str) -> None:
        if path not in self.made and exists(path):
            self.vacated.add(path)

    def note_move(self, source: str, target: str) -> None:
        is_made_here = source in self.made or not self.drawn.isdisjoint(lineage_of(source))
        self.note_removal(source)
        self.note_change(source)
        self.note_change(target)
        if not is_made_here:  # So it may be the user's, and must not be removed from its new place.
            self.made.difference_update(lineage_of(target))

    def note_change(self, path: str) -> None:
        if path in self.edits or is_of_a_tool(path) or relative_to(self.own, path):
            return
        if not self.drawn.isdisjoint(lineage_of(path)):
            return
        site = present_site()
        if site is None:
            return
        if not exists(path) and not self.may_stand_for_users(path):
            self.made.add(path)
            self.unreported.add(path)
        if self.is_watching:
            before = entry_at(path)
            self.edits[path] = Edit(
                "file",
                self.name_of(path),
                path,
                lambda: entry_at(path) == before,
                lambda: self.restore(path, before),
                site,
            )

    def may_stand_for_users(self, path: str) -> bool:
        """Report whether a path that is about to be made may have held a file of the user's when the trial began."""
        if (not self.vacated and self.first_program is None) or self.is_private(path):
            return False
        if not self.vacated.isdisjoint(lineage_of(path)):
            return True
        folder = os.path.dirname(path)
        if self.first_program is None or folder in self.made:
            return False
        # Another program that has removed the path has changed its folder too.
        if not exists(folder) or lstat(folder + os.sep).st_mtime_ns < self.first_program:
            return False
        self.vacated.add(path)
        return True

    def is_private(self, path: str) -> bool:
        return relative_to([*self.root, *self.temporary], os.path.realpath(path)) is not None

    def name_of(self, path: str) -> str:
        for prefix, folders in (("", self.root), ("$TMPDIR/", self.temporary), ("~/", self.home)):
            if name := relative_to(folders, path):
                return prefix + name
        return path

    def check(self) -> list[Edit]:
        edits, self.edits = self.edits, {}
        return list(edits.values())

    def restore(self, path: str, before: Entry | None) -> None:
        """Put back what was at a path. What was too large to keep, or may be the user's, is left as it is."""
        now = entry_at(path)
        if before is None:
            self.remove(path)
        elif now is not None and stat.S_IFMT(now.mode) != stat.S_IFMT(before.mode):
            return
        elif stat.S_ISDIR(before.mode):
            if now is None:
                mkdir(path)
            chmod(path, stat.S_IMODE(before.mode))
        elif before.content is not None and stat.S_ISLNK(before.mode):
            if now is not None:
                unlink(path)
            symlink(before.content, os.fsencode(path))
        elif before.content is not None and self.may_overwrite(path, now):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with FileIO(path, "w") as file:
                file.write(before.content)
            chmod(path, stat.S_IMODE(before.mode))

    def may_overwrite(self, path: str, now: Entry | None) -> bool:
        """Report whether a file is the trial's own. Any other may hold what another program has written meanwhile."""
        return now is None or self.is_private(path) or path in self.made

    def remove(self, path: str) -> None:
        """Remove what this process has made at a path. A folder stays if anything else is in it."""
        for made in sorted((made for made in self.made if path in lineage_of(made)), reverse=True):
            with contextlib.suppress(OSError):
                (rmdir if stat.S_ISDIR(lstat(made).st_mode) else unlink)(made)

    def take_created(self) -> list[str]:
        """Return what has been created since the last call, in places that sickbay does not look after itself."""
        paths, self.unreported = self.unreported & self.made, set()
        outermost = (path for path in paths if paths.isdisjoint(lineage_of(path)[1:]))
        return sorted(path for path in outermost if self.is_stray(path))

    def is_stray(self, path: str) -> bool:
        if path in self.given or is_in_a_cache(path):
            return False
        try:
            # The trial's home has links to the user's folders, so only the real place tells whose a path is.
            folder, name = os.path.split(path)
            real = os.path.join(os.path.realpath(folder), name)
            return os.path.lexists(path) and not is_in_a_cache(real) and relative_to(self.never_moved, real) is None
        except Exception:  # A test may have left a mock in the place of what these call.
            return False
