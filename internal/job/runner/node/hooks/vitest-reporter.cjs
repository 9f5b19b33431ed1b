// Reports true outcomes and errors outside tests, and labels muted failures for the user's own reporters.
'use strict';

const sickbay = require('./sickbay.cjs');
const { Overlaps } = require('./overlaps.cjs');
const { takeSkipLocation } = require('./vitest-skips.cjs');
const { testsOf } = require('./vitest-tests.cjs');

/**
 * @import {RunnerTestCase, RunnerTestFile, RunnerTestSuite} from 'vitest'
 * @import {Reporter, TestCase, TestModule, TestRunResult, TestSpecification, Vitest} from 'vitest/node'
 * @import {PlainSkips} from './plain-skips.cjs'
 * @import {Result} from './vitest-tests.cjs'
 * @typedef {ReturnType<typeof testsOf>[number]} Entry
 * @typedef {{method: string, file: string, line: number, column: number}} Frame
 * @typedef {{name?: string, message?: string, stack?: string, stacks?: Frame[]}} Thrown
 */

/**
 * The public objects hide a test's attempts, and cannot be labelled.
 * @param {TestModule} module
 */
const fileOf = (module) => /** @type {TestModule & {task: RunnerTestFile}} */ (module).task;

/**
 * Returns an error's stack. A browser's has addresses that differ in each run, so that is made anew from Vitest's reading of it.
 * @param {Thrown} error
 */
function stackOf(error) {
  const stack = String(error?.stack || error?.message || error);
  if (!error?.stacks || !/https?:\/\/.*:\d+:\d+\)?$/m.test(stack)) return stack;
  const frames = error.stacks.map(({ method, file, line, column }) => `    at ${method || '<top>'} (${file}:${line}:${column})`);
  return [`${error.name}: ${error.message}`, ...frames].join('\n');
}

/**
 * Returns an error's stack without the frames that Vitest's console hides too.
 * @param {Thrown} error
 */
const trace = (error) => stackOf(error).replace(/\n +at .*(\/node_modules\/(@vitest|vitest|vite|chai)\/|<anonymous>\)$).*/gm, '');

/** @param {Thrown} error */
const failure = (error) => ({ message: [error.name, error.message].filter(Boolean).join(': '), detail: trace(error) });

/** @param {readonly unknown[]} errors */
const detail = (errors) => /** @type {Thrown[]} */ (errors).map(trace).join('\n');

/**
 * Returns a name for a test that a person can read too.
 * @param {Entry} entry
 */
function key({ test: { project, scope, path, ordinal } }) {
  return [project, scope, ...sickbay.lasting(path)].filter(Boolean).join(' > ') + (ordinal ? ` #${ordinal}` : '');
}

/**
 * Returns the attempts of a test that ran. Before version 5, Vitest keeps only their number and one list of errors.
 * @param {Result} result
 * @returns {{state: string, errors?: Thrown[], duration?: number, retryIndex: number}[]}
 */
function attemptsOf({ attempts, state, errors = [], duration, retryCount = 0, sickbay: said }) {
  if (attempts?.length) return attempts;
  const earlier = Array.from({ length: retryCount }, (_, i) => ({ state: 'fail', errors: errors.slice(i, i + 1), retryIndex: i }));
  return [...earlier, { state: said?.muted ? 'fail' : state, errors: errors.slice(retryCount), duration, retryIndex: retryCount }];
}

/** @param {RunnerTestCase} task */
function attachmentsOf({ annotations = [], artifacts = [] }) {
  const all = [...annotations.map((a) => a.attachment), ...artifacts.flatMap((a) => a.attachments ?? [])];
  const files = all.flatMap((a) => (a?.path && !/^https?:/.test(a.path) ? [a.path] : []));
  const { trial } = sickbay.request();
  if (!trial) return files.map(sickbay.relative);
  return trial.keep ? files : [];
}

/**
 * Returns the action that was taken on a test. A rule gets no credit for a test that was skipped anyway,
 * or that ran where no worker is hooked.
 * @param {Entry} entry
 * @param {Result} result
 * @returns {sickbay.Action}
 */
function actionTaken({ task, action }, { state }) {
  if (!sickbay.leavesOut(action) || task.leftOutBySickbay) return action;
  return action === 'omit' && state === 'skip' ? action : 'run';
}

/**
 * Reports a test that Vitest is done with.
 * @param {Entry} entry
 * @param {Result} result
 * @param {{selfSkipped?: boolean, concurrent?: boolean}} [marks]
 */
