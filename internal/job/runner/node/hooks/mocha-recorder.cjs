// Follows the tests of one Mocha runner, reports their true outcomes, and decides which failures are muted.
'use strict';

const sickbay = require('./sickbay.cjs');
const { Blame } = require('./mocha-blame.cjs');
const { failureOf } = require('./mocha-failures.cjs');
const { isPlainSkip } = require('./mocha-skips.cjs');
const { Planner, scopeOf } = require('./mocha-tests.cjs');

/**
 * @import {Plan, Runnable} from './mocha-tests.cjs'
 * @typedef {{test: Runnable, plan: Plan, blame?: InstanceType<typeof Blame>, ownError?: unknown}} Attempt
 *   Only a test that may be muted has a blame.
 */

/**
 * Puts a fresh copy in the place of a beforeEach hook, for the tests that follow. One that has timed out never ends again.
 * @param {Runnable} hook
 */
function renew(hook) {
  const hooks = hook.parent._beforeEach;
  hooks[hooks.indexOf(hook)] = Object.assign(Object.create(hook), { pending: false, timedOut: false });
}

class Recorder {
  planner = new Planner();
  #worker;
  /** @type {Attempt | undefined} the one that began last */
  #latest;
  /** @type {WeakSet<Runnable>} */
  #ended = new WeakSet();

  /** @param {string} worker its name under --parallel, or '' */
  constructor(worker) {
    this.#worker = worker;
  }

  get isWorker() {
    return this.#worker !== '';
  }

  /** Whether a test has begun and not ended. */
  get busy() {
    return this.#running !== undefined;
  }

  get #running() {
    return this.#latest && !this.#ended.has(this.#latest.test) ? this.#latest : undefined;
  }

  /** @param {Runnable} test */
  begin(test) {
    const earlier = test.currentRetry() > 0 ? this.#latest : undefined;
    if (earlier && this.busy) this.end(earlier.test, 'failed'); // Version 5 does not say that it retries.
    if (earlier) this.planner.adopt(test, earlier.plan);
    const plan = this.planner.planOf(test);
    const blame = sickbay.mutes(plan.action) ? (earlier?.blame ?? new Blame()) : undefined;
    if (this.#latest?.blame && !blame) Blame.rest();

    /** @type {Attempt} */
    const attempt = { test, plan, blame };
    this.#latest = attempt;
    blame?.follow(test, (error) => {
      attempt.ownError = error;
      if (plan.action !== 'watch') test.retries(0); // only now, as the test itself may have asked for some
      return error;
    });
  }

  /**
   * A failed beforeEach hook ends its whole group. If the failure is to be muted, the hook skips its one test instead.
   * @param {Runnable} hook
   */
  beginSetUp(hook) {
    const attempt = this.#running;
    attempt?.blame?.follow(hook, (error) => {
      if (attempt.blame?.taint) return error;
      attempt.ownError = error;
      hook.pending = true;
      renew(hook);
      return undefined;
    });
  }

  /**
   * Hears of an uncaught error before Mocha does, and reports whether Mocha is to hear of it.
   * @param {Runnable | undefined} current the runnable that Mocha would blame
   */
  admitsUncaught(current) {
    const { test, blame } = this.#latest ?? {};
    if (!test || !blame) return true;
    const wasJustMuted = current === test && this.wasMuted(test);
    if (blame.isExecuting) return !wasJustMuted; // Mocha too ignores the further errors of a test that has just failed.
    // Older versions drop an error that follows a pending test, and none drops one that follows a pass.
    if (wasJustMuted) Object.assign(test, { pending: false, state: 'passed' });
    if (this.busy) blame.taint ||= 'was hit by an uncaught error that is not its own';
    return true;
  }

  /**
   * Returns the failure of a test that is ending, if it is to be muted.
   * @param {Runnable} test
   */
  failureToMute(test) {
    const attempt = this.#running;
    return attempt?.test === test && attempt.ownError && !attempt.blame?.taint ? failureOf(attempt.ownError) : undefined;
  }

  /** @param {Runnable} test */
  wasMuted(test) {
    return test.state === 'pending' && Boolean(test.err);
  }

  /**
   * Reports the end of an attempt.
   * @param {Runnable} test
   * @param {'passed' | 'failed' | 'skipped'} outcome
   * @param {sickbay.Failure} [failure]
   */
  end(test, outcome, failure) {
    const { identity, key, action, declaredSkip } = this.planner.planOf(test);
    const choseToSkip = outcome === 'skipped' && !declaredSkip && !sickbay.leavesOut(action) && !sickbay.request().list;
    const selfSkipped = choseToSkip && !isPlainSkip(test);
    const retry = test.currentRetry() > 0;
    const seconds = (test.duration ?? 0) / 1000;
    const failures = failure && [failure];
    this.#ended.add(test);
    sickbay.write('attempt', { ...identity, key, action, outcome, failures, selfSkipped, retry, seconds, worker: this.#worker });
  }

  /**
   * Reports a failure that Mocha counts.
   * @param {Runnable} runnable
   * @param {unknown} error
   */
  fail(runnable, error) {
    const failure = failureOf(error);
    const endsTest = runnable.type === 'test' && !this.#ended.has(runnable);
    const taint = this.#running?.test === runnable ? this.#running.blame?.taint : '';
    if (endsTest) this.end(runnable, 'failed', failure);
    if (endsTest && !taint) return;

    const message = taint ? `${runnable.fullTitle()} ${taint}` : this.#describeOutside(runnable);
    sickbay.write('error', { scope: scopeOf(runnable), message, detail: failure.detail ?? failure.message });
  }

  /** @param {Runnable} runnable a hook, or a test that has ended */
  #describeOutside(runnable) {
    if (runnable.type === 'test') return `${runnable.fullTitle()} failed after it had ended`;
    const followsTest = this.#latest && runnable.parent._afterEach.includes(runnable);
    if (followsTest) return `${this.#latest?.test.fullTitle()} was followed by an afterEach error`;
    return `${runnable.fullTitle().trim()} failed outside any test`;
  }
}

module.exports = { Recorder };
