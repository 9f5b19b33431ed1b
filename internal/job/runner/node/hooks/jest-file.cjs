// Mutes and skips the tests of one file, wherever it runs, and adds their true outcomes to its result.
//
// This code stays outside the file's sandbox, where module mocks and fake timers cannot reach it.
'use strict';

const sickbay = require('./sickbay.cjs');
const { Blame } = require('./jest-blame.cjs');
const { interceptDefault } = require('./jest-intercept.cjs');
const { countMismatches, keepSnapshots } = require('./jest-snapshots.cjs');
const { failureOf, fullName, isFiltered, lineOf, mayRetry, pathOf, testsIn, wouldRun } = require('./jest-tests.cjs');

/**
 * @typedef {import('@jest/types').Config.ProjectConfig} ProjectConfig
 * @typedef {import('./jest-tests.cjs').Test} Test
 * @typedef {import('./jest-tests.cjs').State} State
 * @typedef {ReturnType<typeof failureOf>} Failure
 * @typedef {sickbay.Test & {action: sickbay.Action}} Identity
 * @typedef {Identity & {outcome: string, retry: boolean, worker: string, seconds: number, failures: Failure[],
 *   selfSkipped?: boolean, concurrent?: boolean}} Attempt
 * @typedef {{attempts: Attempt[], errors: sickbay.Failure[], changes?: import('./probe.cjs').Changed[]}} Truth
 * @typedef {import('@jest/test-result').TestResult & {truth?: Truth}} Result
 * @typedef {{global: object, handleTestEvent?: (event: any, state: State) => unknown}} Environment
 * @typedef {(globalConfig: unknown, config: ProjectConfig, environment: Environment, runtime: unknown,
 *   path: string, ...rest: unknown[]) => Promise<Result>} Framework
 */

/**
 * Hooks the function that runs a project's files, which Jest calls its testRunner.
 * @param {ProjectConfig} config
 */
function hookFramework({ testRunner }) {
  interceptDefault(testRunner, hooked);
}

/**
 * @param {Framework} framework
 * @returns {Framework}
 */
function hooked(framework) {
  return (globalConfig, config, environment, runtime, path, ...rest) => {
    const file = new FileRun({ path, config, environment, runtime });
    // The environment's own handler goes first, so that it sees a failure before it is muted.
    const own = environment.handleTestEvent?.bind(environment);
    environment.handleTestEvent = (event, state) => {
      if (event.name === 'test_done') {
        const ended = file.endTest(event.test, () => own?.(event, state), mayRetry(event.test, state, environment.global));
        return file.probe ? ended.then(() => file.probe?.observe(event, state)) : ended;
      }
      file.probe?.observe(event, state);
      const pending = own?.(event, state);
      if (event.name === 'run_start') return Promise.resolve(pending).then(() => file.plan(state, environment.global));
      file.observe(event, state); // at once, since Jest does not wait for the handlers of some events
      return pending;
    };
    // An await would put this line in the stacks of tests' errors, and Jest would quote it as their source.
    return Promise.resolve(framework(globalConfig, config, environment, runtime, path, ...rest))
      .then((result) => file.complete(result))
      .finally(() => file.close());
  };
}

class FileRun {
  /** @type {Map<Test, Identity>} */
  #identities = new Map();
  /** @type {Set<Test>} the tests that are to run */
  #due = new Set();
  /** @type {Map<Test, Attempt>} the last attempt of each test that ran */
  #ran = new Map();
  /** @type {Map<Test, Attempt>} the tests that were skipped when their turn came */
  #skipped = new Map();
  /** @type {Set<Test>} the tests whose last attempt failed and is muted */
  #muted = new Set();
  /** @type {Map<Test, [string, Failure[]]>} failures that are not a watched test's own, and stand unless a retry passes */
  #outside = new Map();
  /** @type {Map<Test | undefined, number>} how many snapshots each test's last attempt did not match */
  #mismatches = new Map();
  /** @type {Truth} */
  #truth = { attempts: [], errors: [] };
  #request = sickbay.request();
  #worker = process.env.JEST_WORKER_ID ?? '';
  #path;
  #project;
  /** @type {any} the sandbox's, known from the first event */
  #expect;
  /** @type {State | undefined} known once the tests are */
  #state;
  /** @type {InstanceType<typeof Blame> | undefined} only where there is a test to mute */
  #blame;

