"""Names tests as sickbay does, and finds what the request asks for each."""

from __future__ import annotations

import functools
import hashlib
import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sickbay_armed import REQUEST

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

SCOPE_SEPARATORS = ("::", ".", "#", " ", " > ", " \u203a ")


@functools.lru_cache(maxsize=None)
def scope_of(file: Path | str) -> str:
    real = os.path.realpath(file)
    try:
        return Path(os.path.relpath(real, REQUEST["root"])).as_posix()
    except ValueError:  # On Windows it may be on another drive.
        return Path(real).as_posix()


def tags_of(words: Iterable[str]) -> list[str]:
    """Return the tags of some markers. A marker's name cannot hold a hyphen, so flake_77 is @flake-77 too."""
    return sorted({"@" + name for word in words for name in (word, word.replace("_", "-"))})


@dataclass
class Identity:
    """A test as sickbay names it."""

    scope: str
    path: list[str]
    params: str
    ordinal: int
    line: int
    tags: list[str]

    def names(self) -> Iterator[tuple[str, str]]:
        """Yield each key and value by which a rule may pick this test."""
        yield from (("tag", tag) for tag in ("*", *self.tags))
        full = "::".join(self.path)
        for params in {"", self.params}:
            ordinal = str(self.ordinal if params == self.params else 0)
            digest = hashlib.sha256("\0".join([self.scope, params, ordinal, *self.path]).encode(errors="replace"))
            yield "test", "t1-" + digest.hexdigest()[:20]
            for name in (self.path[-1], full, *(self.scope + between + full for between in SCOPE_SEPARATORS)):
                yield "test", name + params


class Rules:
    """The request's rules, indexed by name."""

    def __init__(self) -> None:
        self.index: dict[tuple[str, str], list[int]] = defaultdict(list)
        for position, rule in enumerate(REQUEST["rules"]):
            kind = "tag" if "tag" in rule else "test"
            if "project" not in rule:
                self.index[kind, rule[kind]].append(position)

    def position(self, test: Identity) -> int:
        """Return the position of the first rule that picks a test, or the number of rules if none does."""
        rules = REQUEST["rules"]
        named = (position for name in test.names() for position in self.index.get(name, ())) if self.index else ()
        return min((at for at in named if rules[at].get("scope", test.scope) == test.scope), default=len(rules))

    def action(self, test: Identity) -> str:
        """Return the action of the first rule that picks a test."""
        position = self.position(test)
        return str(REQUEST["rules"][position]["action"] if position < len(REQUEST["rules"]) else REQUEST["others"])


class Share:
    """The files that the request's split gives this shard, out of those that a runner has found."""

    def __init__(self, scopes: Iterable[str]) -> None:
        split = REQUEST["split"]
        self.unknown = sorted(set(scopes) - set(split["known"]))
        self.dealt = self.unknown[split["turn"] :: split["count"]]
        self.mine = {scope for scope, is_mine in split["known"].items() if is_mine}.union(self.dealt)


def shuffled_place(seed: str, names: Iterable[str]) -> list[bytes]:
    """Return a test's key for sorting by a seed, given the names of its file, its classes and itself."""
    return [hashlib.sha256(f"{seed} {name}".encode(errors="replace")).digest() for name in names]