function report(entry, result, marks) {
  const { task, test, action } = entry;
  const attempts = attemptsOf(result);
  for (const attempt of attempts) {
    const outcome = { pass: 'passed', skip: 'skipped' }[attempt.state] ?? 'failed';
    sickbay.write('attempt', {
      ...test,
      ...marks,
      key: key(entry),
      action: actionTaken(entry, result),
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
  } else if (result.state === 'fail' && action !== 'run') {
    const why = result.sickbay?.foreign ?? "failed before it began, or where sickbay's hook has no effect";
    sickbay.write('error', { scope: test.scope, message: `${task.name} ${why}`, detail: detail(result.errors?.slice(-1) ?? []) });
  }
}

/**
 * Of a skipped test, the JSON report shows only the errors' stacks, and the JUnit report only the annotations,
 * which came with version 3.2.
 * @param {RunnerTestCase} task
 * @param {string} note
 */
function label(task, note) {
  for (const error of task.result?.errors ?? []) {
    task.annotations?.push({ type: note, message: failure(error).message });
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

/**
 * Fails a file without tests, as a worker that is not hooked would have but for sickbay's passWithNoTests.
 * @param {RunnerTestFile} file
 */
function refuseIfEmpty(file) {
  if (file.tasks.length > 0 || file.result?.state === 'fail' || file.pool === 'typescript') return;
  sickbay.write('error', { scope: sickbay.relative(file.filepath), message: 'the file has no tests' });
}

/** @param {TestModule} module */
const isUnfinished = (module) => ['queued', 'pending'].includes(module.state());

/** @implements {Reporter} */
class SickbayReporter {
  #vitest;
  #plainSkips;
  /** The user's passWithNoTests, which sickbay turns on so that a shard may be empty. */
  #allowsEmptyFiles;
  /** @type {InstanceType<typeof Overlaps<string>>} */
  #overlaps = new Overlaps();
  /** @type {readonly TestSpecification[]} */
  #files = [];
  /** @type {Map<string, Entry>} tests that are to run or be left out and have no result yet, by Vitest's ID */
  #waiting = new Map();

  /**
   * @param {Vitest} vitest
   * @param {InstanceType<typeof PlainSkips>} plainSkips
   */
  constructor(vitest, plainSkips) {
    this.#vitest = vitest;
    this.#plainSkips = plainSkips;
    this.#allowsEmptyFiles = vitest.config.passWithNoTests;
  }

  /** @param {TestRunResult} collected */
  list({ testModules, unhandledErrors }) {
    for (const { test, action } of testModules.map(fileOf).flatMap(testsOf)) {
      sickbay.write('attempt', { ...test, action, outcome: 'skipped' });
    }
    this.onTestRunEnd(testModules, unhandledErrors);
  }

  /** Reports whether an exit before the end of the run leaves no test unfinished, and says what that loses. */
  cutsNoTestShort() {
    if (this.#files.some(({ testModule }) => testModule && isUnfinished(testModule))) return false;
    sickbay.write('unrecorded', { message: 'Vitest exited before the end of its run' });
    return true;
  }

  /** @param {readonly TestSpecification[]} files */
  onTestRunStart(files) {
    this.#files = files;
  }

  /**
   * Only now can a declared skip be told from that of a bail-out or a failed beforeAll.
   * A test that is left out waits for its turn, since its place in the order says which skips it may have caused.
   * @param {TestModule} module
   */
  onTestModuleCollected(module) {
    const entries = testsOf(fileOf(module));
    sickbay.write('planned', { keys: entries.map(key) });
    for (const entry of entries) {
      const declaredSkipped = ['skip', 'todo'].includes(entry.task.mode) && !entry.task.leftOutBySickbay;
      if (declaredSkipped) report(entry, { state: 'skip' });
      else this.#waiting.set(entry.task.id, entry);
    }
  }

  /** @param {Pick<TestCase, 'id'>} test */
  onTestCaseReady({ id }) {
    const entry = this.#waiting.get(id);
    if (entry) this.#overlaps.begin(id, entry.test, entry.action);
  }

  /** @param {Pick<TestCase, 'id'>} test */
  onTestCaseResult({ id }) {
    const entry = this.#waiting.get(id);
    // Vitest announces a test without running it if a hook has changed its mode, and also once it has bailed out.
    const skippedByHook = entry && !entry.task.result && !Reflect.get(this.#vitest, 'isCancelling');
    this.#settle(id, skippedByHook ? { state: 'skip', pending: true } : entry?.task.result);
  }

  /**
   * Has Vitest map a browser's stacks to the source, which before version 5 it does only as it prints them.
   * @param {RunnerTestCase} task
   */
  #readStacks({ file, result }) {
    const { browser, config } = this.#vitest.getProjectByName(file.projectName ?? '');
    for (const error of result?.errors ?? []) browser?.parseErrorStacktrace(error, { frameFilter: config.onStackTrace });
  }

  /**
   * Reports a test if it has an outcome. Otherwise it stays planned but not run.
   * @param {string} id
   * @param {Result | undefined} result in which "pending" means that the test skipped itself
   */
  #settle(id, result) {
    const entry = this.#waiting.get(id);
    if (!entry) return;
    const concurrent = this.#overlaps.end(id);
    if (entry.task.file.pool === 'browser') this.#readStacks(entry.task);
    if (entry.task.leftOutBySickbay) {
      report(entry, { state: 'skip' }, { concurrent });
    } else if (result?.pending) {
      report(entry, result, { concurrent, selfSkipped: !this.#plainSkips.has(takeSkipLocation(entry.task)) });
    } else if (result && (result.sickbay?.muted || ['pass', 'fail'].includes(result.state))) {
      report(entry, result, { concurrent });
    } else {
      return;
    }
    this.#waiting.delete(id);
  }

  /**
   * @param {readonly TestModule[]} modules
   * @param {readonly unknown[]} errors
   */
  onTestRunEnd(modules, errors) {
    const { config } = this.#vitest;
    for (const [id, { task }] of this.#waiting) this.#settle(id, task.result); // one that is refused has no event
    modules.map(fileOf).forEach(reportSuite);
    if (config.passWithNoTests && !this.#allowsEmptyFiles) modules.map(fileOf).forEach(refuseIfEmpty);
    for (const { moduleId, testModule } of this.#files) {
      const scope = sickbay.relative(moduleId);
      if (testModule && isUnfinished(testModule)) sickbay.write('error', { scope, message: 'the file did not run to its end' });
      // Before version 5, Vitest announces the files of other shards too.
      if (!testModule && !config.shard) sickbay.write('unrecorded', { scope, message: 'the file never began' });
    }
    if (errors.length > 0 && !config.dangerouslyIgnoreUnhandledErrors) {
      sickbay.write('error', { message: 'the run failed outside its tests', detail: detail(errors) });
    }
    sickbay.write('end');
  }
}

module.exports = SickbayReporter;
