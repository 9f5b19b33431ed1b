// Reads jest-circus's tree of tests, and their errors.
'use strict';

const { inspect, stripVTControlCharacters } = require('node:util');

/**
 * @typedef {import('@jest/types').Circus.TestEntry} Test
 * @typedef {import('@jest/types').Circus.DescribeBlock} Block
 * @typedef {import('@jest/types').Circus.State} State
 */

/**
 * Returns a block's tests in the order of Jest's results, which is the source's until they are shuffled.
 * @param {Block} block
 * @returns {Test[]}
 */
function testsIn(block) {
  return block.children.flatMap((child) => (child.type === 'test' ? child : testsIn(child)));
}

/**
 * @param {Test | Block} node
 * @returns {string[]}
 */
function titlesOf(node) {
  return node.parent ? [...titlesOf(node.parent), node.name] : [];
}

/** @param {Test | Block} test */
const fullName = (test) => titlesOf(test).join(' ');

/**
 * Returns a test's titles as sickbay reads them from Jest's JSON, where an unnamed outermost group does not count.
 * @param {Test} test
 */
function pathOf(test) {
  const titles = titlesOf(test);
  return titles.length > 1 && titles[0] === '' ? titles.slice(1) : titles;
}

/**
 * Reports whether a block has hooks that run once for all its tests.
 * @param {Block} block
 */
const sharesHooks = ({ hooks }) => hooks.some(({ type }) => type === 'beforeAll' || type === 'afterAll');

/**
 * Reports whether the user's -t leaves a test out.
 * @param {Test} test
 * @param {State} state
 */
function isFiltered(test, { testNamePattern }) {
  return testNamePattern ? !testNamePattern.test(fullName(test)) : false;
}

/**
 * Reports whether Jest, left alone, would run a test.
 * @param {Test} test
 * @param {State} state
 */
function wouldRun(test, state) {
  const enabled = test.mode === 'only' || (!test.mode && !state.hasFocusedTests);
  return enabled && test.parent.mode !== 'skip' && !isFiltered(test, state);
}

/**
 * Reports whether Jest may run a test again after the attempt that has just failed.
 * @param {Test} test
 * @param {State} state
 * @param {object} sandbox its global object
 */
function mayRetry(test, state, sandbox) {
  for (let /** @type {Block | undefined} */ block = test.parent; block; block = block.parent) {
    if (state.describeRetryOptions?.has(block)) return true;
  }
  return test.invocations <= parseInt(Reflect.get(sandbox, Symbol.for('RETRY_TIMES')), 10);
}

/**
 * Returns the line at which a test is declared. It is costly, since it applies source maps.
 * @param {Test} test
 * @param {string} file
 */
function lineOf(test, file) {
  return parseInt(String(test.asyncError.stack).split(`${file}:`)[1], 10) || undefined;
}

/**
 * @param {import('@jest/types').Circus.TestError} entry what was thrown, alone or first of a pair
 * @returns {{message: string, detail: string}}
 */
function failureOf(entry) {
  const detail = stripVTControlCharacters(textOf(Array.isArray(entry) ? entry[0] : entry));
  return { message: detail.split('\n    at ')[0].trim(), detail };
}

/** @param {any} thrown */
function textOf(thrown) {
  const { message = '', stack = '' } = Object(thrown);
  // Jest fills in some messages after the stack was captured.
  const text = String(stack).includes(message) ? String(stack) : `${message}\n${stack}`;
  return text || `thrown: ${typeof thrown === 'string' ? `"${thrown}"` : inspect(thrown)}`;
}

module.exports = { testsIn, fullName, pathOf, sharesHooks, isFiltered, wouldRun, mayRetry, lineOf, failureOf };
