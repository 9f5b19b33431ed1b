// Reports true outcomes, and keeps out of Playwright's verdict the failures that a worker has vouched for.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const sickbay = require('./sickbay.cjs');
const { Overlaps } = require('./overlaps.cjs');
const { PlainSkips } = require('./plain-skips.cjs');
const { NOT_MUTED, actionsFile, identify, inPlaywright } = require('./playwright-shared.cjs');

/**
 * @import {FullConfig, Reporter, Suite, TestCase, TestError, TestResult} from '@playwright/test/reporter'
 * @import {Action, Failure} from './sickbay.cjs'
 */

/**
 * @param {TestError} error
 * @returns {Failure}
 */
function failure(error) {
  return { message: error.message ?? error.value ?? '', detail: error.stack };
}

/**
 * Returns the paths of an attempt's attachments. Those of sickbay's own runs are gone with the run, unless a trial keeps them.
 * @param {TestResult} result
 * @param {boolean} failed
 */
function attachmentsOf({ attachments }, failed) {
  const { aside, trial } = sickbay.request();
  const files = attachments.flatMap((a) => a.path ?? []);
  if (!aside) return files.map(sickbay.relative);
  if (!trial?.keep || !failed) return [];
  fs.mkdirSync(trial.keep, { recursive: true });
  const kept = fs.mkdtempSync(path.resolve(trial.keep, 'failure-'));
  return files.filter((file) => fs.existsSync(file)).map((file) => {
    const copy = path.join(kept, path.basename(file));
    fs.copyFileSync(file, copy);
    return copy;
  });
}

/**
 * Parses a test file with the Babel that Playwright ships.
 * @param {string} source
 * @param {string} file
 */
function parse(source, file) {
  return require(inPlaywright('lib/transform/babelBundle.js')).babelParse(source, file, true);
}

/** @implements {Reporter} */
class SickbayReporter {
  /** @type {Map<TestCase, Action>} */
  #actions = new Map();
  /** @type {Set<string | undefined>} projects that others depend on, or that tidy up after them */
  #shared = new Set();
  /** @type {Map<TestCase, {message: string, detail?: string}>} failures that stand whatever a rule says, unless a retry passes */
  #outside = new Map();
  /** @type {Map<TestCase, string>} */
  #keys = new Map();
  /** @type {Set<TestCase>} the tests that were skipped before any had run */
  #declaredSkipped = new Set();
  #plainSkips = new PlainSkips(parse);
  /** @type {InstanceType<typeof Overlaps<TestCase>>} */
  #overlaps = new Overlaps();
  #flakyFails = false;

  constructor() {
    delete process.env.PW_TEST_REPORTER; // a Playwright that a test starts is that test's own business
  }

  printsToStdio() {
    return false;
  }

