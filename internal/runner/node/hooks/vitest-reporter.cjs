// Reports true outcomes and errors outside tests, and labels muted failures for the user's own reporters.
'use strict';

const sickbay = require('./sickbay.cjs');
const { testsOf } = require('./vitest-tests.cjs');

/**
 * @import {RunnerTestCase, RunnerTestFile, RunnerTestSuite} from 'vitest'
 * @import {Reporter, ResolvedConfig, TestCase, TestModule, TestRunResult, TestSpecification} from 'vitest/node'
 * @import {Result} from './vitest-tests.cjs'
 * @typedef {ReturnType<typeof testsOf>[number]} Entry
 * @typedef {{name?: string, message?: string, stack?: string}} Thrown
 */

/**
 * The public objects hide a test's attempts, and cannot be labelled.
 * @param {TestModule} module
 */
const fileOf = (module) => /** @type {TestModule & {task: RunnerTestFile}} */ (module).task;

/**
 * Returns an error's stack without the frames that Vitest's console hides too.
 * @param {Thrown} error
 */
const trace = (error) =>
  String(error?.stack || error?.message || error).replace(/\n +at .*(\/node_modules\/(@vitest|vitest|vite|chai)\/|<anonymous>\)$).*/gm, '');

/** @param {Thrown} error */
const failure = (error) => ({ message: [error.name, error.message].filter(Boolean).join(': '), detail: trace(error) });

/** @param {readonly unknown[]} errors */
const detail = (errors) => /** @type {Thrown[]} */ (errors).map(trace).join('\n');

/**
 * Returns a name for a test that a person can read too.
 * @param {Entry} entry
 */
function key({ test: { project, scope, path, ordinal } }) {
  return [project, scope, ...path].filter(Boolean).join(' > ') + (ordinal ? ` #${ordinal}` : '');
}

/**
 * Returns the attempts of a test that ran. Vitest 4 keeps only their number and one list of errors.
 * @param {Result} result
 * @returns {{state: string, errors?: Thrown[], duration?: number, retryIndex: number}[]}
 */
function attemptsOf({ attempts, state, errors = [], duration, retryCount = 0, sickbay: said }) {
  if (attempts?.length) return attempts;
  const earlier = Array.from({ length: retryCount }, (_, i) => ({ state: 'fail', errors: errors.slice(i, i + 1), retryIndex: i }));
  return [...earlier, { state: said?.muted ? 'fail' : state, errors: errors.slice(retryCount), duration, retryIndex: retryCount }];
}

/** @param {RunnerTestCase} task */
function attachmentsOf({ annotations, artifacts }) {
  const all = [...annotations.map((a) => a.attachment), ...artifacts.flatMap((a) => a.attachments ?? [])];
  const files = all.flatMap((a) => (a?.path && !/^https?:/.test(a.path) ? [a.path] : []));
  const { trial } = sickbay.request();
  if (!trial) return files.map(sickbay.relative);
  return trial.keep ? files : [];
}

/**
 * Reports a test that Vitest is done with.
 * @param {Entry} entry
 * @param {Result} result
 */
function report(entry, result) {
  const { task, test, action } = entry;
  const attempts = attemptsOf(result);
  for (const attempt of attempts) {
    const outcome = { pass: 'passed', skip: 'skipped' }[attempt.state] ?? 'failed';
    sickbay.write('attempt', {
      ...test,
      key: key(entry),
      action,
      outcome,
      failures: outcome === 'failed' ? attempt.errors?.map(failure) : [],
      retry: attempt.retryIndex > 0,
      worker: result.sickbay?.worker,
      seconds: (attempt.duration ?? 0) / 1000,
      attachments: attempt === attempts.at(-1) ? attachmentsOf(task) : [],
    });
  }
  if (result.sickbay?.muted) {
    label(task, sickbay.request().notes[action]);
  } else if (result.state === 'fail' && sickbay.mutes(action)) {
    const why = result.sickbay?.foreign ?? "failed before it began, or where sickbay's hook has no effect";
    sickbay.write('error', { scope: test.scope, message: `${task.name} ${why}`, detail: detail(result.errors?.slice(-1) ?? []) });
  }
}

