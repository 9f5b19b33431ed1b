"""Reads the code around a skip, to tell whether it plainly cannot depend on what another test did.

It knows a few shapes, such as a skip under "if sys.platform == ...". Of all others it answers no.
"""

from __future__ import annotations

import ast
import functools
import linecache
import re
import sys
import warnings
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sickbay_project import ANY, text_of

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Set
    from types import FrameType

# What stays the same for a whole run: facts of the machine.
MACHINE = re.compile(
    r"sys\.(platform|version|version_info|hexversion|implementation|byteorder|maxsize)"
    r"|os\.(name|sep|getuid|geteuid|cpu_count|uname)"
    r"|platform\.\w+"
)
CONFIG = r"((request\.|item\.)?config|pytestconfig)"
# The ways to look something up by its name, for each kind of thing.
LOOKUPS = {
    "variable": re.compile(r"(os\.)?(environ|environ\.get|getenv)"),
    "program": re.compile(r"(shutil\.)?which"),
    "option": re.compile(rf"{CONFIG}\.(getoption|getvalue|option)"),
    "mark": re.compile(r"(item|request|request\.node)\.(keywords|get_closest_marker)"),
}
SCALARS = (bool, int, float, str, bytes, type(None))
OPERATIONS = (ast.BoolOp, ast.UnaryOp, ast.BinOp, ast.Compare, ast.Tuple, ast.List, ast.Set, ast.Subscript, ast.Slice)
CHOICES = (ast.BoolOp, ast.IfExp, ast.Lambda, ast.comprehension)


@dataclass
class Place:
    """Where a condition is evaluated."""

    values: Mapping[str, Any]
    # The names whose values no test can have changed.
    constants: Set[str]
    # Says whether no test can sway the thing of a kind and a name.
    is_fixed_thing: Callable[[str, str], bool]

    def is_fixed(self, node: ast.AST) -> bool:
        """Report whether an expression has the same value whatever tests have run."""
        name = dotted_name(node)
        if isinstance(node, ast.Constant) or name in self.constants:
            return True
        source, key, defaults = as_lookup(node)
        for kind, pattern in LOOKUPS.items():
            if pattern.fullmatch(source) and key != ANY and self.is_genuine(kind, source):
                takes_defaults = kind in ("variable", "option")
                are_fixed = all(takes_defaults and self.is_fixed(default) for default in defaults)
                return are_fixed and self.is_fixed_thing(kind, key)
        if MACHINE.fullmatch(name):
            module = name.partition(".")[0]
            return self.values.get(module) is sys.modules.get(module)
        # Python 3.8 has nodes of its own for an index.
        is_composite = isinstance(node, (*OPERATIONS, ast.Attribute, ast.Call, ast.keyword))
        if not is_composite and type(node).__name__ != "Index":
            return False
        operators = (ast.boolop, ast.unaryop, ast.operator, ast.cmpop, ast.expr_context)
        return all(isinstance(part, operators) or self.is_fixed(part) for part in ast.iter_child_nodes(node))

    def is_genuine(self, kind: str, source: str) -> bool:
        """Report whether a name such as "environ" is the standard library's, and not a test's own."""
        module = {"variable": "os", "program": "shutil"}.get(kind)
        if module is None:
            return True
        first = source.partition(".")[0]
        genuine = sys.modules.get(module) if first == module else getattr(sys.modules.get(module), first, None)
        return genuine is not None and self.values.get(first) is genuine


def is_surely(question: Callable[[], bool]) -> bool:
    """Ask a question that reads source, and answer no if it cannot be read."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # parsing a file repeats its warnings
            return question()
    except Exception:  # The source may be gone or unreadable, and that must not fail a run.
        return False


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def as_lookup(node: ast.AST) -> tuple[str, str, list[ast.AST]]:
    """Return where an expression looks, for which name, and its other arguments. It may be no lookup at all."""
    if isinstance(node, ast.Call) and node.args:
        return dotted_name(node.func), text_of(node.args[0]), [*node.args[1:], *node.keywords]
    if isinstance(node, ast.Subscript):
        return dotted_name(node.value), text_of(node.slice), []
    if isinstance(node, ast.Compare) and len(node.ops) == 1 and isinstance(node.ops[0], (ast.In, ast.NotIn)):
        return dotted_name(node.comparators[0]), text_of(node.left), []
    if isinstance(node, ast.Attribute) and dotted_name(node.value).endswith(".option"):
        return dotted_name(node.value), node.attr, []
    return "", ANY, []


def dotted_name(node: ast.AST) -> str:
    """Return a name such as "sys.platform", or "" for any other expression."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute) and dotted_name(node.value):
        return f"{dotted_name(node.value)}.{node.attr}"
    return ""


@functools.lru_cache(maxsize=32)
def parse(file: str) -> ast.Module:
    return ast.parse("".join(linecache.getlines(file)))


