"""Seeds Python's random numbers, and those of the libraries that have a generator of their own."""

from __future__ import annotations

import contextlib
import hashlib
import random
import sys
from typing import TYPE_CHECKING, Any

import sickbay_startup
from sickbay_sites import present_site

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import ModuleType

    from sickbay_sites import Site

# For each module, the attribute that holds its generator, or "" if the module itself has a function "seed".
HOLDERS = {
    "random": "",
    "numpy.random": "",
    "faker.generator": "random",
    "factory.random": "randgen",
    "model_bakery.random_gen": "baker_random",
}
# A seed in this range is taken to come from the clock, in seconds or in a finer unit.
CLOCK_READINGS = range(1_600_000_000, 1 << 63)

# Bound now, since it is about to be replaced.
seed_instance = random.Random.seed

# What the present seeds are made from, or None if the trial has no seed.
phrase: str | None = None
# How many generators the project has made since then with no seed.
unseeded_count = 0
# Whether a test's own code is running, as opposed to an import or a set-up that tests share.
is_in_test = False


@contextlib.contextmanager
def in_test(value: bool) -> Iterator[None]:
    global is_in_test
    outer, is_in_test = is_in_test, value
    try:
        yield
    finally:
        is_in_test = outer


def number_for(generator: str) -> int:
    """Return a generator's present seed. Each has its own, so that no two give the same numbers."""
    digest = hashlib.sha256(f"{phrase} {generator}".encode(errors="replace")).digest()
    return int.from_bytes(digest[:4], "big")


def is_constant(seed: object) -> bool:
    is_time = isinstance(seed, float) or (type(seed) is int and seed in CLOCK_READINGS)
    return seed is not None and not is_time


class Generator:
    """A source of random numbers that the whole process shares.

    If the project seeds it for all its tests, no real run leaves it to chance. Then neither may a trial.
    """

    def __init__(self, name: str, source: Any) -> None:
        self.name = name
        self.set_seed = source.seed
        self.get_state = getattr(source, "getstate", None) or source.get_state
        self.set_state = getattr(source, "setstate", None) or source.set_state
        self.is_fixed = False
        self.state_of_first_round: object = None
        self.on_seeding: Callable[[Site | None], None] = lambda _: None
        source.seed = self.seed

    def seed(self, *arguments: Any, **options: Any) -> None:
        """Stand in for the generator's own function."""
        self.set_seed(*arguments, **options)
        site = present_site()
        self.on_seeding(site)
        if site is None:  # So it is a plugin's doing, and pytest-randomly's overrides the project's.
            self.is_fixed = False
        elif not is_in_test:
            self.is_fixed = is_constant(next(iter([*arguments, *options.values()]), None))

    def follow_trial(self) -> None:
        if phrase is not None and not self.is_fixed:
            self.set_seed(number_for(self.name))


generators: dict[str, Generator] = {}


def adopt(module: ModuleType) -> None:
    name = getattr(module, "__name__", "")  # A test may have put a mock in the module's place.
    if name not in HOLDERS:
        return
    source = getattr(module, HOLDERS[name], None) if HOLDERS[name] else module
    if source is not None:
        generators[name] = Generator(name, source)
        generators[name].follow_trial()


def adopt_generators() -> None:
    """Take charge of the generators that are loaded, and of the others as they are."""
    for name in HOLDERS:
        if name in sys.modules:
            adopt(sys.modules[name])
        else:
            sickbay_startup.AWAITED[name] = (__name__, adopt.__name__)


def seed(new_phrase: str) -> None:
    """Seed every generator, and any that is loaded or made from now on."""
    global phrase, unseeded_count
    if phrase is None:
        random.Random.seed = seed_new_instance  # type: ignore[method-assign]
    phrase = new_phrase
    unseeded_count = 0
    for generator in generators.values():
        generator.follow_trial()


def rewind(round_number: int) -> None:
    """Have each round of a test draw what its first did, from the generators that the project has fixed."""
    for generator in generators.values():
        if generator.is_fixed and round_number == 0:
            generator.state_of_first_round = generator.get_state()
        elif generator.is_fixed and generator.state_of_first_round is not None:
            generator.set_state(generator.state_of_first_round)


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
