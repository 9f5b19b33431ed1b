// Records how node:test's tests end, and mutes their own failures.
//
// A muted test is reported as skipped. A failed "todo" would not do, since callers of run() take that for a failure, and
// "node --test" takes it for the reason why a file's process exited with 1.
'use strict';

const { inspect, stripVTControlCharacters } = require('node:util');
const sickbay = require('./sickbay.cjs');
const { kindOf } = require('./node-test-intercept.cjs');
const tests = require('./node-test-tests.cjs');

/** @import {Test, TestError} from './node-test-intercept.cjs' */

const { notes, rules, others, aside, trial, list } = sickbay.request();
const LEFT_OUT = 'Left out by sickbay';
const HIDES_SUBTESTS = 'may have failed before all its subtests ran, and only an entry for an @tag in its title covers those';
const { bigint: now } = process.hrtime; // before a test can mock it

/** These frames say only how a test came to be started, which varies with the tests before it. */
const RUNNERS_FRAME = /\n +at .*(node:(internal\/(test_runner|per_context|util)|async_hooks)|node-test-\w+\.cjs:).*/g;

/** node:test follows a test's async work, so it books an uncaught error only to the test whose code has thrown it. */
const OWN_FAILURES = [
  'testCodeFailure', 'testTimeoutFailure', 'uncaughtException', 'unhandledRejection', 'expectedFailure',
  'callbackAndPromisePresent', 'multipleCallbackInvocations', 'hookFailed',
];

/** @type {WeakSet<Test>} the tests that were neither skipped nor "todo" when their turn was set */
const meantToRun = new WeakSet();
/** @type {WeakMap<Test, TestError>} node:test drops such an error if the test has already failed */
const afterEachErrors = new WeakMap();
/** @type {WeakMap<Test, TestError>} the failures of subtests that ran only as a part of each test */
const subtestErrors = new WeakMap();

/**
 * Reports whether it was sickbay that gave a test its reason for being skipped.
 * @param {unknown} reason
 */
const isOwnReason = (reason) => [LEFT_OUT, ...Object.values(notes)].some((start) => String(reason).startsWith(start));

/**
 * @param {TestError} error
 * @returns {sickbay.Failure}
 */
function failureOf(error) {
  const cause = /** @type {Partial<Error> | undefined} */ (error.cause);
  const isFromHook = error.failureType === 'hookFailed' && cause?.message;
  const message = isFromHook ? `${error.message}: ${cause.message}` : String(error.message);
  const stack = typeof cause?.stack === 'string' ? cause.stack : '';
  const isPlainObject = typeof cause === 'object' && !stack;
  const detail = isPlainObject ? inspect(cause, { customInspect: false }) : stack.replace(RUNNERS_FRAME, '');
  return { message: stripVTControlCharacters(message).trim(), detail: stripVTControlCharacters(detail) };
}

/**
 * Reports something that no rule may excuse.
 * @param {Test} test or a suite, or the root
 * @param {string} what happened to it
 * @param {TestError} [error]
 */
function reportError(test, what, error) {
  const subject = kindOf(test) === 'root' ? 'the file' : tests.titlesOf(test).join(' › ');
  const { message, detail } = error ? failureOf(error) : { message: '', detail: '' };
  const because = message && `: ${message.split('\n')[0]}`;
  sickbay.write('error', { scope: tests.scopeOf(test), message: `${subject} ${what}${because}`, detail });
}

/**
 * Leaves a test out if it is not to run. Its turn has not come yet.
 * @param {Test} test
 */
function prepare(test) {
  const positions = list ? tests.rulesForSubtestsOf(test) : [];
  if (positions.length > 0) sickbay.write('unlisted', { rules: positions, message: 'node:test finds subtests only as it runs' });

  if (list || sickbay.leavesOut(tests.planFor(test).action)) {
    Object.assign(test, { fn: () => {}, skipped: true, message: LEFT_OUT, expectedAssertions: undefined });
  }
  if (!test.skipped && !test.isTodo) meantToRun.add(test);
}