  /** @param {import('./jest-probe.cjs').File} file */
  constructor(file) {
    this.#path = file.path;
    this.#project = file.config.displayName?.name;
    if (!this.#request.trial) return;
    const { FileProbe } = require('./jest-probe.cjs');
    this.probe = new FileProbe(file, (test) => this.#identity(test));
    this.#truth.changes = this.probe.changes;
  }

  /**
   * Gives each test its action, before any hook or test has run.
   * @param {State} state
   * @param {object} sandbox its global object
   */
  plan(state, sandbox) {
    this.#state = state;
    const scope = sickbay.relative(this.#path);
    const namesakes = new Map();
    for (const test of testsIn(state.rootDescribeBlock)) {
      const path = pathOf(test);
      const name = sickbay.lasting(path).join('\0');
      const ordinal = namesakes.get(name) ?? 0;
      namesakes.set(name, ordinal + 1);
      const identity = { scope, path, ordinal, project: this.#project };
      let action = sickbay.actionFor(identity);
      // A rule gets no credit for leaving out what would not have run, or a filter that matches nothing would pass.
      if (action === 'skip' && !this.#request.list && !wouldRun(test, state)) action = 'run';
      this.#identities.set(test, { ...identity, action });
      if (this.#request.list || sickbay.leavesOut(action)) test.mode = 'skip';
      else if (wouldRun(test, state)) this.#due.add(test);
    }
    if (this.#request.trial) require('./jest-trial.cjs').arrange(state, sandbox, (test) => this.#identity(test));
    this.probe?.plan(state.rootDescribeBlock, this.#due);

    const mutable = [...this.#due].filter((test) => this.#mutes(test));
    if (mutable.length === 0) return;
    const expectState = this.#expect.getState();
    const blame = (this.#blame = new Blame(mutable, expectState));
    this.#mismatches = countMismatches(expectState.snapshotState, () => blame.executing());
  }

  /**
   * @param {import('@jest/types').Circus.Event} event
   * @param {State} state
   */
  observe(event, state) {
    this.#blame?.observe(event, state);
    if (event.name === 'setup') this.#expect = event.runtimeGlobals.expect;
    if (event.name === 'test_start' && this.#isRetry(event.test)) this.#mismatches.delete(event.test);
    if (event.name === 'run_finish') this.#finish();
    if (event.name === 'test_skip' || event.name === 'test_todo') this.#recordSkip(event.test);
  }

  /**
   * Records a skipped test at its place in the order, once.
   * @param {Test} test
   */
  #recordSkip(test) {
    const isKnown = this.#ran.has(test) || this.#skipped.has(test);
    if (isKnown || !this.#identities.has(test) || !this.#isReported(test)) return;
    this.#skipped.set(test, this.#record(test, 'skipped', []));
  }

  /**
   * Records an attempt, and mutes it before Jest decides on a retry or tells its reporters, unless it keeps its retries.
   * @param {Test} test
   * @param {() => unknown} tellEnvironment
   * @param {boolean} retriable
   */
  async endTest(test, tellEnvironment, retriable) {
    const before = test.errors.length;
    await tellEnvironment();
    if (test.errors.length > before) this.#blame?.taint(test, 'was failed by its environment after it ended');

    // With map, the array would be the sandbox's, and keep all of it alive.
    const failures = Array.from(test.errors, failureOf);
    this.#ran.set(test, this.#record(test, failures.length > 0 ? 'failed' : 'passed', failures));
    this.#muted.delete(test);
    if (!this.#blame || !this.#mutes(test)) return;
    const notOwn = this.#blame.settle(test);
    if (failures.length === 0) return void this.#outside.delete(test);
    const keepsRetries = this.#identity(test).action === 'watch';
    if (notOwn && !keepsRetries) return this.#block(test, notOwn, failures);
    if (notOwn) this.#outside.set(test, [notOwn, failures]);
    if (this.#outside.has(test)) return;
    this.#muted.add(test);
    if (!keepsRetries || !retriable) this.#mute(test);
  }

  /**
   * Takes back the errors of a test's last attempt, and none that came later.
   * @param {Test} test
   */
  #mute(test) {
    test.errors = test.errors.slice(this.#ran.get(test)?.failures.length);
    test.status = 'skip';
  }

  /** Settles the failures that no retry has cleared. Jest bails out between files, so this is soon enough. */
  #finish() {
    for (const [test, outside] of this.#outside) this.#block(test, ...outside);
    for (const test of this.#muted) {
      if (test.status !== 'skip') this.#mute(test);
      this.#expect.getState().snapshotState.unmatched -= this.#mismatches.get(test) ?? 0;
    }
    this.#keepSnapshots();
  }

  /**
   * Adds the truth to Jest's result, unless the two do not tell of the same tests.
   * @param {Result} result
   */
  complete(result) {
    const tests = this.#state && testsIn(this.#state.rootDescribeBlock);
    const agrees = (/** @type {Test} */ test, /** @type {number} */ i) => this.#identities.has(test) && test.name === result.testResults[i].title;
    if (tests?.length !== result.testResults.length || !tests.every(agrees)) {
      // Jest's own result can then be recorded, unless it has a muted or withheld test as a plain skip.
      const changed = this.#muted.size > 0 || [...this.#identities.values()].some(({ action }) => sickbay.leavesOut(action));
      const errors = [{ message: 'the file reported other tests than it ran, so nothing in it can be excused' }];
      return changed ? { ...result, truth: { attempts: [], errors } } : result;
    }
    for (const [i, test] of tests.entries()) this.#reconcile(test, result.testResults[i], result);
    return { ...result, truth: this.#truth };
  }

  close() {
    this.#blame?.close();
    this.probe?.close();
  }

  /**
   * @param {Test} test
   * @param {Result['testResults'][number]} reported Jest's last word on it
   * @param {Result} result
   */
  #reconcile(test, reported, result) {
    this.#recordSkip(test);
    const attempt = this.#ran.get(test) ?? this.#skipped.get(test);
    if (!attempt) return;
    attempt.line ??= reported.location?.line;
    const muted = this.#muted.has(test);
    // A handler that runs after sickbay's may have taken the errors back.
    if (!muted && attempt.outcome === 'failed' && reported.failureMessages.length === 0 && reported.status !== 'failed') {
      Object.assign(attempt, { outcome: reported.status === 'passed' ? 'passed' : 'skipped', failures: [] });
    }
    // An error can come after its test has ended, when it is no longer known to be the test's own.
    const late = muted || attempt.outcome === 'passed' ? reported.failureMessages.map((stack) => failureOf({ stack })) : [];
    if (late.length > 0) {
      Object.assign(attempt, { outcome: 'failed', failures: [...attempt.failures, ...late] });
      if (this.#mutes(test)) this.#block(test, 'had an error after it ended', late);
    }
    if (muted && late.length > 0) {
      reported.status = 'failed';
      result.numPendingTests--;
      result.numFailingTests++;
    } else if (muted) {
      reported.failureMessages = attempt.failures.map(({ detail }) => `${this.#request.notes[attempt.action]}: ${detail}`);
    }
  }

  /**
   * A listing has no need of a test that -t leaves out, except to show that a rule picks something.
   * @param {Test} test
   */
  #isReported(test) {
    const { list, others } = this.#request;
    return !list || !isFiltered(test, /** @type {State} */ (this.#state)) || this.#identity(test).action !== others;
  }

  #keepSnapshots() {
    const cutShort = [...this.#identities].filter(([test, { action }]) => this.#muted.has(test) || sickbay.leavesOut(action));
    if (cutShort.length === 0 && !this.#request.list) return;
    const prefixes = cutShort.map(([test]) => `${fullName(test)}: `);
    keepSnapshots(this.#expect.getState().snapshotState, (name) => this.#request.list || prefixes.some((prefix) => name.startsWith(prefix)));
  }

  /**
   * @param {Test} test
   * @param {'passed' | 'failed' | 'skipped'} outcome
   * @param {Failure[]} failures
   */
  #record(test, outcome, failures) {
    /** @type {Attempt} */
    const attempt = {
      ...this.#identity(test),
      line: outcome === 'failed' ? lineOf(test, this.#path) : undefined,
      outcome,
      retry: this.#isRetry(test),
      worker: this.#worker,
      seconds: (test.duration ?? 0) / 1000,
      failures,
      // Jest has no call that skips a running test, but an environment or a handler of events can skip one that was due.
      selfSkipped: outcome === 'skipped' && this.#due.has(test),
      concurrent: Boolean(test.concurrent),
    };
    this.#truth.attempts.push(attempt);
    return attempt;
  }

  /**
   * Records something that no rule may excuse.
   * @param {Test} test
   * @param {string} what
   * @param {Failure[]} failures
   */
  #block(test, what, failures) {
    this.#truth.errors.push({ message: `${fullName(test)} ${what}`, detail: failures.map(({ detail }) => detail).join('\n') });
  }

  /**
   * In a trial, a test that runs again is in another round.
   * @param {Test} test
   */
  #isRetry(test) {
    return this.#ran.has(test) && !this.#request.trial;
  }

  /** @param {Test} test */
  #identity(test) {
    return /** @type {Identity} */ (this.#identities.get(test));
  }

  /** @param {Test} test */
  #mutes(test) {
    return sickbay.mutes(this.#identity(test).action);
  }
}

module.exports = { hookFramework };
