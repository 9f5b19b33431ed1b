// Puts node:test's files and tests in the order of a trial. Only trials load this.
'use strict';

const sickbay = require('./sickbay.cjs');
const trial = require('./trial.cjs');
const { kindOf } = require('./node-test-intercept.cjs');
const tests = require('./node-test-tests.cjs');

/** @import {Test} from './node-test-intercept.cjs' */

/**
 * Has node:test shuffle by the trial's seed, if it can, and by no other.
 * @param {Test} root
 */
function setShuffling(root) {
  if (trial.order === 'command' || root.config?.randomize === undefined) return;
  root.config.randomize = trial.order === 'seed';
  root.config.randomSeed = trial.order === 'seed' ? Number(trial.seed) >>> 0 : undefined;
  root.subtestQueueRandom = null; // A root that has been made already has the command's own.
}

/**
 * Returns the position of the first rule for a test, or that of the last test of a file or a suite.
 * @param {Test} test
 * @returns {number}
 */
function positionOf(test) {
  const { rules } = sickbay.request();
  switch (kindOf(test)) {
    case 'file':
      return trial.lastOf(rules.map((rule, position) => (rule.scope === tests.scopeOf(test) ? position : Infinity)));
    case 'suite':
      return trial.lastOf(test.subtests.map(positionOf));
    default:
      return Math.min(sickbay.positionOf(tests.identify(test)), ...tests.rulesForSubtestsOf(test));
  }
}

/**
 * Returns some files, or some tests and suites of one parent, in the order in which they are to run. It also sets the workers.
 * @param {Test[]} siblings
 */
function arrange(siblings) {
  // Only files have workers. Anywhere else, the same number says how many tests of a file run at once.
  if (trial.workers > 0 && kindOf(siblings[0]) === 'file') siblings[0].root.concurrency = trial.workers;

  if (trial.order === 'rules') return trial.sortBy(siblings, positionOf);
  const mustShuffle = trial.order === 'seed' && !siblings[0].parent?.subtestQueueRandom;
  if (!mustShuffle) return siblings;
  const nameOf = (/** @type {Test} */ test) => (kindOf(test) === 'file' ? '' : sickbay.lasting(tests.titlesOf(test)).join('\0'));
  return trial.sortBy(siblings, (test) => trial.shuffleKey(`${tests.scopeOf(test)}\0${nameOf(test)}`));
}

module.exports = { setShuffling, arrange };
