"""Loads sickbay's plugin where it can work, and else steps aside and says so.

Any Python that runs pytest imports this file, so it works on Python 2.7.
PYTEST_DONT_REWRITE
"""

import os
import sys

import pytest
import sickbay_armed

# The major versions of pytest whose start-up sickbay_pytest_standby knows.
FORKABLE_VERSIONS = (7, 8, 9)


def obstacle():
    # type: () -> str
    """Import the plugin, or say why it cannot be."""
    if sys.version_info < (3, 8) or not hasattr(pytest, "version_tuple"):
        return "it needs pytest 7 and Python 3.8, or later ones"
    try:
        __import__("sickbay_pytest")
    except Exception as error:
        return repr(error)
    return ""


def is_to_stand_by():
    # type: () -> bool
    """Report whether sickbay has asked for a process that stands by, and this one can be it."""
    try:
        os.remove(os.path.join(sickbay_armed.FOLDER, "standby"))  # No later pytest, such as a worker, is to find it.
        __import__("sickbay_forks")
    except (OSError, ImportError, AttributeError):
        return False
    has_fixed_hashes = os.environ.get("PYTHONHASHSEED", "").isdigit() and not sys.flags.ignore_environment
    return has_fixed_hashes and pytest.version_tuple[0] in FORKABLE_VERSIONS


def plugins():
    # type: () -> list[str]
    if not sickbay_armed.is_to_report("pytest"):
        return []
    if "sickbay_bytecode" in sys.modules:
        sys.modules["sickbay_bytecode"].keep_rewritten_tests(pytest.__version__)
    reason = obstacle()
    if not reason:
        names = ["sickbay_pytest"]
        names += ["sickbay_pytest_standby"] if is_to_stand_by() else sys.modules["sickbay_pytest"].plugins_of_request()
        return names
    message = "sickbay's hook does not work on pytest %s: %s" % (pytest.__version__, reason)
    sickbay_armed.report_unrecorded("pytest", message)
    # Without the plugin, a listing or a retry would run the whole suite and overwrite the user's reports.
    if sickbay_armed.REQUEST["aside"]:
        raise pytest.UsageError(message)
    return []


pytest_plugins = plugins()
