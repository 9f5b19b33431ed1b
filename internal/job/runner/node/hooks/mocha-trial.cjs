// Puts Mocha's files and tests in a trial's order. Mocha cannot shuffle, so the hook does. Only trials load this.
'use strict';

const sickbay = require('./sickbay.cjs');
const { scopeOf } = require('./mocha-tests.cjs');
const trial = require('./trial.cjs');

/** @import {Planner, Runnable, Suite} from './mocha-tests.cjs' */

/**
 * Returns the files that workers are to run, in order.
 * @param {string[]} files absolute
 */
function arrangeFiles(files) {
  if (trial.order === 'seed') return trial.sortBy(files, (file) => trial.shuffleKey(sickbay.relative(file)));
  if (trial.order !== 'rules') return files;
  const named = files.filter((file) => trial.positionOfFile(file) < Infinity);
  return trial.sortBy(named, (file) => trial.positionOfFile(file));
}

/**
 * Sorts a group's own tests, and its groups, apart: Mocha always runs the tests first.
 * @param {Suite} suite
 * @param {InstanceType<typeof Planner>} planner
 * @returns {number} the position of the first rule for any test in the group
 */
function arrangeTests(suite, planner) {
  suite._bail = false;
  const positions = new Map(suite.suites.map((inner) => [inner, arrangeTests(inner, planner)]));
  const positionOf = (/** @type {Runnable} */ test) => sickbay.positionOf(planner.planOf(test).identity);
  if (trial.order === 'seed') {
    suite.tests = trial.sortBy(suite.tests, (test) => trial.shuffleKey(planner.planOf(test).key));
    suite.suites = trial.sortBy(suite.suites, (inner) => trial.shuffleKey(scopeOf(inner) + inner.fullTitle()));
  } else if (trial.order === 'rules') {
    suite.tests = trial.sortBy(suite.tests, positionOf);
    suite.suites = trial.sortBy(suite.suites, (inner) => positions.get(inner) ?? Infinity);
  }
  return [...suite.tests.map(positionOf), ...positions.values()].reduce((a, b) => Math.min(a, b), Infinity);
}

module.exports = { arrangeFiles, arrangeTests };
