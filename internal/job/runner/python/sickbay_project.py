"""Reads the project's source for what a test could change.

Watching a run is not enough: a test that failed, or was left out, never got as far as its changes.
"""

from __future__ import annotations

import ast
import functools
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterator

# Stands for a name that the source computes, and that may therefore be any.
ANY = "*"
READABLE = re.compile(r".*\.(py|sh|toml|cfg)|.*requirements.*\.txt|Makefile|\.gitignore")
LISTS_DEPENDENCIES = re.compile(r"pyproject\.toml|setup\.(py|cfg)|.*requirements.*\.txt")
MAY_CHANGE_SOMETHING = re.compile(r"environ|(put|set|del|dot)env|option|add_marker")
ALTERS_IMPORTS = re.compile(
    r"^[ \t]+.*(invalidate_caches|addsitedir|sys\.path(\.\w+\(|.*= )|sys\.modules\[.*\] =)", re.M
)
BEFORE_TESTS = re.compile(r"pytest_(addoption|cmdline_\w+|configure|sessionstart|collection\w*|generate_tests)")
MUTATORS = {"append", "extend", "insert", "remove", "clear", "pop", "popitem", "add", "update", "setdefault"}


def text_of(node: ast.AST | None) -> str:
    """Return the value of a string literal, or ANY for another expression."""
    node = node.value if type(node).__name__ == "Index" else node  # type: ignore[union-attr]  # Python 3.8
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ANY


def last_name(node: ast.AST) -> str:
    """Return "environ" for both environ and os.environ."""
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def keys_set_by(call: ast.Call) -> list[str]:
    """Return the keys that a method of a dictionary, such as update or pop, is given."""
    keys = [keyword.arg or ANY for keyword in call.keywords]
    for first in call.args[:1]:
        keys += [text_of(key) for key in first.keys] if isinstance(first, ast.Dict) else [text_of(first)]
    return keys or [ANY]


def variables_set_through(parent: ast.AST, grandparent: ast.AST | None) -> list[str]:
    """Return the variables that one use of os.environ may set, given the nodes around it."""
    if isinstance(parent, ast.Subscript):
        return [] if isinstance(parent.ctx, ast.Load) else [text_of(parent.slice)]
    if isinstance(parent, ast.Attribute):
        if parent.attr in ("get", "copy", "items", "keys", "values"):
            return []
        return keys_set_by(grandparent) if isinstance(grandparent, ast.Call) else [ANY]
    if isinstance(parent, ast.Call):
        # The built-ins only read, and mock's patch.dict puts everything back unless it is started by hand.
        only_borrows = last_name(parent.func) in ("dict", "list", "sorted") and not isinstance(
            grandparent, ast.Attribute
        )
        return [] if only_borrows else [ANY]
    if isinstance(parent, ast.keyword):
        return [] if parent.arg in (None, "env") else [ANY]
    return [] if isinstance(parent, (ast.Compare, ast.Dict, ast.BinOp, ast.For, ast.comprehension)) else [ANY]


