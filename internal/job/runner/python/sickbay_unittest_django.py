"""What Django's runner adds to unittest: a shuffle, and workers."""

from __future__ import annotations

import sys
from typing import Any

from sickbay_armed import REQUEST

# The DiscoverRunner that has built the suite which is about to run, if it is Django's.
adopted: list[Any] = []


def adopt(runner: Any) -> None:
    """Set a runner's options for a run of sickbay's own, before it builds its suite and makes its databases."""
    adopted[:] = [runner]
    if not REQUEST["aside"]:
        return
    settings = sys.modules["django.conf"].settings
    if getattr(settings, "TEST_OUTPUT_FILE_NAME", None):  # xmlrunner would empty that file.
        settings.TEST_OUTPUT_FILE_NAME = None
    runner.pdb = False

    trial = REQUEST.get("trial")
    if trial is None:
        runner.parallel = 1
        return
    runner.failfast = False
    if not trial["asTyped"]:
        runner.shuffle = int(trial["seed"]) if trial["seed"] else False
        runner.parallel = trial["workers"] or runner.parallel


def take_seed() -> str:
    """Return the seed by which Django has shuffled the suite that is about to run, or ""."""
    seed = getattr(adopted.pop(), "shuffle_seed", None) if adopted else None
    return "" if seed is None else str(seed)


def is_parallel(suite: object) -> bool:
    return isinstance(suite, getattr(sys.modules.get("django.test.runner"), "ParallelTestSuite", ()))


def worker_name() -> str:
    return f"worker{sys.modules['django.test.runner']._worker_id}"


def versions() -> dict[str, str]:
    return {"runner.django": sys.modules["django"].__version__} if "django.test.runner" in sys.modules else {}
