// Runs Mocha's tests under a trial's probe. Only trials load this.
'use strict';

const { isRootOrSharesHooks, scopeOf, testsUnder } = require('./mocha-tests.cjs');
const { NODES_REALM, Probe } = require('./probe.cjs');

/** @import {Planner, Runnable, Runner, Suite} from './mocha-tests.cjs' */

/** A worker runs many files, each with a Mocha of its own, but they share one realm. */
const probe = new Probe(NODES_REALM);

/**
 * Returns the functions of the hooks of a suite, and of the suites around it.
 * @param {Suite | undefined} suite
 * @returns {unknown[]}
 */
function hooksFrom(suite) {
  if (!suite) return [];
  const hooks = [...suite._beforeAll, ...suite._beforeEach, ...suite._afterEach, ...suite._afterAll];
  return [...hooksFrom(suite.parent), ...hooks.map(({ fn }) => fn)];
}

/**
 * @param {Runner} runner
 * @param {InstanceType<typeof Planner>} planner
 */
function attachProbe(runner, planner) {
  /** @type {Map<Suite, () => void>} */
  const groupEnds = new Map();
  // Mocha announces the end of a test before its afterEach hooks, so only the next thing that it begins shows the true end.
  let endTest = () => {};

  runner.on('suite', (/** @type {Suite} */ suite) => {
    endTest();
    if (!isRootOrSharesHooks(suite)) return;
    const functions = () => [...hooksFrom(suite), testsUnder(suite)[0]?.fn];
    groupEnds.set(suite, probe.beginGroup(`${scopeOf(suite)}\0${suite.fullTitle()}`, functions));
  });
  runner.on('test', (/** @type {Runnable} */ test) => {
    endTest();
    const functions = () => [...hooksFrom(test.parent), test.fn];
    endTest = probe.beginTest(() => planner.planOf(test).identity, { round: test.sickbayRound ?? 0, functions });
  });
  runner.on('hook', (/** @type {Runnable} */ hook) => {
    if (hook.parent._afterAll.includes(hook)) endTest();
  });
  runner.on('suite end', (/** @type {Suite} */ suite) => {
    endTest();
    groupEnds.get(suite)?.();
    groupEnds.delete(suite);
  });
}

module.exports = { attachProbe };
