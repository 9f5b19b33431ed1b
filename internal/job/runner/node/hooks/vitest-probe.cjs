// Runs Vitest's tests under a trial's probe, in a worker on Node. Only trials load this.
'use strict';

const sickbay = require('./sickbay.cjs');
const { Probe } = require('./probe.cjs');
const { testsOf } = require('./vitest-tests.cjs');

/**
 * @import {RunnerTask, RunnerTestCase, RunnerTestSuite} from 'vitest'
 * @import {Runner} from './vitest-muting.cjs'
 *
 * @typedef {object} Internals what the worker's own Vitest has to give
 * @property {typeof globalThis} global
 * @property {{useRealTimers(): unknown}} vi
 * @property {(test: RunnerTask) => unknown} getFn
 * @property {(suite: RunnerTestSuite) => Record<string, unknown[]> | undefined} getHooks
 */

/**
 * Returns the modules that a worker has run. Before version 4, it has them by the second name.
 * @param {any} runner
 * @returns {[string, unknown][]}
 */
function modulesOf({ workerState }) {
  /** @type {Map<string, {exports: unknown}>} */
  const modules = workerState?.evaluatedModules?.idToModuleMap ?? workerState?.moduleCache ?? new Map();
  return Array.from(modules, ([id, module]) => [id, module.exports]);
}

/**
 * @param {RunnerTask} task
 * @returns {RunnerTask | undefined}
 */
function firstTestIn(task) {
  if (task.type !== 'suite') return task.mode === 'run' ? task : undefined;
  return task.tasks.map(firstTestIn).find(Boolean);
}

/**
 * @param {RunnerTask} task
 * @returns {RunnerTestSuite[]} outermost first
 */
function suitesAround(task) {
  const parent = task.suite ?? task.file;
  return parent === task ? [] : [...suitesAround(parent), parent];
}

/**
 * Reports whether a group has hooks that run once for all its tests.
 * @param {RunnerTestSuite} suite
 * @param {Internals} internals
 */
const sharesHooks = (suite, { getHooks }) =>
  ['beforeAll', 'afterAll', 'aroundAll'].some((name) => getHooks(suite)?.[name]?.length);

/**
 * Hooks a runner that has yet to load a test file.
 * @param {Runner} runner
 * @param {Internals} internals
 */
function attachProbe(runner, internals) {
  const { global, vi, getFn, getHooks } = internals;
  const { config } = /** @type {{config: any}} */ (runner);
  const probe = new Probe({
    global,
    modules: () => modulesOf(runner),
    isolated: config.isolate !== false && config.poolOptions?.[config.pool]?.isolate !== false,
    // A file can change these by vi.setConfig.
    get tidies() {
      return { calls: config.clearMocks, implementations: config.mockReset, spies: config.restoreMocks };
    },
    useRealTimers: () => vi.useRealTimers(),
  });

  /** @type {WeakMap<RunnerTask, sickbay.Test>} */
  const identities = new WeakMap();
  /** @type {Map<RunnerTask, () => void>} the means to end what is running */
  const ends = new Map();
  /** @param {RunnerTask} task */
  const end = (task) => {
    ends.get(task)?.();
    ends.delete(task);
  };
  /** Vitest tells nothing of the end of a test that skips itself, so the next thing that it does ends that. */
  const endSkipped = () => [...ends.keys()].filter(({ type, mode }) => type === 'test' && mode === 'skip').forEach(end);
  /** @param {RunnerTestSuite[]} suites */
  const hooksOf = (suites) => suites.flatMap((suite) => Object.values(getHooks(suite) ?? {}).flat());

  const { importFile, onCollected, onBeforeRunSuite, onAfterRunSuite, onBeforeTryTask, onAfterRunTask } = runner;
  runner.importFile = async (path, source) => {
    const scope = sickbay.relative(path);
    if (source === 'setup') probe.seedLoading(scope);
    const endLoading = source === 'setup' ? undefined : probe.beginLoading({ scope, project: config.name ?? '' });
    try {
      return await importFile.call(runner, path, source);
    } finally {
      endLoading?.();
    }
  };
  runner.onCollected = (files) => {
    for (const { task, test } of files.flatMap(testsOf)) identities.set(task, test);
    return onCollected?.call(runner, files);
  };
  runner.onBeforeRunSuite = async (suite) => {
    endSkipped();
    await onBeforeRunSuite?.call(runner, suite);
    const first = firstTestIn(suite);
    if (!first || (suite !== suite.file && !sharesHooks(suite, internals))) return;
    const suites = [...suitesAround(suite), suite];
    const name = suites.map((each) => each.name).join('\0');
    ends.set(suite, probe.beginGroup(name, () => [...hooksOf(suites), getFn(first)]));
  };
  runner.onAfterRunSuite = (suite) => {
    endSkipped();
    end(suite);
    return onAfterRunSuite?.call(runner, suite);
  };
  // Vitest's own step comes between the two, since it resets mocks, and that is neither test's doing.
  runner.onBeforeTryTask = async (/** @type {RunnerTestCase} */ task, options) => {
    endSkipped();
    end(task);
    await onBeforeTryTask?.call(runner, task, options);
    const identity = identities.get(task);
    if (!identity) return;
    const functions = () => [...hooksOf(suitesAround(task)), getFn(task)];
    ends.set(task, probe.beginTest(() => identity, { round: options.repeats, concurrent: task.concurrent, functions }));
  };
  runner.onAfterRunTask = (task) => {
    end(task);
    return onAfterRunTask?.call(runner, task);
  };
}

module.exports = { attachProbe, sharesHooks };
