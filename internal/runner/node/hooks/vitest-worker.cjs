// Runs in Vitest's workers, which alone can see whether a failure is a test's own.
// Nothing is muted unless this says so, so a version that it does not fit fails closed.
'use strict';

const sickbay = require('./sickbay.cjs');
const { testsOf } = require('./vitest-tests.cjs');

/**
 * @import {RunnerTask, RunnerTestCase, RunnerTestFile, VitestTestRunner} from 'vitest'
 * @import {Result} from './vitest-tests.cjs'
 * @typedef {VitestTestRunner & {
 *   snapshotClient?: {getSnapshotState(file: string): {unmatched: Map<string, number>}}}} Runner
 */

// Read before a test can mock the file system or stub the environment.
const { notes } = sickbay.request();
const worker = process.env.VITEST_POOL_ID;

/**
 * Of each test to mute: its note, and how many of its errors came from its setup or body, once it has got that far.
 * @type {WeakMap<RunnerTestCase, {note: string, before: number, own?: number}>}
 */
const watched = new WeakMap();

/** @param {RunnerTestCase} task */
const countErrors = (task) => task.result?.errors?.length ?? 0;

/** @param {RunnerTestFile} file */
function plan(file) {
  for (const { task, action } of testsOf(file)) {
    if (task.mode !== 'run' || task.result) continue; // a result is Vitest's refusal of .only
    if (sickbay.leavesOut(action)) {
      leaveOut(task);
    } else if (sickbay.mutes(action)) {
      task.retry = 0;
      watched.set(task, { note: notes[action], before: 0 });
    }
  }
}

/**
 * Skips a task, and each group that then has nothing to run its hooks for.
 * @param {RunnerTask} task
 */
function leaveOut(task) {
  task.mode = 'skip';
  const parent = task.suite ?? task.file;
  if (parent !== task && !parent.result && parent.tasks.every(({ mode }) => mode !== 'run')) leaveOut(parent);
}

/**
 * Turns a muted test's own failure into a skip, which also keeps its unchecked snapshots from being obsolete.
 * @param {Runner} runner
 * @param {RunnerTestCase} task
 */
function settle(runner, task) {
  const result = /** @type {Result} */ (task.result);
  const watch = watched.get(task);
  result.sickbay = { worker };
  if (!watch || result.state !== 'fail') return;
  // A test that never began has the one error of an aroundEach's setup. A test.fails() that fails has passed.
  if (!task.fails && countErrors(task) > (watch.own ?? 1)) {
    result.sickbay.teardown = true;
    return;
  }
  result.sickbay.muted = true;
  result.state = task.mode = 'skip';
  result.note = `${watch.note}: ${result.errors?.[0]?.message}`.split('\n')[0];
  runner.snapshotClient?.getSnapshotState(task.file.filepath).unmatched.delete(task.id);
}

/**
 * Calls step before each call of a runner's method.
 * @template {'onCollected' | 'onBeforeTryTask' | 'onTaskFinished' | 'onAfterRunTask'} Name
 * @param {Runner} runner
 * @param {Name} name
 * @param {(first: Parameters<NonNullable<Runner[Name]>>[0]) => void} step
 */
function before(runner, name, step) {
  const method = runner[name];
  Object.assign(runner, {
    [name]: (/** @type {Parameters<NonNullable<Runner[Name]>>} */ ...args) => {
      step(args[0]);
      return method && Reflect.apply(method, runner, args);
    },
  });
}

/** @param {Runner} runner */
function attach(runner) {
  before(runner, 'onCollected', (files) => files.forEach(plan));
  // Between these two run beforeEach, the setup of fixtures, and the body. Every teardown comes later.
  before(runner, 'onBeforeTryTask', (task) => {
    const watch = watched.get(task);
    if (watch) watch.before = countErrors(task);
  });
  before(runner, 'onTaskFinished', (task) => {
    const watch = watched.get(task);
    if (watch) watch.own = (watch.own ?? 0) + countErrors(task) - watch.before;
  });
  before(runner, 'onAfterRunTask', (task) => settle(runner, task));
}

/**
 * @param {new (...args: any[]) => Runner} Base
 * @param {boolean} passWithNoTests as the user set it
 */
module.exports = (Base, passWithNoTests) =>
  class extends Base {
    #attached = false;

    /**
     * Vitest wraps a new runner's methods, to report tests and to bail out. Only by now can sickbay get ahead of that.
     * @param {string[]} paths
     */
    onBeforeCollect = (paths) => {
      if (!this.#attached) attach(this);
      this.#attached = true;
      this.config.passWithNoTests = passWithNoTests;
      return Base.prototype.onBeforeCollect?.call(this, paths);
    };
  };
