// Puts Playwright's tests in a trial's order. Both its main process and its workers take theirs from a suite's allTests.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const sickbay = require('./sickbay.cjs');
const trial = require('./trial.cjs');
const { identify, inPlaywright } = require('./playwright-shared.cjs');

/**
 * @typedef {import('@playwright/test/reporter').TestCase & {_requireFile: String}} Test
 * @typedef {import('@playwright/test/reporter').Suite & {
 *   _entries: (Suite | Test)[], _parallelMode: string, _hooks: {type: string}[]}} Suite
 */

/**
 * Lets arrange decide what allTests returns for suites of one type.
 * @param {string} type
 * @param {(suite: Suite, list: () => Test[]) => Test[]} arrange
 */
function interceptTests(type, arrange) {
  const common = inPlaywright('lib/common');
  const { prototype } = (fs.existsSync(path.join(common, 'test.js')) ? require(path.join(common, 'test.js')) : require(common).test).Suite;
  const { allTests } = prototype;
  prototype.allTests = function () {
    return this.type === type ? arrange(this, allTests.bind(this)) : allTests.call(this);
  };
}

/**
 * @param {Suite} suite
 * @param {(test: Test) => number} positionOf
 */
function sortSuite(suite, positionOf) {
  trial.sortTree(suite, (/** @type {Suite | Test} */ node) => (node.type === 'test' ? undefined : node._entries), (test) => positionOf(/** @type {Test} */ (test)));
}

/**
 * Returns what stands for the tests that Playwright sends to a worker together with this one.
 * @param {Test} test
 */
function groupOf(test) {
  /** @type {Suite[]} outermost first */
  const suites = [];
  for (let /** @type {any} */ suite = test.parent; suite; suite = suite.parent) suites.unshift(suite);
  const file = suites.find(({ type }) => type === 'file');
  if (!suites.some(({ _parallelMode: mode }) => mode === 'parallel')) return file;
  const sharesHooks = suites.some(({ _hooks: hooks }) => hooks.some(({ type }) => type === 'beforeAll' || type === 'afterAll'));
  return suites.find(({ _parallelMode: mode }) => mode === 'serial' || mode === 'default') ?? (sharesHooks ? file : test);
}

/** In the main process, orders the groups that are sent to workers. */
function orderGroups() {
  const positionOf = (/** @type {Test} */ test) => sickbay.positionOf(identify(test));
  interceptTests('project', (suite, list) => {
    if (trial.order === 'rules') sortSuite(suite, positionOf);
    /** @type {Map<unknown, Test[]>} */
    const groups = new Map();
    for (const test of list()) {
      const group = groups.get(groupOf(test)) ?? [];
      // Playwright keeps a file's groups together, in a map by this name. An object for each lets other files come between.
      test._requireFile = group[0]?._requireFile ?? new String(test._requireFile);
      groups.set(groupOf(test), group);
      group.push(test);
    }
    return trial.sortBy([...groups.values()], ([first]) => (trial.order === 'rules' ? positionOf(first) : trial.shuffleKey(first.id))).flat();
  });
}

/**
 * In a worker, orders the tests of each group.
 * @param {string[]} ids in the main process's order
 */
function orderTests(ids) {
  const positions = new Map(ids.map((id, position) => [id, position]));
  interceptTests('file', (suite, list) => {
    sortSuite(suite, ({ id }) => positions.get(id) ?? Infinity);
    return list();
  });
}

module.exports = { orderGroups, orderTests };
