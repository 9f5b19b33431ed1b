"""Waits for unittest to load or run tests, and then brings in the hook where it can work.

Any Python that imports unittest, if only for its mocks, imports this file. So it is light, and works on Python 2.7.
"""

import contextlib
import functools
import os
import sys

import sickbay_startup

MYPY = False
if MYPY:
    from types import FrameType
    from typing import Any, Callable, Iterator, Optional

# This is one of the markers in package arming.
MARKER = "SICKBAY_UNITTEST"
IS_SUPPORTED = sys.version_info >= (3, 8)

# Whether tests are being loaded or run. The marker says so too, but a test may clear the environment.
is_busy = False


def attach(unittest):
    # type: (Any) -> None
    # Every runner calls its suite, or the suite's run.
    intercept(unittest.suite.BaseTestSuite, "__call__", run_suite)
    intercept(unittest.TestSuite, "run", run_suite)
    # A module may copy the environment as it is imported, for the processes that its tests start.
    intercept(unittest.TestLoader, "discover", load_tests)
    intercept(unittest.TestLoader, "loadTestsFromName", load_tests)


def attach_to_django(module):
    # type: (Any) -> None
    if IS_SUPPORTED:
        intercept(module.DiscoverRunner, "build_suite", build_django_suite)


def attach_to_xmlrunner(module):
    # type: (Any) -> None
    """In a run of sickbay's own, keep xmlrunner from emptying the file of --output-file before any test runs."""
    if not is_to_report() or not sickbay_startup.load("sickbay_armed").REQUEST["aside"]:
        return
    run_tests = module.XMLTestProgram.runTests

    def run_without_report(program):
        # type: (Any) -> None
        program.output_file = os.devnull
        run_tests(program)

    module.XMLTestProgram.runTests = run_without_report


def intercept(owner, name, handler):
    # type: (type, str, Callable[..., object]) -> None
    """Hand the outermost call of a method to a handler, which gets the method and then its arguments."""
    method = vars(owner)[name]

    @functools.wraps(method)
    def intercepted(*args, **options):
        # type: (object, object) -> object
        if is_busy or not is_to_report():
            return method(*args, **options)
        with hidden_from_tests():
            return handler(method, *args, **options)

    setattr(owner, name, intercepted)


def is_to_report():
    # type: () -> bool
    if is_under_pytest() or not os.path.isdir(sickbay_startup.SOURCE):  # A process may outlive sickbay.
        return False
    return bool(sickbay_startup.load("sickbay_armed").is_to_report("unittest"))


def is_under_pytest():
    # type: () -> bool
    """Report whether pytest has called this code. That it is imported says nothing, as unittest's tests use it too."""
    frame = sys._getframe()  # type: Optional[FrameType]
    while frame is not None and not str(frame.f_globals.get("__name__")).startswith("_pytest."):
        frame = frame.f_back
    return frame is not None


@contextlib.contextmanager
def hidden_from_tests():
    # type: () -> Iterator[None]
    """Disarm the environment for a while. A script may go on to start another runner afterwards."""
    global is_busy
    armed = sickbay_startup.load("sickbay_armed")
    sys.dont_write_bytecode |= armed.TRACELESS
    hidden = armed.values_for_tests(os.environ)
    hidden[MARKER] = str(os.getpid())
    before = {name: os.environ.get(name, "") for name in hidden}
    armed.assign(os.environ, hidden)
    is_busy = True
    try:
        yield
    finally:
        is_busy = False
        untouched = [name for name in hidden if os.environ.get(name, "") == hidden[name]]
        armed.assign(os.environ, {name: before[name] for name in untouched})
        armed.assign(os.environ, armed.rearmed_values(os.environ))


def load_tests(load, *args, **options):
    # type: (Callable[..., object], object, object) -> object
    begin_loading()
    return load(*args, **options)


def begin_loading():
    # type: () -> None
    if IS_SUPPORTED and "trial" in sickbay_startup.load("sickbay_armed").REQUEST:
        sickbay_startup.load("sickbay_trial").seed_for("")


def build_django_suite(build, runner, *args, **options):
    # type: (Callable[..., object], object, object, object) -> object
    sickbay_startup.load("sickbay_unittest_django").adopt(runner)
    begin_loading()
    return build(runner, *args, **options)


def run_suite(run, suite, result, *args, **options):
    # type: (Callable[..., object], object, object, object, object) -> object
    if args or options:  # It is being debugged, and has no results.
        return run(suite, result, *args, **options)

    obstacle = "it needs Python 3.8, or a later one"
    if IS_SUPPORTED:
        try:
            session = sickbay_startup.load("sickbay_unittest").Session(suite)
        except Exception as error:
            obstacle = repr(error)
        else:
            return session.run(run, result)

    armed = sickbay_startup.load("sickbay_armed")
    message = "sickbay's hook does not work on this suite of unittest %s: %s" % (sys.version.split()[0], obstacle)
    armed.report_unrecorded("unittest", message)
    # Without the hook, a listing or a retry would run the whole suite.
    if armed.REQUEST["aside"]:
        sys.exit(message)
    return run(suite, result)