@functools.lru_cache(maxsize=32)
def assigned_once(file: str) -> frozenset[str]:
    """Return the names that a file can bind only while it is imported."""
    named, changed = set(), set()
    for node in ast.walk(parse(file)):
        if isinstance(node, ast.Name):
            named.add(node.id)
        elif isinstance(node, ast.Global):
            changed.update(node.names)
        elif isinstance(node, ast.Attribute):
            changed.add(node.attr)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):  # as in setattr
            changed.add(node.value.rpartition(".")[2])
    if named & {"globals", "vars", "exec"}:
        return frozenset()
    return frozenset(named - changed)


def module_constants(file: str, values: Mapping[str, Any]) -> set[str]:
    return {name for name in assigned_once(file) if name.isupper() and isinstance(values.get(name, ...), SCALARS)}


def is_fixed_text(condition: str, values: Mapping[str, Any], is_fixed_thing: Callable[[str, str], bool]) -> bool:
    """Report whether a mark's condition, given as a string, has the same value whatever tests have run."""
    modules = {name: sys.modules.get(name) for name in ("os", "sys", "platform")}  # which pytest provides
    return Place({**modules, **values}, set(), is_fixed_thing).is_fixed(ast.parse(condition.strip(), mode="eval").body)


def is_reached_plainly(
    frame: FrameType, line: int, test_file: str, params: Mapping[str, Any], is_fixed_thing: Callable[[str, str], bool]
) -> bool:
    """Report whether a function gets to a line whatever tests have run. Params are those of the running test."""
    file = frame.f_code.co_filename
    functions = [
        node
        for node in ast.walk(parse(file))
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
        and node.name == frame.f_code.co_name
        and holds(node, line)
    ]
    if len(functions) != 1:
        return False
    local = frame.f_locals
    # The globals of another file, such as a helper's, may be set by the test's.
    constants = module_constants(file, frame.f_globals) - set(local) if file == test_file else set()
    names = (node for node in ast.walk(functions[0]) if isinstance(node, ast.Name))
    assigned = Counter(name.id for name in names if isinstance(name.ctx, ast.Store))
    for name, value in params.items():
        if isinstance(value, SCALARS) and name in local and local[name] is value and name not in assigned:
            constants.add(name)
    place = Place({**frame.f_globals, **local}, constants, is_fixed_thing)
    # A variable of the function is as fixed as the one value that it is given, as in: url = os.getenv("URL").
    for statement in functions[0].body:
        if isinstance(statement, ast.Assign) and statement.lineno < line:
            name = dotted_name(statement.targets[0])
            is_only_value = assigned[name] == 1 and isinstance(local.get(name, ...), SCALARS)
            if is_only_value and place.is_fixed(statement.value):
                constants.add(name)
    return leads_plainly(functions[0].body, line, place, set(local) - {"self", "cls", "pytest", "unittest"})


def holds(statement: ast.stmt, line: int) -> bool:
    return statement.lineno <= line <= (statement.end_lineno or statement.lineno)


def leads_plainly(block: list[ast.stmt], line: int, place: Place, variables: Set[str]) -> bool:
    """Report whether only fixed conditions stand between the start of a block and the call on a line."""
    holders = [statement for statement in block if holds(statement, line)]
    if len(holders) != 1:
        return False
    statement = holders[0]
    earlier = block[: block.index(statement)]
    if any(may_return_by_chance(before, place) for before in earlier):
        return False

    if isinstance(statement, ast.If):
        branches = (statement.body, statement.orelse) if place.is_fixed(statement.test) else ()
        return any(leads_plainly(branch, line, place, variables) for branch in branches)
    if isinstance(statement, ast.With):
        return line > statement.lineno and leads_plainly(statement.body, line, place, variables)
    if isinstance(statement, ast.Try):
        only_imports = all(isinstance(tried, (ast.Import, ast.ImportFrom)) for tried in statement.body)
        return only_imports and any(leads_plainly(each.body, line, place, variables) for each in statement.handlers)
    if isinstance(statement, ast.Expr):
        return is_plain_call(statement.value, variables)
    return isinstance(statement, ast.Raise) and is_plain_call(statement.exc, variables)


def may_return_by_chance(statement: ast.stmt, place: Place) -> bool:
    """Report whether a statement holds a return that is under anything but one fixed condition."""
    if not any(isinstance(node, ast.Return) for node in ast.walk(statement)):
        return False
    is_guard = isinstance(statement, ast.If) and isinstance(statement.body[0], ast.Return) and not statement.orelse
    return not (isinstance(statement, ast.If) and is_guard and place.is_fixed(statement.test))


def is_plain_call(call: ast.expr | None, variables: Set[str]) -> bool:
    """Report whether an expression always calls the same function."""
    if not isinstance(call, ast.Call) or any(isinstance(node, CHOICES) for node in ast.walk(call)):
        return False
    function = dotted_name(call.func)
    return function != "" and function.partition(".")[0] not in variables
