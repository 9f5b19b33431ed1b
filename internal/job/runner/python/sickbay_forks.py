"""Has a process stand by, and fork a child for each of sickbay's requests. docs/internals/hooks.md has the protocol.

A child may stand by in its turn, once it has loaded more. Its parent then only waits for it.
"""

from __future__ import annotations

import contextlib
import ctypes
import gc
import importlib
import json
import mmap
import os
import signal
import sys
import warnings
from pathlib import Path
from typing import Any, Callable, NoReturn

import sickbay_armed

FOLDER = Path(sickbay_armed.FOLDER)
# The files that are this process's standard output and error, by their descriptors.
OUTPUTS = {1: FOLDER / "stdout", 2: FOLDER / "stderr"}
PR_SET_CHILD_SUBREAPER = 36
SIGNAL_EXIT_BASE = 128

# Bound now, since a conftest may replace them.
fork, waitpid, leave = os.fork, os.waitpid, os._exit
prctl = ctypes.CDLL(None).prctl


class Note:
    """What a child has to tell its parent. It is in shared memory, so that the child has no descriptor for it."""

    SIZE = 4096

    def __init__(self) -> None:
        self.memory = mmap.mmap(-1, self.SIZE)

    def write(self, **fields: object) -> None:
        self.memory[:] = json.dumps(fields).encode().ljust(self.SIZE)

    def read(self) -> dict[str, Any]:
        return dict(json.loads(self.memory[:].strip(b"\0") or b"{}"))


def has_own_output() -> bool:
    """Report whether output goes straight to sickbay's files. A launcher that relays it would mix up the requests'."""
    return all(os.path.samestat(os.fstat(descriptor), path.stat()) for descriptor, path in OUTPUTS.items())


def has_other_threads() -> bool:
    """Report whether a child would lack a thread. Some libraries, such as numpy's, stop their own for a fork."""

    def count() -> int:
        return sum(1 for _ in Path("/proc/self/task").iterdir())

    if count() == 1:
        return False
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python warns of just these threads.
        child = fork()
    if child == 0:
        leave(0)
    waitpid(child, 0)
    return count() > 1


def children() -> list[int]:
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError, IndexError):  # That process has just ended.
            _, parent = status.read_bytes().rpartition(b")")[2].split()[:2]
            if int(parent) == os.getpid():
                found.append(int(status.parent.name))
    return found


def wait_for(child: int) -> int:
    """Return a child's exit code, as a shell gives it. Orphans that end meanwhile are reaped, as init would."""
    ended, status = waitpid(-1, 0)
    while ended != child:
        ended, status = waitpid(-1, 0)
    return SIGNAL_EXIT_BASE + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


def end_orphans() -> None:
    """Kill all that a child left running. Each is this process's child by now, or will be once its parent is dead."""
    with contextlib.suppress(ChildProcessError):  # None is left.
        while True:
            if waitpid(-1, os.WNOHANG)[0] == 0:
                for orphan in children():
                    os.kill(orphan, signal.SIGKILL)
                waitpid(-1, 0)


def read_request() -> None:
    """Read the request anew, into the dictionary that other modules have imported."""
    sickbay_armed.REQUEST.clear()
    sickbay_armed.REQUEST.update(sickbay_armed.read("request.json"))


def hand_back(to_parent: Note | None, **reasons: object) -> NoReturn:
    """End this process, and leave the request in hand to its parent."""
    if to_parent is not None:
        to_parent.write(handedBack=True, **reasons)
    leave(0)


class Standby:
    """A process that stands by. It has a request in hand when it begins."""

    def __init__(self, to_parent: Note | None) -> None:
        self.to_parent = to_parent
        self.directory = Path.cwd()
        # What children have noted, each field as it was last given.
        self.heard: dict[str, Any] = {}

    def serve(self, suits_request: Callable[[], bool]) -> Note:
        """Return in a new child for each request, with the note to its parent. This process never returns.

        At a request that it does not suit, this process ends, and its parent serves that.
        """
        if self.to_parent is not None:
            self.to_parent.write(standing=True)
        prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        sys.stdout.flush()
        sys.stderr.flush()
        # The collector would otherwise touch, and so copy, all of this memory in each child.
        gc.freeze()

        try:
            note = self.fork_children(suits_request)
        except BaseException:  # Nothing may unwind through the runner here, not even an interrupt.
            leave(1)
        # The folders may have been made anew, and their files put back, since this process last looked.
        os.chdir(self.directory)
        importlib.invalidate_caches()
        return note

    def fork_children(self, suits_request: Callable[[], bool]) -> Note:
        printed_so_far = {path: path.stat().st_size for path in OUTPUTS.values()}
        while suits_request():
            for path, size in printed_so_far.items():
                os.truncate(path, size)
            note = Note()
            child = fork()
            if child == 0:
                return note
            code = wait_for(child)
            end_orphans()

            noted = note.read()
            self.heard.update(noted)
            if noted.get("standing"):  # Nobody knows what has become of the request.
                leave(code)
            if not noted.get("handedBack"):
                self.answer(code)
            read_request()
        return hand_back(self.to_parent)

    def answer(self, code: int) -> None:
        """Give sickbay an exit code, and wait for its next request."""
        with (FOLDER / "requests").open("rb", buffering=0) as requests:
            (FOLDER / "answers").write_bytes(b"%d\n" % code)
            if not requests.read(1):
                leave(0)
