// Puts a file's tests in a trial's order, in Vitest's workers and in a browser.
'use strict';

const trial = require('./trial.cjs');

/** @import {RunnerTask, RunnerTestFile} from 'vitest' */

/** @param {RunnerTask} task */
const childrenOf = (task) => (task.type === 'suite' ? task.tasks : undefined);

/** @param {RunnerTask} task */
function unshuffle(task) {
  task.shuffle = false;
  childrenOf(task)?.forEach(unshuffle);
}

/** @param {RunnerTask} task */
function runOnce(task) {
  if (task.type === 'test') task.retry = task.repeats = 0;
  childrenOf(task)?.forEach(runOnce);
}

/**
 * Orders a file's tests, and takes away their retries and repeats.
 * @param {RunnerTestFile} file
 * @param {(test: RunnerTask) => number} positionOf
 */
function arrange(file, positionOf) {
  runOnce(file);
  if (trial.order === 'usual' || trial.order === 'rules') unshuffle(file);
  if (trial.order === 'rules') trial.sortTree(/** @type {RunnerTask} */ (file), childrenOf, positionOf);
}

module.exports = { arrange };
