// Mocha's tests as sickbay names them, and the choice of those that run.
'use strict';

const sickbay = require('./sickbay.cjs');

/**
 * As much of Mocha as the hook uses. Mocha has no types of its own.
 * @typedef {(error?: unknown) => void} Done
 * @typedef {{type?: string, title: string, file?: string, parent: Suite, pending: boolean, state?: string, err?: any,
 *   duration?: number, body: string, fullTitle(): string, isPending(): boolean, run(done: Done): void,
 *   retries(count: number): void, currentRetry(): number, fn?: Function, clone(): Runnable, sickbayRound?: number}} Runnable
 * @typedef {{file?: string, parent?: Suite, tests: Runnable[], suites: Suite[], _bail: boolean, _beforeAll: Runnable[],
 *   _beforeEach: Runnable[], _afterEach: Runnable[], _afterAll: Runnable[], fullTitle(): string,
 *   eachTest(visit: (test: Runnable) => void): void}} Suite
 * @typedef {import('node:events').EventEmitter & {suite: Suite, total: number, currentRunnable?: Runnable, _grep: RegExp,
 *   _invert?: boolean, _opts?: {failZero?: boolean}, grepTotal(suite: Suite): number} & RunnerMethods} Runner
 * @typedef {{fail(runnable: Runnable, error: any, force?: boolean): void, runTests(suite: Suite, done: Done): void,
 *   uncaught(error: unknown): void, _uncaught(error: unknown): void, isParallelMode?(): boolean}} RunnerMethods
 * @typedef {{new (...args: any[]): Runner, prototype: Runner}} RunnerClass
 * @typedef {{files: string[], options: Record<string, any>, version?: string, _reporter: unknown, _runnerClass?: RunnerClass,
 *   run(done?: (failures: number) => void): unknown, loadFilesAsync?(...args: unknown[]): Promise<void>}} Mocha
 * @typedef {{prototype: Mocha, Runner: RunnerClass, reporters: {XUnit: {prototype: any}}}} MochaClass
 */

/**
 * What is settled about a test before it runs.
 * @typedef {{identity: sickbay.Test, key: string, action: sickbay.Action, declaredSkip: boolean}} Plan
 */

/**
 * Returns the file whose loading declared a test or a hook, as results have it. A root hook has none.
 * @param {Runnable | Suite | undefined} node
 * @returns {string}
 */
function scopeOf(node) {
  if (!node) return '';
  return node.file ? sickbay.relative(node.file) : scopeOf(node.parent);
}

/**
 * Returns a test's titles. Its groups are in one piece, as in Mocha's reports, so that IDs agree with internal/report/mocha.
 * @param {Runnable} test
 */
function pathOf(test) {
  const groups = test.parent.fullTitle();
  return groups ? [groups, test.title] : [test.title.trim() || test.title];
}

/** @param {Suite} suite */
function testsUnder(suite) {
  /** @type {Runnable[]} */
  const tests = [];
  suite.eachTest((test) => tests.push(test));
  return tests;
}

/**
 * Reports whether a suite is the root, or has hooks that run once for all its tests.
 * @param {Suite} suite
 */
const isRootOrSharesHooks = ({ parent, _beforeAll, _afterAll }) => !parent || _beforeAll.length > 0 || _afterAll.length > 0;

/**
 * Takes the tests that are not wanted out of a suite. Mocha runs no hook of a group that is left with none.
 * @param {Suite} suite
 * @param {(test: Runnable) => boolean} isWanted
 */
function prune(suite, isWanted) {
  suite.tests = suite.tests.filter(isWanted);
  for (const inner of suite.suites) prune(inner, isWanted);
}

/** Gives tests their names and actions. */
class Planner {
  /** @type {WeakMap<Runnable, Plan>} */
  #plans = new WeakMap();
  /** @type {Map<string, number>} */
  #namesakes = new Map();

  /** @param {Runnable} test */
  has(test) {
    return this.#plans.has(test);
  }

  /**
   * Tests must first be asked about in the order of the source, which numbers those of one name.
   * @param {Runnable} test
   * @returns {Plan}
   */
  planOf(test) {
    const plan = this.#plans.get(test) ?? this.#newPlan(test);
    this.#plans.set(test, plan);
    return plan;
  }

  /**
   * Mocha retries a test by running a copy of it, and a trial makes its rounds so.
   * @param {Runnable} copy
   * @param {Plan} plan the original's
   */
  adopt(copy, plan) {
    this.#plans.set(copy, plan);
  }

  /** @param {Runnable} test */
  #newPlan(test) {
    const scope = scopeOf(test);
    const path = pathOf(test);
    const name = `${sickbay.lasting(path).join(' › ')} (${scope})`;
    const ordinal = this.#namesakes.get(name) ?? 0;
    this.#namesakes.set(name, ordinal + 1);
    const identity = { scope, path, ordinal };
    const key = ordinal ? `${name} #${ordinal + 1}` : name;
    return { identity, key, action: sickbay.actionFor(identity), declaredSkip: Boolean(test.isPending()) };
  }
}

module.exports = { scopeOf, testsUnder, isRootOrSharesHooks, prune, Planner };
