"""Seeds Python's random numbers, and those of the libraries that have a generator of their own."""

from __future__ import annotations

import hashlib
import random
import sys
from typing import TYPE_CHECKING, Any

import sickbay_startup

if TYPE_CHECKING:
    from types import ModuleType

# For each library's module, the attribute that holds its generator, or "" if the module itself has a function "seed".
GENERATORS = {
    "numpy.random": "",
    "faker.generator": "random",
    "factory.random": "randgen",
    "model_bakery.random_gen": "baker_random",
}

# Bound now, since a test may replace them.
seed_builtin = random.seed
seed_instance = random.Random.seed

# What the present seeds are made from, or None before any seeding.
phrase: str | None = None
# How many generators the project has made since then with no seed.
unseeded_count = 0


def number_for(generator: str) -> int:
    """Return a generator's present seed. Each has its own, so that no two give the same numbers."""
    digest = hashlib.sha256(f"{phrase} {generator}".encode(errors="replace")).digest()
    return int.from_bytes(digest[:4], "big")


def seed(new_phrase: str) -> None:
    """Seed every generator, and any that is loaded or made from now on."""
    global phrase, unseeded_count
    if phrase is None:
        await_generators()
    phrase = new_phrase
    unseeded_count = 0
    seed_builtin(number_for("random"))
    for name in GENERATORS.keys() & sys.modules.keys():
        seed_library(sys.modules[name])


def seed_library(module: ModuleType) -> None:
    name = getattr(module, "__name__", "")  # A test may have put a mock in the module's place.
    if name not in GENERATORS:
        return
    generator = getattr(module, GENERATORS[name], None) if GENERATORS[name] else module
    if generator is not None:
        generator.seed(number_for(name))


def await_generators() -> None:
    for name in GENERATORS.keys() - sys.modules.keys():
        sickbay_startup.AWAITED[name] = (__name__, seed_library.__name__)
    random.Random.seed = seed_new_instance  # type: ignore[method-assign]


def seed_new_instance(self: random.Random, a: Any = None, version: int = 2) -> None:
    """Stand in for Random.seed, so that "random.Random()" follows the trial's seed too.

    The generators of tempfile and of pytest's plugins are left to chance, since some are made only in a first round.
    """
    global unseeded_count
    caller = sys._getframe(1)
    if caller.f_globals is vars(random) and caller.f_back:
        caller = caller.f_back
    if a is None and not str(caller.f_globals.get("__name__")).startswith(("tempfile", "pytest_", "_pytest")):
        unseeded_count += 1
        a = number_for(f"instance {unseeded_count}")
    seed_instance(self, a, version)
