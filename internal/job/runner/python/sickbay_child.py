"""The sitecustomize of a Python that a test starts in a copy of the project. It keeps the checkout's code out.

sickbay puts it in a folder of its own, so that none of the hooks is on that Python's path.
"""

import os
import sys

sys.path.append(os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "python"))
import sickbay_startup

sys.path.pop()
sickbay_startup.prepare_for_experiments()
sickbay_startup.run_next_sitecustomize(__file__)
