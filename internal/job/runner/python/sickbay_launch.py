"""Runs a script, or a module after -m, in a Python that ignores PYTHONPATH, as if it had run sickbay's sitecustomize.

pipx installs tools such as tox with the option -E, and tox may start the copy of itself that it provisions with -I.
"""

import runpy
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent))
import sickbay_startup

sickbay_startup.watch_imports()
if sys.argv[1] == "-m":
    del sys.argv[:2]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
else:
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
