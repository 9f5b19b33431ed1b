"""Keeps compiled source from one trial to the next, in a folder of sickbay's.

A trial may write no bytecode to the project, and a copy of the project may have none, so each would compile it all.
Code is found by a hash of its source. It is written only as the process ends, when no test can be taken for its author.
"""

from __future__ import annotations

import _imp
import atexit
import marshal
import os
import sys
from _io import FileIO
from importlib.machinery import SourceFileLoader

MYPY = False
if MYPY:
    from pathlib import Path
    from types import CodeType
    from typing import Any, Callable

# Any two numbers do. Each gives a hash of 64 bits.
HASH_KEYS = (1, 2)


class Store:
    """A folder of compiled code. It uses neither open nor os while tests run, since they may have replaced those."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.prefix = os.path.join(folder, f"{sys.implementation.cache_tag}-{sys.flags.optimize}-")
        self.unwritten: dict[str, bytes] = {}

    def code_of(self, source: bytes, file: str, dialect: str, make: Callable[[], CodeType]) -> CodeType:
        """Return the code of some source, which make compiles if need be. The dialect says how it does that."""
        path = self.prefix + dialect + "".join(_imp.source_hash(key, source).hex() for key in HASH_KEYS)
        try:
            with FileIO(path) as kept:
                code: CodeType = marshal.loads(kept.readall())
        except (OSError, EOFError, ValueError):
            code = make()
            self.unwritten[path] = marshal.dumps(code)
        _imp._fix_co_filename(code, file)  # type: ignore[attr-defined]
        return code

    def write(self) -> None:
        """Write what has been compiled. Each file appears whole, since other trials may be reading."""
        try:
            while self.unwritten:
                path, data = self.unwritten.popitem()
                os.makedirs(self.folder, exist_ok=True)
                partial = f"{path}.{os.getpid()}"
                with FileIO(partial, "w") as file:
                    file.write(data)
                os.replace(partial, path)
        except Exception:  # The disk may be full, or a test may have left os mocked. The next trial compiles again.
            return


store: Store | None = None


def write_compiled() -> None:
    if store is not None:
        store.write()


def keep_in(folder: str) -> None:
    """Keep the code of each module for which Python has no bytecode."""
    global store
    if store is not None:
        return
    store = modules = Store(folder)
    atexit.register(write_compiled)
    compile_source = SourceFileLoader.source_to_code

    def source_to_code(loader: SourceFileLoader, *arguments: object, **options: object) -> CodeType:
        def make() -> CodeType:
            return compile_source(loader, *arguments, **options)  # type: ignore[arg-type]

        source, file = (*arguments, None, None)[:2]
        is_plain = type(loader) is SourceFileLoader and not options
        if is_plain and isinstance(source, bytes) and isinstance(file, str):
            return modules.code_of(source, file, "", make)
        return make()

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign, assignment]


def keep_rewritten_tests(version: str) -> None:
    """Keep the code of each module whose assertions a version of pytest rewrites."""
    rewriter: Any = sys.modules.get("_pytest.assertion.rewrite")
    rewrite = getattr(rewriter, "_rewrite_test", None)
    tests = store
    if tests is None or rewrite is None:
        return

    def rewrite_once(file: Path, config: Any) -> tuple[object, CodeType]:  # noqa: ANN401
        # The first of the results only serves to write bytecode beside the source.
        if not sys.dont_write_bytecode:
            return rewrite(file, config)  # type: ignore[no-any-return]
        __tracebackhide__ = True
        dialect = f"pytest-{version}-{config.getini('enable_assertion_pass_hook')}-"
        with FileIO(str(file)) as source:
            return None, tests.code_of(source.readall(), str(file), dialect, lambda: rewrite(file, config)[1])

    rewriter._rewrite_test = rewrite_once
