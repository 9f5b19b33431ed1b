// Runs beside Vitest's tests, where alone it can be seen whether a failure is a test's own.
// Nothing is muted unless this says so, so a version that it does not fit fails closed.
//
// A browser runs this file and all that it requires, so none of them may use Node's modules.
'use strict';

const { prepareFixtures, troubleFromNow } = require('./vitest-fixtures.cjs');

/**
 * @import {RunnerTask, RunnerTestCase, RunnerTestFile, VitestTestRunner} from 'vitest'
 * @import {Choices, Result, Task} from './vitest-tests.cjs'
 * @typedef {VitestTestRunner & {
 *   snapshotClient?: {getSnapshotState(file: string): {unmatched: Map<string, number>, _uncheckedKeys?: Set<string>}}}} Runner
 */

/**
 * @typedef {object} Host what differs between a worker of Node's and a page in a browser
 * @property {unknown} test Vitest's function
 * @property {WeakMapConstructor} WeakMap that of the realm in which Vitest runs
 * @property {boolean} mayMute whether the request could mute any test
 * @property {(file: RunnerTestFile) => Choices | Promise<Choices>} choicesFor
 * @property {() => string | undefined} worker returns the name of the worker
 * @property {(task: RunnerTestCase, onStray: (how: string) => void) => () => void} watchErrors starts to look out for errors
 *   that may not be a test's own, and returns a function that stops that
 * @property {(task: RunnerTestCase) => void} [follow] is called as each test begins, if any is to be muted
 * @property {(task: RunnerTestCase) => void} [noteSkips]
 * @property {typeof import('./vitest-order.cjs').arrange} [arrange] is set in a trial
 * @property {(suite: import('vitest').RunnerTestSuite) => boolean} [sharesHooks]
 */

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
 * @param {RunnerTask} task
 * @returns {Task[]}
 */
const testsIn = (task) => (task.type === 'test' ? [task] : task.tasks.flatMap(testsIn));

/**
 * @param {Task[]} tasks a file's
 * @param {Choices} choices
 * @param {Host} host
 * @param {(tasks: Task[]) => boolean} watchSharedFixtures
 */
function plan(tasks, choices, host, watchSharedFixtures) {
  const skipsMatter = tasks.some(({ id }) => choices[id].leftOut || choices[id].note);
  const canMute = tasks.some(({ id }) => choices[id].note) && watchSharedFixtures(tasks);
  for (const task of tasks) {
    if (task.mode !== 'run' || task.result) continue; // a result is Vitest's refusal of .only
    const { leftOut, note, keepsRetries } = choices[task.id];
    if (skipsMatter) host.noteSkips?.(task);
    if (leftOut) {
      task.leftOutBySickbay = true;
      leaveOut(task);
    } else if (note && canMute) {
      if (!keepsRetries) task.retry = 0;
      watching = true;
      watched.set(task, { note, before: 0, began: 0, own: 0 });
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
 * @param {string | undefined} worker
 */
function settle(runner, task, worker) {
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
 * @template {'onBeforeRunTask' | 'onBeforeTryTask' | 'onTaskFinished' | 'onAfterRunTask' | 'onBeforeRunFiles'
 *   | 'onAfterRunSuite'} Name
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
 * Hooks a runner that has yet to load a test file.
 * @param {Runner} runner
 * @param {Host} host
 */
function attach(runner, host) {
  const watchSharedFixtures = host.mayMute ? prepareFixtures(runner, host) : () => false;
  /** @type {WeakMap<RunnerTestFile, Choices>} */
  const chosen = new WeakMap();
  const { onCollected } = runner;
  runner.onCollected = async (files) => {
    for (const file of files) {
      const choices = await host.choicesFor(file);
      chosen.set(file, choices);
      plan(testsIn(file), choices, host, watchSharedFixtures);
    }
    return onCollected?.call(runner, files);
  };
  before(runner, 'onBeforeRunTask', (task) => {
    const watch = watched.get(task);
    if (watch) watch.trouble = troubleFromNow();
  });
  // Between these two run beforeEach, the setup of fixtures, and the body. Every teardown comes later.
  before(runner, 'onBeforeTryTask', (task) => {
    if (watching) host.follow?.(task);
    const watch = watched.get(task);
    if (!watch) return;
    watch.before = countErrors(task);
    watch.stopWatching = host.watchErrors(task, (how) => (watch.foreign ??= how));
  });
  before(runner, 'onTaskFinished', (task) => {
    const watch = watched.get(task);
    if (!watch) return;
    watch.stopWatching?.();
    watch.began++;
    watch.own += countErrors(task) - watch.before;
    if (watch.trouble?.()) watch.foreign ??= SHARED_FIXTURE;
  });
  before(runner, 'onAfterRunTask', (task) => settle(runner, task, host.worker()));
  const { arrange } = host;
  if (!arrange) return;
  const { beginRound, endRounds } = require('./vitest-rounds.cjs');
  // By now the reporter has the tests in source order, by which namesakes are numbered.
  before(runner, 'onBeforeRunFiles', (files) => {
    for (const file of files) arrange(file, ({ id }) => chosen.get(file)?.[id].position ?? Infinity, host.sharesHooks);
  });
  before(runner, 'onBeforeTryTask', beginRound);
  before(runner, 'onAfterRunTask', endRounds);
  // Where it may not update snapshots, Vitest fails a file for its obsolete ones.
  before(runner, 'onAfterRunSuite', (suite) => {
    if (suite !== suite.file || suite.mode === 'skip') return;
    runner.snapshotClient?.getSnapshotState(suite.file.filepath)._uncheckedKeys?.clear();
  });
}

module.exports = { attach };
