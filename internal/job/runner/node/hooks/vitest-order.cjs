// Puts a file's tests in a trial's order, in Vitest's workers and in a browser.
'use strict';

const trial = require('./trial.cjs');

/** @import {RunnerTask, RunnerTestFile, RunnerTestSuite} from 'vitest' */

/** @param {RunnerTask} task */
const childrenOf = (task) => (task.type === 'suite' ? task.tasks : undefined);

/** @param {RunnerTask} task */
function unshuffle(task) {
  task.shuffle = false;
  childrenOf(task)?.forEach(unshuffle);
}

/** @param {RunnerTask} task */
function setRounds(task) {
  if (task.type === 'test') Object.assign(task, { retry: 0, repeats: trial.rounds - 1 });
  childrenOf(task)?.forEach(setRounds);
}

/**
 * Puts the tests of each group that has no shared hooks in the group's place, so that other tests can come between them.
 * Vitest finds a test's name and its other hooks through its "suite", which stays as it is.
 * @param {RunnerTask} task
 * @param {(suite: RunnerTestSuite) => boolean} sharesHooks
 * @returns {RunnerTask[]}
 */
function dissolved(task, sharesHooks) {
  if (task.type !== 'suite') return [task];
  const tasks = task.tasks.flatMap((child) => dissolved(child, sharesHooks));
  const isNeeded = task === task.file || task.mode !== 'run' || task.result || sharesHooks(task);
  if (!isNeeded) return tasks;
  task.tasks = tasks;
  return [task];
}

/**
 * Orders a file's tests, takes away their retries, and gives them the trial's rounds.
 * @param {RunnerTestFile} file
 * @param {(test: RunnerTask) => number} positionOf
 * @param {(suite: RunnerTestSuite) => boolean} [sharesHooks] reports whether a group has hooks that run once for all its tests
 */
function arrange(file, positionOf, sharesHooks = () => true) {
  setRounds(file);
  if (trial.order === 'usual' || trial.order === 'rules') unshuffle(file);
  if (trial.order !== 'rules') return;
  dissolved(file, sharesHooks);
  trial.sortTree(/** @type {RunnerTask} */ (file), childrenOf, positionOf);
}

module.exports = { arrange };
