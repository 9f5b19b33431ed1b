"""How sickbay has armed the command, and how to take that out of an environment or put it back.

A runner that is too old to be hooked imports this file too, so it works on Python 2.7.
"""

import json
import os
import sys

MYPY = False
if MYPY:
    from typing import Any, Dict, Mapping

FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def read(name):
    # type: (str) -> Dict[str, Any]
    with open(os.path.join(FOLDER, name), "rb") as file:
        return dict(json.loads(file.read().decode("utf-8")))


ARMED = read("armed.json")
REQUEST = read("request.json")
# A listing or a trial leaves nothing in the project, not even bytecode.
TRACELESS = bool(REQUEST["list"]) or "trial" in REQUEST


def is_inside_test():
    # type: () -> bool
    """Report whether a test has started this process, or is running in it. A marker that tox has dropped is no sign."""
    is_marked = any(os.environ.get(name, "") not in ("", value) for name, value in ARMED["markers"].items())
    return is_marked or (hasattr(os, "getppid") and os.path.exists(sign_of_tests(os.getppid())))


def sign_of_tests(process):
    # type: (int) -> str
    """Return the file that is there while a process runs tests. It tells a child whose environment has no marker."""
    return os.path.join(FOLDER, "testing-%d" % process)


def is_inside_go_test():
    # type: () -> bool
    """Report whether a test of Go's has started this process. It sets no marker, but puts go before the shims."""
    folders = os.environ.get("PATH", "").split(os.pathsep)
    shims = os.path.join(FOLDER, "bin")
    earlier = folders[: folders.index(shims)] if shims in folders else []
    if not any(os.path.isfile(os.path.join(folder, "go")) for folder in earlier):
        return False
    command = ARMED["askWithinTest"]
    return os.spawnv(os.P_WAIT, command[0], command) == 0


def is_to_report(runner):
    # type: (str) -> bool
    """Report whether a runner is to be hooked. One that a test starts is that test's own business."""
    return runner in ARMED["runners"] and not is_inside_test() and not is_inside_go_test()


def label():
    # type: () -> str
    """Return the name of the environment, such as one of tox's, in which this runner has started."""
    for before in ARMED["labels"]:
        value = os.environ.get(before["name"], "")
        if value and value != before["value"]:
            return value
    return ""


def new_events_path(runner):
    # type: (str) -> str
    """Make the file for the events of one start of a runner."""
    import tempfile  # It is slow to load, and only a runner needs it.

    descriptor, path = tempfile.mkstemp(prefix=runner + "-", suffix=".events", dir=FOLDER)
    os.close(descriptor)
    return path


def report_unrecorded(runner, message):
    # type: (str, str) -> None
    """Say why a start of a runner goes without its hook."""
    events = [{"event": "start", "label": label()}, {"event": "unrecorded", "message": message}, {"event": "end"}]
    with open(new_events_path(runner), "w") as file:
        file.writelines(json.dumps(event) + "\n" for event in events)


def undone(change, value):
    # type: (Dict[str, str], str) -> str
    """Return a variable's value with a change taken out, if it is still there."""
    separator = change["separator"]
    if not separator:
        return change["was"] if value == change["added"] else value
    item = separator + change["added"] + separator
    padded = separator + value + separator
    while item in padded:
        padded = padded.replace(item, separator)
    return padded[len(separator) : -len(separator)]


def redone(change, value):
    # type: (Dict[str, str], str) -> str
    """Return a variable's value with a change made again, if it has gone. A value that a script has set stays."""
    if not value:
        return change["added"]
    if not change["separator"] or change["added"] in value:
        return value
    return change["separator"].join([change["added"], value] if change["first"] else [value, change["added"]])


def disarmed_values(environment):
    # type: (Mapping[str, str]) -> Dict[str, str]
    """Return each variable that has one of sickbay's changes, without it. An empty one is to be removed."""
    values = {}  # type: Dict[str, str]
    for change in reversed(ARMED["changes"]):
        name = change["name"]
        values[name] = undone(change, values.get(name, environment.get(name, "")))
    return {name: value for name, value in values.items() if value != environment.get(name, "")}


def values_for_tests(environment):
    # type: (Mapping[str, str]) -> Dict[str, str]
    """Return the disarmed values. Where the checkout's code is within reach, they keep it from child processes too."""
    values = disarmed_values(environment)
    origin = sys.modules.get("sickbay_origin")
    if origin is not None and origin.is_needed_by_children():
        folder = sys.modules["sickbay_startup"].FOR_CHILDREN
        change = {"added": folder, "separator": os.pathsep, "first": True}  # type: Dict[str, Any]
        values["PYTHONPATH"] = redone(change, values.get("PYTHONPATH", environment.get("PYTHONPATH", "")))
    return values


def rearmed_values(environment):
    # type: (Mapping[str, str]) -> Dict[str, str]
    """Return each variable that has lost one of sickbay's changes, with it.

    PATH is left as it is. Shims at its front would start other programs than those of the virtual environment.
    """
    values = {}  # type: Dict[str, str]
    for change in ARMED["changes"]:
        name = change["name"]
        if name != "PATH":
            values[name] = redone(change, values.get(name, environment.get(name, "")))
    return {name: value for name, value in values.items() if value != environment.get(name, "")}


def assign(environment, values):
    # type: (Any, Mapping[str, str]) -> None
    """Set some variables of an environment, and remove those whose new value is empty."""
    for name, value in values.items():
        if value:
            environment[name] = value
        else:
            environment.pop(name, None)