/**
 * Reports whether node:test holds a test's error against the run.
 * @param {Test} test
 */
function fails(test) {
  // t.skip() does not stop a test. Newer versions forgive it a later failure, but its parent never does.
  const isForgiven = test.skipped && test.parent === test.root && 'success' in test.root.harness;
  return !test.passed && !test.isTodo && !isForgiven;
}

/**
 * Says why a failure is not the test's own, or not its alone, or returns '' if it can be muted.
 * @param {Test} test
 * @param {TestError} error
 */
function foreignCause(test, error) {
  if (test.startTime === null) return 'never ran';
  if (!OWN_FAILURES.includes(error.failureType ?? '')) return 'was cut short';
  if (error.failureType === 'hookFailed' && /before hook/.test(error.message)) return 'failed in a shared hook';
  if (afterEachErrors.has(test)) return 'was followed by an afterEach error';
  return tests.mayHideSubtests(test) ? HIDES_SUBTESTS : '';
}

/**
 * Records a test that has ended, and mutes it if it is to be muted. A parent's outcome is its own, whatever its subtests did.
 * @param {Test} test
 * @param {string} worker
 */
function settle(test, worker) {
  if (test.filtered) return;

  const { action, forSakeOf } = tests.planFor(test);
  const isLeftOut = list || sickbay.leavesOut(action);
  const ownError = !isLeftOut && fails(test) ? test.error : null;
  const error = ownError ?? subtestErrors.get(test);
  const isSkipped = isLeftOut || test.skipped || test.isTodo;
  if (forSakeOf === 'subtest' && !error) return;

  // A parent that failed early has kept its subtests from running, so its retry must pass with them.
  if (error && forSakeOf === 'parent' && aside && !trial) {
    for (const ancestor of tests.ancestorsOf(test)) subtestErrors.set(ancestor, error);
  }

  sickbay.write('attempt', {
    ...tests.identify(test),
    ...placeOf(test),
    action,
    outcome: error ? 'failed' : isSkipped ? 'skipped' : 'passed',
    selfSkipped: !error && isSkipped && meantToRun.has(test),
    concurrent: (rules.length > 0 || others !== 'run') && mayOverlap(test),
    cached: test.passedAttempt !== undefined, // by --test-rerun-failures
    worker,
    seconds: secondsOf(test),
    failures: error ? [failureOf(error)] : [],
  });
  if (ownError && sickbay.mutes(action)) mute(test, ownError, notes[action]);
}

/**
 * Returns where a test was declared, which may be in a helper or behind a source map. A dependency's file is of no use.
 * @param {Test} test
 */
function placeOf({ loc }) {
  const file = loc?.file ? sickbay.relative(loc.file) : '';
  const isProjects = file !== '' && !file.startsWith('../') && !file.includes('node_modules/');
  return isProjects ? { file, line: loc?.line } : {};
}

/** @param {Test} test */
const secondsOf = ({ startTime }) => (startTime === null ? 0 : Number(now() - startTime) / 1e9);

/** @param {Test} test */
function mayOverlap(test) {
  return [...tests.ancestorsOf(test), test.root].some(({ concurrency, subtests }) => concurrency > 1 && subtests.length > 1);
}

/**
 * @param {Test} test
 * @param {TestError} error
 * @param {string} note
 */
function mute(test, error, note) {
  const cause = foreignCause(test, error);
  if (cause) {
    reportError(test, cause, afterEachErrors.get(test) ?? error);
    return;
  }
  const message = `${note}: ${failureOf(error).message}`;
  Object.assign(test, { passed: true, skipped: true, cancelled: false, error: null, message });
}

module.exports = { afterEachErrors, isOwnReason, reportError, prepare, settle, secondsOf, placeOf, mayOverlap };