def variables_set_by(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> list[str]:
    if last_name(node) in ("environ", "environb"):
        return variables_set_through(parents[node], parents.get(parents[node]))
    if isinstance(node, ast.alias) and node.name == "environ" and node.asname:
        return [ANY]
    if isinstance(node, ast.Call) and last_name(node.func) == "load_dotenv":
        return [ANY]
    if isinstance(node, ast.Call) and last_name(node.func) in ("putenv", "unsetenv", "setenv", "delenv"):
        name = text_of(node.args[0]) if node.args else ANY
        is_undone = last_name(getattr(node.func, "value", node)) == "monkeypatch"
        return [] if is_undone and name == ANY else [name]
    return []


def options_set_by(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> list[str]:
    parent = parents.get(node)
    if isinstance(node, ast.Call) and last_name(node.func) in ("getoption", "getvalue"):
        return keys_set_by(node)[-1:] if parent and last_name(parent) in MUTATORS else []
    if not isinstance(node, ast.Attribute) or node.attr != "option" or not last_name(node.value).endswith("config"):
        return []
    if isinstance(parent, ast.Attribute) and parent.attr != "__dict__":
        only_reads = isinstance(parent.ctx, ast.Load) and last_name(parents[parent]) not in MUTATORS
        return [] if only_reads else [parent.attr]
    if isinstance(parent, ast.Call) and last_name(parent.func) in ("getattr", "hasattr"):
        return []
    if isinstance(parent, ast.Call) and last_name(parent.func) == "setattr" and len(parent.args) > 1:
        return [text_of(parent.args[1])]
    return [ANY]


def marks_set_by(node: ast.AST) -> list[str]:
    if not isinstance(node, ast.Call) or last_name(node.func) != "add_marker" or not node.args:
        return []
    mark = node.args[0].func if isinstance(node.args[0], ast.Call) else node.args[0]
    return [mark.attr if isinstance(mark, ast.Attribute) else text_of(mark)]


def changes_in(tree: ast.Module, is_imported: bool) -> Iterator[tuple[str, str]]:
    """Yield the kind and the name of everything that a module could change."""
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    for statement in tree.body:
        is_early_hook = isinstance(statement, ast.FunctionDef) and BEFORE_TESTS.fullmatch(statement.name)
        has_run = is_early_hook or (is_imported and isinstance(statement, ast.Expr))
        for node in ast.walk(statement):
            # A variable that is named counts even so, since PATH may have gained a folder that tests fill.
            yield from (("variable", name) for name in variables_set_by(node, parents) if name != ANY or not has_run)
            if not has_run:
                yield from (("option", name) for name in options_set_by(node, parents))
                yield from (("mark", name) for name in marks_set_by(node))


class Project:
    """The source under a folder. It is read only once a skip raises a question."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.imported = {
            str(module.__dict__.get("__file__")) for module in list(sys.modules.values()) if is_plain(module)
        }

    def holds(self, path: str) -> bool:
        """Report whether a path is the project's own, and not of a virtual environment that lies in it."""
        place = Path(path).resolve()
        lineage = (place, *place.parents)
        return self.root in lineage and not any((folder / "pyvenv.cfg").exists() for folder in lineage)

    @functools.cached_property
    def texts(self) -> dict[Path, str]:
        """Return the project's files, with any helpers that it imported from outside its folder."""
        installed = tuple({sys.prefix, sys.base_prefix, str(Path(__file__).parent)})
        outside = (file for file in self.imported if not file.startswith(installed) and "-packages" not in file)
        files = {Path(file) for file in outside if file.endswith(".py")}
        for folder, inner, names in os.walk(self.root):
            if "pyvenv.cfg" in names:
                inner.clear()
                continue
            inner[:] = [name for name in inner if name[0] != "." and name not in ("node_modules", "site-packages")]
            files.update(Path(folder, name) for name in names if READABLE.fullmatch(name))
        return {file: file.read_text(encoding="utf-8-sig", errors="replace") for file in files if file.is_file()}

    @functools.cached_property
    def changes(self) -> set[tuple[str, str]]:
        found: set[tuple[str, str]] = set()
        for file, text in self.texts.items():
            if file.suffix == ".py" and MAY_CHANGE_SOMETHING.search(text):
                try:
                    found.update(changes_in(ast.parse(text), str(file) in self.imported))
                except (SyntaxError, ValueError):  # No test can run such a file either.
                    continue
        return found

    def could_change(self, kind: str, *names: str) -> bool:
        """Report whether any code could change a "variable", an "option" or a "mark" that goes by these names."""
        return any((kind, name) in self.changes for name in (*names, ANY))

    def could_provide(self, module: str, test_file: Path, has_new_path: bool) -> bool:
        """Report whether a module that is missing is one that a test might have made, or put within reach."""
        package = module.partition(".")[0]
        modules = (file.parent if file.stem == "__init__" else file for file in self.texts if file.suffix == ".py")
        namesakes = [path for path in modules if path.stem == package]
        # A module inside a package, such as shop/redis.py, is not what "redis" imports.
        is_own = any(path.with_name("__init__.py") not in self.texts for path in namesakes)
        folders = getattr(sys.modules.get(package), "__path__", ())
        if is_own or any(self.holds(folder) for folder in folders) or "_pb2" in module:
            return True
        word = re.escape(package)
        lists = (text for file, text in self.texts.items() if LISTS_DEPENDENCIES.fullmatch(file.name))
        if any(re.search(rf"""(?im)(^\s*|["']){word}\s*([<>=~!;\["']|$)""", text) for text in lists):
            return False
        as_file = re.compile(rf"""(?<![\w.-]){word}(\.(py|pyx|so)\b|/__init__)|(Path\(|/ |dirs?\()["']{word}["'/]""")
        if not namesakes and any(as_file.search(text) for text in self.texts.values() if package in text):
            return True
        return has_new_path or bool(ALTERS_IMPORTS.search(self.texts.get(test_file.resolve(), "")))


def is_plain(module: object) -> bool:
    """Report whether a module can be looked at without effect, which a lazy one cannot."""
    return type(module) is type(sys)
