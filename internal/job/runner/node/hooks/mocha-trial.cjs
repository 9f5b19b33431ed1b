// Puts Mocha's files and tests in a trial's order. Mocha cannot shuffle, so the hook does. Only trials load this.
'use strict';

const sickbay = require('./sickbay.cjs');
const { isRootOrSharesHooks, scopeOf, testsUnder } = require('./mocha-tests.cjs');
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
 * Returns a stand-in for a group, which has only some of its tests, and none of its hooks.
 * It is within the group, so the group's hooks run for its tests as before.
 * @param {Suite} suite
 * @param {Runnable[]} tests
 * @returns {Suite}
 */
function innerGroup(suite, tests) {
  const noHooks = { _beforeAll: [], _beforeEach: [], _afterEach: [], _afterAll: [] };
  return Object.assign(Object.create(suite), noHooks, { parent: suite, root: false, tests, suites: [] });
}

/**
 * Returns a piece for each test of a group, with its position, so that other tests can come between them. The root, and a
 * group whose hooks may not bear a second run, stay whole, and take their own pieces in order in the place of their content.
 * @param {Suite} suite
 * @param {(test: Runnable) => number} positionOf
 * @returns {{piece: Suite, position: number}[]}
 */
function piecesOf(suite, positionOf) {
  const parts = [
    ...suite.tests.map((test) => ({ piece: innerGroup(suite, [test]), position: positionOf(test) })),
    ...suite.suites.flatMap((inner) => piecesOf(inner, positionOf)),
  ];
  if (!isRootOrSharesHooks(suite)) return parts;

  suite.tests = [];
  suite.suites = trial.sortBy(parts, ({ position }) => position).map(({ piece }) => piece);
  return [{ piece: suite, position: trial.lastOf(parts.map(({ position }) => position)) }];
}

/**
 * Reports whether the tests of a group, as Mocha would run them, are in order already.
 * @param {Suite} suite
 * @param {(test: Runnable) => number} positionOf
 */
function isInOrder(suite, positionOf) {
  const positions = testsUnder(suite).map(positionOf);
  return positions.every((position, i) => i === 0 || positions[i - 1] <= position);
}

/**
 * Calls a function for a group and for each within it.
 * @param {Suite} suite
 * @param {(suite: Suite) => void} visit
 */
function eachGroup(suite, visit) {
  for (const inner of suite.suites) eachGroup(inner, visit);
  visit(suite);
}

/**
 * Returns a test and a copy of it for each later round.
 * @param {Runnable} test
 * @param {InstanceType<typeof Planner>} planner
 */
function withRounds(test, planner) {
  const copies = Array.from({ length: test.isPending() ? 0 : trial.rounds - 1 }, (_, i) => {
    const copy = Object.assign(test.clone(), { sickbayRound: i + 1 });
    planner.adopt(copy, planner.planOf(test));
    return copy;
  });
  return [test, ...copies];
}

/**
 * Orders all tests, and gives them the trial's rounds.
 * @param {Suite} root
 * @param {InstanceType<typeof Planner>} planner
 */
function arrangeTests(root, planner) {
  const positionOf = (/** @type {Runnable} */ test) => sickbay.positionOf(planner.planOf(test).identity);
  eachGroup(root, (suite) => {
    suite._bail = false;
    if (trial.order === 'seed') {
      suite.tests = trial.sortBy(suite.tests, (test) => trial.shuffleKey(planner.planOf(test).key));
      suite.suites = trial.sortBy(suite.suites, (inner) => trial.shuffleKey(scopeOf(inner) + inner.fullTitle()));
    } else if (trial.order === 'rules') {
      suite.tests = trial.sortBy(suite.tests, positionOf);
      suite.suites = trial.sortBy(suite.suites, (inner) => trial.lastOf(testsUnder(inner).map(positionOf)));
    }
  });
  // Mocha runs a group's own tests before its groups, and each group at one go. Sorting is not enough for any other order.
  if (trial.order === 'rules' && !isInOrder(root, positionOf)) piecesOf(root, positionOf);
  eachGroup(root, (suite) => {
    suite.tests = suite.tests.flatMap((test) => withRounds(test, planner));
  });
}

module.exports = { arrangeFiles, arrangeTests };
