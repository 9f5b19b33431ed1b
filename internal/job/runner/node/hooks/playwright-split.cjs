// sickbay's reporter in a run that is split. It drops other shards' tests where Playwright's own --shard does: once
// the files are loaded, and before setup and teardown projects are added for the tests that are left.
//
// It is of the internal kind, since older versions take a filter only before any other reporter hears of the run.
'use strict';

const sickbay = require('./sickbay.cjs');
const split = require('./split.cjs');
const SickbayReporter = require('./playwright-reporter.cjs');
const { identify } = require('./playwright-shared.cjs');

/** @import {FullConfig, Suite, TestCase, TestError, TestResult} from '@playwright/test/reporter' */

class SplitReporter {
  #reporter = new SickbayReporter();
  #config = /** @type {FullConfig} */ ({});
  /** @type {Set<TestCase> | undefined} */
  #elsewhere;

  version() {
    return 'v2';
  }

  printsToStdio() {
    return false;
  }

  /** @param {FullConfig} config */
  onConfigure(config) {
    this.#config = config;
    const internals = Object.getOwnPropertySymbols(config).map((symbol) => Reflect.get(config, symbol));
    // It goes first, so that it sees the suite before another filter has thinned it.
    internals.find((each) => each?.postShardTestFilters)?.postShardTestFilters.unshift((/** @type {TestCase} */ test) => {
      let root = test.parent;
      while (root.parent) root = root.parent;
      return !this.#divide(root).has(test);
    });
  }

  /** @param {Parameters<SickbayReporter['preprocess']>[0]} run */
  async preprocess(run) {
    for (const test of this.#divide(run.suite)) run.testRun.exclude(test);
    await this.#reporter.preprocess(run);
  }

  /**
   * Returns the tests of other shards.
   * @param {Suite} root
   */
  #divide(root) {
    if (this.#elsewhere) return this.#elsewhere;
    if (this.#config.shard) return (this.#elsewhere = new Set());
    const needed = new Set(root.suites.flatMap((suite) => [suite.project()?.dependencies, suite.project()?.teardown].flat()));
    const tests = root.suites.filter((suite) => !needed.has(suite.project()?.name ?? '')).flatMap((suite) => suite.allTests());
    const mine = new Set(split.keep(tests, (test) => identify(test).scope, tests.map(({ id }) => id)));
    return (this.#elsewhere = new Set(tests.filter((test) => !mine.has(test))));
  }

  /** @param {Suite} suite */
  onBegin(suite) {
    if (suite.allTests().length === 0) this.#divide(suite); // no filter is called on an empty suite
    this.#reporter.onBegin(this.#config, suite);
    // The tests are chosen by now, so all that this still does is to tell the reporters. A blob report is named after it.
    const { index, count } = /** @type {sickbay.Split} */ (sickbay.request().split);
    this.#config.shard ??= { current: index, total: count };
  }

  /** @param {TestCase} test */
  onTestBegin(test) {
    this.#reporter.onTestBegin(test);
  }

  /**
   * @param {TestCase} test
   * @param {TestResult} result
   */
  onTestEnd(test, result) {
    this.#reporter.onTestEnd(test, result);
  }

  /** @param {TestError} error */
  onError(error) {
    this.#reporter.onError(error);
  }

  onEnd() {
    this.#reporter.onEnd();
  }
}

module.exports = SplitReporter;
