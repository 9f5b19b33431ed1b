// Puts a file's tests in a trial's order, in Vitest's workers.
'use strict';

const sickbay = require('./sickbay.cjs');
const trial = require('./trial.cjs');
const { testsOf } = require('./vitest-tests.cjs');

/** @import {RunnerTask, RunnerTestFile} from 'vitest' */

/** @param {RunnerTask} task */
const childrenOf = (task) => (task.type === 'suite' ? task.tasks : undefined);

/** @param {RunnerTask} task */
function unshuffle(task) {
  task.shuffle = false;
  childrenOf(task)?.forEach(unshuffle);
}

/**
 * Orders a file's tests, and takes away their retries and repeats.
 * @param {RunnerTestFile} file
 */
function arrange(file) {
  /** @type {Map<RunnerTask, number>} */
  const positions = new Map();
  for (const { task, test } of testsOf(file)) {
    task.retry = task.repeats = 0;
    positions.set(task, sickbay.positionOf(test));
  }
  if (trial.order === 'usual' || trial.order === 'rules') unshuffle(file);
  if (trial.order === 'rules') trial.sortTree(/** @type {RunnerTask} */ (file), childrenOf, (task) => positions.get(task) ?? Infinity);
}

module.exports = { arrange };