/**
 * Of a skipped test, the JSON report shows only the errors' stacks, and the JUnit report only the annotations.
 * @param {RunnerTestCase} task
 * @param {string} note
 */
function label(task, note) {
  for (const error of task.result?.errors ?? []) {
    task.annotations.push({ type: note, message: failure(error).message });
    error.stack = `${note}: ${trace(error)}`;
  }
}

/**
 * Reports the errors of a file or group: of loading, shared hooks and obsolete snapshots.
 * @param {RunnerTestSuite} suite
 */
function reportSuite(suite) {
  if (suite.result?.errors?.length) {
    const message = `${suite === suite.file ? 'the file' : `the group ${suite.name}`} failed outside its tests`;
    sickbay.write('error', { scope: sickbay.relative(suite.file.filepath), message, detail: detail(suite.result.errors) });
  }
  for (const task of suite.tasks) if (task.type === 'suite') reportSuite(task);
}

/** @implements {Reporter} */
class SickbayReporter {
  #config;
  /** @type {readonly TestSpecification[]} */
  #files = [];
  /** @type {Map<string, Entry>} tests that are to run and have no result yet, by Vitest's ID */
  #waiting = new Map();

  /** @param {ResolvedConfig} config */
  constructor(config) {
    this.#config = config;
  }

  /** @param {TestRunResult} collected */
  list({ testModules, unhandledErrors }) {
    for (const { test, action } of testModules.map(fileOf).flatMap(testsOf)) {
      sickbay.write('attempt', { ...test, action, outcome: 'skipped' });
    }
    this.onTestRunEnd(testModules, unhandledErrors);
  }

  /** @param {readonly TestSpecification[]} files */
  onTestRunStart(files) {
    this.#files = files;
  }

  /**
   * Only now can a deliberate skip be told from that of a bail-out or a failed beforeAll.
   * @param {TestModule} module
   */
  onTestModuleCollected(module) {
    const entries = testsOf(fileOf(module));
    sickbay.write('planned', { keys: entries.map(key) });
    for (const entry of entries) {
      if (['skip', 'todo'].includes(entry.task.mode)) report(entry, { state: 'skip' });
      else this.#waiting.set(entry.task.id, entry);
    }
  }

  /** @param {Pick<TestCase, 'id'>} test */
  onTestCaseResult({ id }) {
    const entry = this.#waiting.get(id);
    /** @type {Result | undefined} */
    const result = entry?.task.result;
    // "pending" is a test's own call of skip(). Any other test without an outcome stays planned but not run.
    if (!entry || !result || !(result.pending || result.sickbay?.muted || ['pass', 'fail'].includes(result.state))) return;
    this.#waiting.delete(id);
    report(entry, result);
  }

  /**
   * @param {readonly TestModule[]} modules
   * @param {readonly unknown[]} errors
   */
  onTestRunEnd(modules, errors) {
    for (const id of this.#waiting.keys()) this.onTestCaseResult({ id }); // one that is refused has no event
    modules.map(fileOf).forEach(reportSuite);
    for (const { moduleId, testModule } of this.#files) {
      // Vitest 4 announces the files of other shards too.
      if (testModule ? ['queued', 'pending'].includes(testModule.state()) : !this.#config.shard) {
        sickbay.write('error', { scope: sickbay.relative(moduleId), message: 'the file did not run to its end' });
      }
    }
    if (errors.length > 0 && !this.#config.dangerouslyIgnoreUnhandledErrors) {
      sickbay.write('error', { message: 'the run failed outside its tests', detail: detail(errors) });
    }
    sickbay.write('end');
  }
}

module.exports = SickbayReporter;
