// Gives each round of a test an outcome of its own, in Vitest's workers and in a browser. The rounds are Vitest's "repeats".
//
// Before version 5, Vitest keeps one state and one list of errors for all of a test's repeats. So this writes down each as
// version 5 would.
'use strict';

/**
 * @import {RunnerTestCase} from 'vitest'
 * @import {Result} from './vitest-tests.cjs'
 * @typedef {{state: string, errors: unknown[], duration: number, retryIndex: number}} Round
 */

const NO_ASSERTIONS = { assertionCalls: 0, expectedAssertionsNumber: null, isExpectingAssertions: false };
const now = performance.now.bind(performance); // before a test can fake it

/** @type {WeakMap<RunnerTestCase, {rounds: Round[], errorsBefore: number, began: number}>} */
const running = new WeakMap();

/**
 * @param {RunnerTestCase} task
 * @param {boolean} passed
 */
function record(task, passed) {
  const { rounds, errorsBefore, began } = /** @type {NonNullable<ReturnType<typeof running.get>>} */ (running.get(task));
  const own = task.result?.errors?.slice(errorsBefore) ?? [];
  const errors = task.fails ? [{ name: 'Error', message: 'the test passed, and was expected to fail' }] : own;
  rounds.push({ state: passed ? 'pass' : 'fail', errors: passed ? [] : errors, duration: now() - began, retryIndex: 0 });
}

/**
 * Is called before the set-up of each round.
 * @param {RunnerTestCase} task
 */
function beginRound(task) {
  const result = /** @type {Result} */ (task.result);
  if (!task.repeats || result.attempts) return;

  const earlier = running.get(task);
  if (earlier) {
    // Only the last round's outcome is turned round for test.fails().
    record(task, (result.state === 'pass') !== Boolean(task.fails));
    result.state = 'run';
    const hasOwnExpect = Reflect.get(task.context, '_local');
    if (hasOwnExpect) task.context.expect.setState(NO_ASSERTIONS);
  }
  running.set(task, { rounds: earlier?.rounds ?? [], errorsBefore: result.errors?.length ?? 0, began: now() });
}

/**
 * Is called after a test's last round.
 * @param {RunnerTestCase} task
 */
function endRounds(task) {
  const rounds = running.get(task)?.rounds;
  if (!rounds || !task.result) return;
  record(task, task.result.state === 'pass');
  const hasFailed = rounds.some(({ state }) => state === 'fail');
  Object.assign(task.result, { attempts: rounds, state: hasFailed ? 'fail' : 'pass' });
}

module.exports = { beginRound, endRounds };