  /**
   * Drops omitted tests. Versions that do not call this show them as skipped.
   * @param {{config: FullConfig, suite: Suite, testRun: {exclude(test: TestCase): void}}} run
   */
  async preprocess({ config, suite, testRun }) {
    if (sickbay.request().others !== 'omit' || sickbay.request().list) return;
    this.#learn(config);
    const tests = suite.allTests().filter((test) => !this.#shared.has(test.parent.project()?.name));
    const omitted = tests.filter((test) => this.#actionFor(test) === 'omit');
    // One stays to be skipped, so that Playwright refuses an empty suite but not an empty lane.
    if (omitted.length === tests.length) omitted.pop();
    for (const test of omitted) testRun.exclude(test);
  }

  /**
   * @param {FullConfig} config
   * @param {Suite} suite
   */
  onBegin(config, suite) {
    this.#learn(config);
    const seed = String(config.metadata.shuffleSeed ?? '');
    const workers = Number(config.metadata.actualWorkers ?? config.workers);
    const replay = seed && `--shuffle=${seed} --workers=${workers}`;
    const { trial } = sickbay.request();
    sickbay.write('session', { seed: trial && !trial.asTyped ? trial.seed : seed, workers, replay, sharded: config.shard !== null });

    sickbay.endOnCleanExit(() => {
      this.#reportOutside();
      return !this.#overlaps.busy;
    });

    const tests = suite.allTests();
    if (sickbay.request().list) {
      for (const test of tests.map(identify)) {
        sickbay.write('attempt', { ...test, action: sickbay.actionFor(test), outcome: 'skipped' });
      }
      return;
    }
    this.#keys = keysOf(tests);
    sickbay.write('planned', { keys: [...this.#keys.values()] });
    for (const test of tests) {
      if (test.expectedStatus === 'skipped') this.#declaredSkipped.add(test);
      const action = this.#actionFor(test);
      if (action !== 'run') this.#actions.set(test, action);
      if (sickbay.leavesOut(action)) test.expectedStatus = 'skipped'; // a file of only these needs no worker
    }
    if (this.#actions.size > 0) {
      const { trial } = sickbay.request();
      const entries = [...this.#actions].map(([test, action]) => (trial ? [test.id, action, identify(test)] : [test.id, action]));
      fs.writeFileSync(actionsFile(), JSON.stringify(entries));
      process.execArgv.push(`--require=${path.join(__dirname, 'playwright-worker.cjs')}`); // workers are forked with these
    }
  }

  /** @param {FullConfig} config */
  #learn(config) {
    this.#shared = new Set(config.projects.flatMap((project) => [...project.dependencies, project.teardown]));
    // Older versions have it only in the internal config, which a symbol leads to.
    const configs = [config, ...Object.getOwnPropertySymbols(config).map((symbol) => Reflect.get(config, symbol))];
    this.#flakyFails = configs.some((each) => each?.failOnFlakyTests === true);
  }

  /**
   * A setup or teardown project is a shared hook in all but name, so no rule has a say in it.
   * @param {TestCase} test
   * @returns {Action}
   */
  #actionFor(test) {
    const identity = identify(test);
    return this.#shared.has(identity.project) ? 'run' : sickbay.actionFor(identity);
  }

  /** @param {TestCase} test */
  onTestBegin(test) {
    this.#overlaps.begin(test, identify(test), this.#actions.get(test) ?? 'run');
  }

  /**
   * Reports whether a skipped test chose that as it ran, for a reason that may lie in another test.
   * @param {TestCase} test
   */
  #skippedItself(test) {
    if (this.#declaredSkipped.has(test)) return false;
    if (this.#actions.size === 0) return true; // nothing turns on it, so the parser need not be loaded
    return !test.annotations.some(({ type, location }) => ['skip', 'fixme'].includes(type) && this.#plainSkips.has(location));
  }

  /**
   * @param {TestCase} test
   * @param {TestResult} result
   */
  onTestEnd(test, result) {
    const concurrent = this.#overlaps.end(test);
    // Such a test was cut off or held back by another, and stays planned but not run.
    if (result.status === 'interrupted' || (result.status === 'skipped' && test.expectedStatus !== 'skipped')) return;

    const identity = identify(test);
    const action = this.#actions.get(test) ?? 'run';
    const leftOut = sickbay.leavesOut(action) && test.expectedStatus === 'skipped';
    const skipped = leftOut || result.status === 'skipped';
    const failed = !skipped && result.status !== test.expectedStatus;
    const failures = result.errors.length > 0 ? result.errors.map(failure) : [{ message: `expected to fail, but ${result.status}` }];
    sickbay.write('attempt', {
      ...identity,
      key: this.#keys.get(test),
      // A rule gets no credit for leaving out what would not have run.
      action: action === 'skip' && this.#declaredSkipped.has(test) ? 'run' : action,
      selfSkipped: skipped && !leftOut && this.#skippedItself(test),
      concurrent,
      outcome: failed ? 'failed' : skipped ? 'skipped' : 'passed',
      failures: failed ? failures : [],
      retry: result.retry > 0,
      flakyFails: this.#flakyFails,
      worker: String(result.parallelIndex),
      seconds: result.duration / 1000,
      attachments: attachmentsOf(result, failed),
    });

    // An afterAll hook is booked to its group's last test, even a skipped one. A retry of that runs no hook, and clears nothing.
    if (leftOut && result.status !== 'skipped') {
      const detail = failures.at(-1)?.message;
      sickbay.write('error', { scope: identity.scope, message: `${test.title} was left out, and an error outside tests was booked to it`, detail });
    }
    if (!failed || action !== 'watch') this.#outside.delete(test);
    if (!failed) return;
    /** @param {string} type */
    const note = (type) => test.annotations.find((annotation) => annotation.type === type);
    const own = note(sickbay.request().notes[action]);
    const retried = action === 'watch' && test.results.length <= test.retries;
    if (own && !retried && !this.#outside.has(test)) {
      for (const each of retriedWith(test)) each.retries = 0;
      for (const each of action === 'watch' ? test.results : [result]) each.status = 'skipped';
      test.expectedStatus = 'skipped';
    } else if (own) { // a retry will decide, or an earlier attempt's error stands
      for (const each of [test, result]) each.annotations = each.annotations?.filter(({ type }) => type !== own.type);
    } else if (sickbay.mutes(action)) {
      const why = note(NOT_MUTED)?.description ?? "lost its worker, or sickbay's hook did not take effect there";
      this.#outside.set(test, { message: `${test.title} ${why}`, detail: failures.at(-1)?.message });
      if (retried) result.annotations = result.annotations?.filter(({ type }) => type !== NOT_MUTED);
    } else if (this.#shared.has(identity.project)) {
      this.#outside.set(test, { message: `${test.title} failed in the project ${identity.project}, which others rely on` });
    }
  }

  /** @param {TestError} error */
  onError(error) {
    sickbay.write('error', { message: 'the run failed outside its tests', detail: error.stack ?? failure(error).message });
  }

  #reportOutside() {
    for (const [test, error] of this.#outside) sickbay.write('error', { scope: identify(test).scope, ...error });
  }

  onEnd() {
    this.#reportOutside();
    sickbay.write('end');
  }
}

/**
 * Returns the tests that a test's failure would have run again: itself, or all of its outermost serial group.
 * @param {TestCase} test
 */
function retriedWith(test) {
  let tests = [test];
  for (let /** @type {Suite | undefined} */ suite = test.parent; suite; suite = suite.parent) {
    if (Reflect.get(suite, '_parallelMode') === 'serial') tests = suite.allTests();
  }
  return tests;
}

/**
 * Gives each execution of a test a name of its own that a person can read too. Projects may share a name, or have none.
 * @param {TestCase[]} tests
 */
function keysOf(tests) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return new Map(tests.map((test) => {
    const name = test.titlePath().filter(Boolean).join(' › ');
    const count = (seen.get(name) ?? 0) + 1;
    seen.set(name, count);
    return [test, count > 1 ? `${name} (run ${count})` : name];
  }));
}

module.exports = SickbayReporter;
