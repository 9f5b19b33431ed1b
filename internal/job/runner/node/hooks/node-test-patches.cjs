// Steps in where node:test starts and ends its tests, in the main process and in those of test files.
'use strict';

const sickbay = require('./sickbay.cjs');
const { kindOf, sharedPrototype } = require('./node-test-intercept.cjs');
const outcomes = require('./node-test-outcomes.cjs');
const tests = require('./node-test-tests.cjs');

/** @import {Test, TestError} from './node-test-intercept.cjs' */

/**
 * @typedef {object} Role What this process does in its session.
 * @property {string} [worker] its name, if it runs one file for a main process
 * @property {boolean} [splits] it has to keep to one shard's files
 */

const { list, trial, others } = sickbay.request();
const probe = trial && require('./node-test-probe.cjs');
const { nextTick } = process; // before a test can mock it

/** @type {Set<Test>} the files, suites and tests that have been declared, and have not ended */
const unfinished = new Set();
let isPatched = false;

/**
 * Takes note of a test that is being made.
 * @param {Test} test of any kind
 * @param {Role} role
 */
function follow(test, role) {
  if (!isPatched) {
    isPatched = true;
    const prototype = sharedPrototype(test);
    patchStart(prototype, role);
    patchEnd(prototype, role);
    patchHooks(prototype);
  }
  const kind = kindOf(test);
  if (kind === 'test') tests.identify(test); // which numbers it in source order
  if (kind !== 'root' && kind !== 'hook') unfinished.add(test);
}

/**
 * @param {Test} prototype
 * @param {Role} role
 */
function patchStart(prototype, role) {
  const { start } = prototype;
  /** @param {Test} test */
  const prepareAndStart = (test) => {
    if (kindOf(test) === 'file') require('./node-test-files.cjs').prepare(test);
    if (kindOf(test) === 'test') outcomes.prepare(test);
    if (kindOf(test) !== 'file') probe?.follow(test);
    return start.call(test);
  };

  /** @type {Map<Test, Map<Test, (started: Promise<void>) => void>>} by parent, each with the means to answer its caller */
  const waiting = new Map();
  /** @param {Test} parent */
  const release = (parent) => {
    const answers = waiting.get(parent) ?? new Map();
    waiting.delete(parent);
    for (const rounds of arrange([...answers.keys()], role)) {
      const started = rounds.map(prepareAndStart);
      answers.get(rounds[0])(started.at(-1));
    }
  };

  // node:test starts the first of some siblings before it has seen the rest, and to split or order them takes all.
  // The subtests of a test keep their order, since that is a part of its code.
  prototype.start = function () {
    const parent = /** @type {Test} */ (this.parent);
    const mustWait = trial ? kindOf(parent) !== 'test' : role.splits && kindOf(parent) === 'root';
    if (!mustWait) return prepareAndStart(this);
    if (!waiting.has(parent)) {
      waiting.set(parent, new Map());
      nextTick(release, parent);
    }
    return new Promise((resolve) => waiting.get(parent)?.set(this, resolve));
  };
}

/** @type {Set<string>} */
const dealtScopes = new Set();

/**
 * Returns some siblings in the order in which they are to start, each with its copies for later rounds.
 * It also finds out which are another shard's.
 * @param {Test[]} siblings
 * @param {Role} role
 */
function arrange(siblings, role) {
  if (role.splits) {
    const scopes = siblings.map(tests.scopeOf).filter((scope) => !dealtScopes.has(scope));
    if (scopes.length > 0) deal(scopes);
  }
  if (!probe) return siblings.map((test) => [test]);

  const arranged = require('./node-test-trial.cjs').arrange(siblings).map(probe.withRounds);
  // Node 20 reports tests by their numbers, and takes one that has yet to be reported for one that is still running.
  const numbers = arranged.flat().map(({ testNumber }) => testNumber).sort((a, b) => a - b);
  arranged.flat().forEach((test, i) => (test.testNumber = numbers[i]));
  return arranged;
}

/** @param {string[]} scopes */
function deal(scopes) {
  const mine = new Set(require('./split.cjs').keep(scopes, String, require('./node-test-flags.cjs').filters()));
  for (const scope of scopes) {
    dealtScopes.add(scope);
    if (!mine.has(scope)) tests.scopesOfOtherShards.add(scope);
  }
}

/**
 * @param {Test} prototype
 * @param {Role} role
 */
function patchEnd(prototype, { worker = '0' }) {
  const { postRun, fail } = prototype;

  // This is called after a test's own hooks, and before its parent or a reporter has seen the outcome. It may be called twice.
  prototype.postRun = function (error) {
    probe?.end(this);
    if (unfinished.delete(this)) settle(this, worker);
    postRun.call(this, error);
  };

  // A test that has ended can still be failed while it waits to be reported.
  prototype.fail = function (error) {
    const isLate = kindOf(this) === 'test' && !unfinished.has(this) && this.passed && !this.isTodo;
    const isUncaught = error?.failureType === 'uncaughtException' || error?.failureType === 'unhandledRejection';
    if (isLate && isUncaught) outcomes.reportError(this, 'caused an error after it had ended', error);
    fail.call(this, error);
  };
}

/**
 * @param {Test} test
 * @param {string} worker
 */
function settle(test, worker) {
  const kind = kindOf(test);
  if (kind === 'test') outcomes.settle(test, worker);
  if (kind === 'file') require('./node-test-files.cjs').settle(test);
  if (kind === 'suite' && test.error && !test.passed && !test.isTodo) outcomes.reportError(test, 'failed as a suite', test.error);
}

/** @param {Test} prototype */
function patchHooks(prototype) {
  if (list) {
    prototype.createHook = () => {};
    return;
  }

  const { getRunArgs, runHook } = prototype;
  /** @type {WeakMap<object, Test>} */
  const testsByContext = new WeakMap();
  prototype.getRunArgs = function () {
    const args = getRunArgs.call(this);
    testsByContext.set(args.ctx, this);
    return args;
  };

  /** @type {Set<string>} node:test throws the error of such a hook again for each test */
  const failedHooksOfFile = new Set();
  prototype.runHook = function (name, args) {
    const isShared = name === 'before' || name === 'after';
    const mayOmit = others === 'omit' || tests.scopesOfOtherShards.size > 0;
    if (isShared && mayOmit && kindOf(this) === 'suite' && tests.isOmitted(this)) return Promise.resolve();

    const ran = runHook.call(this, name, args);
    ran.catch((/** @type {TestError} */ error) => {
      const test = testsByContext.get(args.ctx);
      if (name === 'afterEach' && test) outcomes.afterEachErrors.set(test, error);
      if (isShared && kindOf(this) === 'root' && !failedHooksOfFile.has(name)) {
        failedHooksOfFile.add(name);
        outcomes.reportError(this, 'has a hook that failed', error);
      }
    });
    return ran;
  };
}

/** Reports what the exit of this process cuts short. */
function reportUnfinished() {
  for (const test of unfinished) {
    const kind = kindOf(test);
    const isFiltered = [test, ...tests.ancestorsOf(test)].some(({ filtered }) => filtered);
    if (kind === 'suite' || isFiltered) continue;

    if (kind === 'test' && test.startTime !== null) {
      outcomes.reportError(test, 'never ended, since its process exited');
    } else {
      const message = `${tests.titlesOf(test).join(' › ')} has no result, since the process exited first`;
      sickbay.write('unrecorded', { scope: tests.scopeOf(test), message });
    }
  }
}

module.exports = { follow, reportUnfinished };
