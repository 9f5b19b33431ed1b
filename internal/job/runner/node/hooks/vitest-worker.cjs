// Runs in Vitest's workers, which alone can see whether a failure is a test's own.
// Nothing is muted unless this says so, so a version that it does not fit fails closed.
'use strict';

const sickbay = require('./sickbay.cjs');
const { troubleFromNow, watchSharedFixtures } = require('./vitest-fixtures.cjs');
const { noteSkips } = require('./vitest-skips.cjs');
const { follow, watchErrors } = require('./vitest-strays.cjs');
const { testsOf } = require('./vitest-tests.cjs');

/**
 * @import {RunnerTask, RunnerTestCase, RunnerTestFile, VitestTestRunner} from 'vitest'
 * @import {Result} from './vitest-tests.cjs'
 * @typedef {VitestTestRunner & {
 *   snapshotClient?: {getSnapshotState(file: string): {unmatched: Map<string, number>, _uncheckedKeys?: Set<string>}}}} Runner
 */

// Read before a test can mock the file system or stub the environment.
const { notes, trial } = sickbay.request();
const worker = process.env.VITEST_POOL_ID;
const arrange = trial && require('./vitest-order.cjs').arrange;

/**
 * Of each test to mute: its note, how many attempts got as far as its setup or body, and how many of its errors came from those.
 * If some are known not to be its own, foreign says how.
 * @type {WeakMap<RunnerTestCase, {note: string, before: number, began: number, own: number, trouble?: () => boolean,
 *   stopWatching?: () => void, foreign?: string}>}
 */
const watched = new WeakMap();
let watching = false;

const SHARED_FIXTURE = 'failed in a fixture of its file or worker';

/** @param {RunnerTestCase} task */
const countErrors = (task) => task.result?.errors?.length ?? 0;

/**
 * @param {RunnerTestFile} file
 * @param {unknown} test Vitest's function
 */
function plan(file, test) {
  const entries = testsOf(file);
  const skipsMatter = entries.some(({ action }) => action !== 'run');
  for (const { task, action } of entries) {
    if (task.mode !== 'run' || task.result) continue; // a result is Vitest's refusal of .only
    if (skipsMatter) noteSkips(task);
    if (sickbay.leavesOut(action)) {
      task.leftOutBySickbay = true;
      leaveOut(task);
    } else if (sickbay.mutes(action) && watchSharedFixtures(test)) {
      if (action !== 'watch') task.retry = 0;
      watching = true;
      watched.set(task, { note: notes[action], before: 0, began: 0, own: 0 });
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
  if (watch && result.errors?.length === 0) delete result.errors; // as it was before it was watched
  if (!watch || result.state !== 'fail') return;
  const neverBegan = Math.max((result.retryCount ?? 0) + 1 - watch.began, 0);
  if (neverBegan > 0 && watch.trouble?.()) watch.foreign ??= SHARED_FIXTURE;
  // An attempt that never began has the one error of an aroundEach's setup. A test.fails() that fails has passed.
  if (!task.fails && countErrors(task) > watch.own + neverBegan) watch.foreign ??= 'was followed by a teardown error';
  result.sickbay.foreign = watch.foreign;
  if (watch.foreign) return;
  result.sickbay.muted = true;
  result.state = task.mode = 'skip';
  result.note = `${watch.note}: ${result.errors?.[0]?.message}`.split('\n')[0];
  runner.snapshotClient?.getSnapshotState(task.file.filepath).unmatched.delete(task.id);
}

/**
 * Calls step before each call of a runner's method.
 * @template {'onCollected' | 'onBeforeRunTask' | 'onBeforeTryTask' | 'onTaskFinished' | 'onAfterRunTask' | 'onBeforeRunFiles' | 'onAfterRunSuite'} Name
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

/**
 * @param {Runner} runner
 * @param {unknown} test Vitest's function
 */
function attach(runner, test) {
  before(runner, 'onCollected', (files) => files.forEach((file) => plan(file, test)));
  before(runner, 'onBeforeRunTask', (task) => {
    const watch = watched.get(task);
    if (watch) watch.trouble = troubleFromNow();
  });
  // Between these two run beforeEach, the setup of fixtures, and the body. Every teardown comes later.
  before(runner, 'onBeforeTryTask', (task) => {
    if (watching) follow(task);
    const watch = watched.get(task);
    if (!watch) return;
    watch.before = countErrors(task);
    watch.stopWatching = watchErrors(task, () => (watch.foreign ??= 'was charged with a failed expectation that is not its own'));
  });
  before(runner, 'onTaskFinished', (task) => {
    const watch = watched.get(task);
    if (!watch) return;
    watch.stopWatching?.();
    watch.began++;
    watch.own += countErrors(task) - watch.before;
    if (watch.trouble?.()) watch.foreign ??= SHARED_FIXTURE;
  });
  before(runner, 'onAfterRunTask', (task) => settle(runner, task));
  if (!arrange) return;
  // By now the reporter has the tests in source order, by which namesakes are numbered.
  before(runner, 'onBeforeRunFiles', (files) => files.forEach(arrange));
  // Where it may not update snapshots, Vitest fails a file for its obsolete ones.
  before(runner, 'onAfterRunSuite', (suite) => {
    if (suite === suite.file && suite.mode !== 'skip') runner.snapshotClient?.getSnapshotState(suite.file.filepath)._uncheckedKeys?.clear();
  });
}

/**
 * @param {new (...args: any[]) => Runner} Base
 * @param {unknown} test Vitest's function
 * @param {boolean} passWithNoTests as the user set it
 */
module.exports = (Base, test, passWithNoTests) =>
  class extends Base {
    #attached = false;
    #inherited = /** @type {Runner} */ (this).onBeforeCollect;

    /**
     * Vitest wraps a new runner's methods, to report tests and to bail out. Only by now can sickbay get ahead of that.
     * @param {string[]} paths
     */
    onBeforeCollect = (paths) => {
      if (!this.#attached) attach(this, test);
      this.#attached = true;
      this.config.passWithNoTests = passWithNoTests;
      return this.#inherited?.call(this, paths);
    };
  };
