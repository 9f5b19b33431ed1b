"""Keeps the commands of tox, nox and Hatch armed, although those tools drop and replace variables.

Only the environment of a process that is about to start is changed. The tool's settings are not, so it finds no
reason to make a virtual environment anew.
"""

from __future__ import annotations

import fnmatch
import functools
import glob
import os
import shutil
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sickbay_armed

if TYPE_CHECKING:
    from types import ModuleType

LAUNCHER = str(Path(__file__).with_name("sickbay_launch.py"))
# How many arguments of subprocess.Popen come before env.
ENV_POSITION = 10


def arm_tox_commands(module: ModuleType) -> None:
    """Have tox arm the commands of its environments, and disarm the steps that build and install packages."""
    initialize = module.ExecuteRequest.__init__

    @functools.wraps(initialize)
    def initialize_armed(request: Any, *args: object, **options: object) -> None:
        initialize(request, *args, **options)
        if not sickbay_armed.is_inside_test():
            adjust_tox_request(request)

    module.ExecuteRequest.__init__ = initialize_armed


def adjust_tox_request(request: Any) -> None:
    request.env = dict(request.env)  # tox keeps the original for its other commands.
    starts_tox = request.run_id == "provision"
    if not starts_tox and not request.run_id.startswith("commands"):
        sickbay_armed.assign(request.env, sickbay_armed.disarmed_values(request.env))
        return

    request.env.update(sickbay_armed.rearmed_values(request.env))
    if request.allow is not None:
        request.allow = [*request.allow, *allowed_shims(request)]
    if starts_tox and request.cmd[1:3] == ["-I", "-m"]:
        request.cmd.insert(2, LAUNCHER)


def allowed_shims(request: Any) -> list[str]:
    """Return a pattern for the shim of a command's program, if allowlist_externals names that program by its path."""
    own_path = sickbay_armed.disarmed_values(request.env).get("PATH")
    if not own_path:
        return []
    program = shutil.which(request.cmd[0], path=own_path)
    shim = shutil.which(request.cmd[0], path=request.env["PATH"])
    if program and shim and shim != program and any(fnmatch.fnmatch(program, allowed) for allowed in request.allow):
        return [glob.escape(shim)]
    return []


def arm_all_children(_: ModuleType) -> None:
    """Arm every process that this one starts. nox and Hatch do not tell a test command from any other."""
    initialize = subprocess.Popen.__init__

    @functools.wraps(initialize)
    def initialize_armed(process: Any, *args: Any, **options: Any) -> None:
        if len(args) <= ENV_POSITION and not sickbay_armed.is_inside_test():
            environment = os.environ if options.get("env") is None else options["env"]
            options["env"] = {**environment, **sickbay_armed.rearmed_values(environment)}
        initialize(process, *args, **options)

    subprocess.Popen.__init__ = initialize_armed  # type: ignore[method-assign, assignment]
