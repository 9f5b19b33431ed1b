"""Python runs this as it starts, since sickbay has put this folder on PYTHONPATH."""

import sickbay_startup

sickbay_startup.watch_imports()
sickbay_startup.run_next_sitecustomize(__file__)
