"""Loads sickbay's plugin where it can work, and else steps aside and says so.

Any Python that runs pytest imports this file, so it keeps to syntax that Python 2.7 can parse.
PYTEST_DONT_REWRITE
"""

# ruff: noqa: PTH100, PTH118, PTH120, PTH123, UP031
import json
import os
import sys
import tempfile

import pytest

FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

with open(os.path.join(FOLDER, "armed.json"), "rb") as armed:
    markers = json.loads(armed.read().decode("utf-8"))["markers"]
# A pytest that a test starts is that test's own business, even if the outer runner is not hooked.
is_inside_test = any(os.environ.get(name, "") != value for name, value in markers.items())

obstacle = ""
if is_inside_test:
    pass
elif sys.version_info < (3, 8) or not hasattr(pytest, "version_tuple"):
    obstacle = "it needs pytest 7 and Python 3.8, or later ones"
else:
    try:
        __import__("sickbay_pytest")
    except Exception as error:
        obstacle = repr(error)

if obstacle:
    message = "sickbay's hook does not work on pytest %s: %s" % (pytest.__version__, obstacle)
    with os.fdopen(tempfile.mkstemp(prefix="pytest-", suffix=".events", dir=FOLDER)[0], "w") as events:
        events.write(json.dumps({"event": "unrecorded", "message": message}) + "\n")
        events.write(json.dumps({"event": "end"}) + "\n")
    with open(os.path.join(FOLDER, "request.json"), "rb") as request:
        is_aside = json.loads(request.read().decode("utf-8"))["aside"]
    # Without the plugin, a listing or a retry would run the whole suite and overwrite the user's reports.
    if is_aside:
        raise pytest.UsageError(message)
elif not is_inside_test:
    pytest_plugins = ["sickbay_pytest"]
