"""How sickbay has armed the command, and how a runner takes that out of its tests' environment."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

ARMED: dict[str, Any] = json.loads((Path(__file__).parent.parent / "armed.json").read_text(encoding="utf-8"))


def is_inside_test() -> bool:
    """Report whether it is a test that has started this process, under a runner that has no hook."""
    return any(os.environ.get(name, "") != value for name, value in ARMED["markers"].items())


def label() -> str:
    """Return the name of the environment, such as one of tox's, in which this runner has started."""
    for before in ARMED["labels"]:
        value = os.environ.get(before["name"], "")
        if value and value != before["value"]:
            return value
    return ""


def undone(change: dict[str, str], value: str) -> str:
    """Return a variable's value with a change taken out, if it is still there."""
    separator = change["separator"]
    if not separator:
        return change["was"] if value == change["added"] else value
    item = separator + change["added"] + separator
    padded = separator + value + separator
    while item in padded:
        padded = padded.replace(item, separator)
    return padded[len(separator) : -len(separator)]


def disarmed_values() -> dict[str, str]:
    """Return each variable that has one of sickbay's changes, without it. An empty one is to be removed."""
    values: dict[str, str] = {}
    for change in reversed(ARMED["changes"]):
        name = change["name"]
        values[name] = undone(change, values.get(name, os.environ.get(name, "")))
    return {name: value for name, value in values.items() if value != os.environ.get(name, "")}
