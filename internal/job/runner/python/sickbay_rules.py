"""Names tests as sickbay does, and finds what the request asks for each."""

from __future__ import annotations

import functools
import hashlib
import os
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from sickbay_armed import REQUEST

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

SCOPE_SEPARATORS = ("::", ".", "#", " ", " > ", " \u203a ")
GENERATED_MARK = "\u2026"
SEED_SUFFIX = f" (with seed={GENERATED_MARK})"


def lasting(title: str) -> str:
    """Return a title with a mark for each generated value, such as an address. Tests are told apart by it."""
    for form in REQUEST["generated"]:
        if form["clue"] in title:
            title = re.sub(form["pattern"], rf"\1{GENERATED_MARK}\2", title)
    return title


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
        yield from self.names_as_written()
        lasting_form = replace(self, path=[lasting(title) for title in self.path], params=lasting(self.params))
        if lasting_form != self:
            yield from lasting_form.names_as_written()
            # An earlier release numbered only tests with the very same titles.
            yield from replace(self, ordinal=0).names_as_written()
            title = lasting_form.path[-1]
            if title.endswith(SEED_SUFFIX):
                unseeded = replace(lasting_form, path=[*lasting_form.path[:-1], title[: -len(SEED_SUFFIX)]])
                yield from (name for name in unseeded.names_as_written() if not name[1].startswith("t1-"))

    def names_as_written(self) -> Iterator[tuple[str, str]]:
        """Yield each key and value by which a rule may name a test with just these titles."""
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
    return [hashlib.sha256(f"{seed} {lasting(name)}".encode(errors="replace")).digest() for name in names]
