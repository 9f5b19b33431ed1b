// Runs node:test's tests in a trial's rounds, and under its probe. Only trials load this.
'use strict';

const trial = require('./trial.cjs');
const { kindOf } = require('./node-test-intercept.cjs');
const outcomes = require('./node-test-outcomes.cjs');
const tests = require('./node-test-tests.cjs');
const { NODES_REALM, Probe } = require('./probe.cjs');

/** @import {Test} from './node-test-intercept.cjs' */

/** @type {InstanceType<typeof Probe> | undefined} */
let started;

/** Returns this process's probe. A main process that only starts others has no use for one, and no inspector. */
function start() {
  const useRealTimers = () => require('node:test').mock.timers.reset();
  started ??= new Probe({ ...NODES_REALM, useRealTimers });
  return started;
}

/** @type {Map<Test, () => void>} the means to end what is running */
const ends = new Map();
/** @type {WeakMap<Test, Map<string, number>>} the counts of snapshots that each test's first round began with */
const snapshotCounts = new WeakMap();

/**
 * Returns a test and a copy of it for each later round. The subtests of a test are repeated with it.
 * @param {Test} test whose parent is a suite or the root
 */
function withRounds(test) {
  const parent = /** @type {Test} */ (test.parent);
  if (trial.rounds === 1 || kindOf(test) !== 'test' || test.skipped || tests.isOmitted(test)) return [test];
  parent.concurrency = 1;

  const { name, fn, timeout, only, concurrency, expectFailure, loc } = test;
  const options = { name, fn, parent, timeout, only, concurrency, plan: test.expectedAssertions, todo: test.isTodo };
  const Class = /** @type {new (options: object) => Test} */ (test.constructor);
  const copies = Array.from({ length: trial.rounds - 1 }, (_, i) => {
    const copy = tests.repeat(test, i + 1, () => new Class(options));
    parent.subtests.push(Object.assign(copy, { expectFailure, loc }));
    return copy;
  });
  return [test, ...copies];
}

/**
 * node:test numbers a test's snapshots by its name, so a later round would look for ones that were never written.
 * @param {Test} test
 */
function rewindSnapshots(test) {
  const { first, round } = tests.roundOf(test);
  if (trial.rounds === 1 || kindOf(/** @type {Test} */ (test.parent)) === 'test') return;
  const manager = test.root.harness.snapshotManager;
  const counters = manager?.cache ? [...manager.cache.values()] : [manager ?? {}];
  if (round === 0) snapshotCounts.set(first, new Map(counters.flatMap(({ nameCounts = [] }) => [...nameCounts])));
  for (const { nameCounts } of counters) {
    for (const name of nameCounts?.keys() ?? []) nameCounts?.set(name, snapshotCounts.get(first)?.get(name) ?? 1);
  }
}

/**
 * Returns the functions of a test or a suite, and of the hooks that may run for it.
 * @param {Test} test
 * @returns {unknown[]}
 */
function functionsOf(test) {
  const holders = [test.root, ...tests.ancestorsOf(test), test];
  const hooks = holders.flatMap((holder) => Object.values(holder.hooks).filter(Array.isArray).flat());
  const own = kindOf(test) === 'suite' ? test.subtests.slice(0, 1).flatMap(functionsOf) : [test.fn];
  return [...hooks.map(({ fn }) => fn), ...own];
}

/** @param {Test} test */
function begin(test) {
  const probe = start();
  const functions = () => functionsOf(test);
  if (kindOf(test) === 'suite') return probe.beginGroup([tests.scopeOf(test), ...tests.titlesOf(test)].join('\0'), functions);

  rewindSnapshots(test);
  const identify = () => {
    const identity = tests.identify(test);
    const { file, line } = outcomes.placeOf(test);
    return { ...identity, line: file === identity.scope ? line : undefined };
  };
  return probe.beginTest(identify, { round: tests.roundOf(test).round, concurrent: outcomes.mayOverlap(test), functions });
}

/**
 * Has a test or a suite run under the probe when its turn comes. A suite needs that only for what its tests cannot answer for.
 * @param {Test} test
 */
function follow(test) {
  const sharesHooks = [test.hooks.before, test.hooks.after].flat().length > 0;
  if (test.skipped || (kindOf(test) === 'suite' && !sharesHooks && test.concurrency === 1)) return;
  const { run } = test;
  test.run = () => {
    ends.set(test, begin(test));
    return run.call(test);
  };
}

/**
 * Is called after a test's hooks. node:test would restore the test's own mocks only as it starts the next.
 * @param {Test} test
 */
function end(test) {
  test.mock?.reset();
  ends.get(test)?.();
  ends.delete(test);
}

module.exports = { start, withRounds, follow, end };
