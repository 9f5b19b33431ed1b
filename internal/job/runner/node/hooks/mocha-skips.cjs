// Tells whether a call of this.skip() plainly cannot depend on another test.
//
// Mocha has no parser to lend, so this knows one shape: a test or a set-up hook that starts with the skip, under no condition
// but facts of the machine. If that condition holds, the test is skipped whatever came before it.
'use strict';

const vm = require('node:vm');
const { FACT } = require('./plain-skips.cjs');

/** @import {Runnable, Suite} from './mocha-tests.cjs' */

const COMMENT = /^\s*\/\/.*$/gm;
const LEADING_SKIP = /^[\w\s]*\(\w*\)\s*\{\s*(?:if\s*\(([^;{}]*?)\)\s*\{?\s*)?(?:return\s+)?this\.skip\(\)/;
const STRING = /'[^'\\]*'|"[^"\\]*"/g;
const OPERATORS = /[!=]==?|&&|\|\||[!()\s]/;

/** @param {string} condition */
function holdsPlainly(condition) {
  const operands = condition.replace(STRING, ' ').split(OPERATORS).filter(Boolean);
  if (!operands.every((operand) => FACT.test(operand))) return false;
  try {
    return Boolean(vm.runInNewContext(condition, { process }));
  } catch {
    return false; // The text was not one whole condition.
  }
}

/** @param {Runnable} runnable */
function startsWithPlainSkip(runnable) {
  const match = LEADING_SKIP.exec(runnable.body.replace(COMMENT, ''));
  return match !== null && (match[1] === undefined || holdsPlainly(match[1]));
}

/**
 * @param {Suite | undefined} suite
 * @returns {Runnable[]}
 */
const setUpOf = (suite) => (suite ? [...suite._beforeAll, ...suite._beforeEach, ...setUpOf(suite.parent)] : []);

/** @param {Runnable} test one that was skipped as it ran */
const isPlainSkip = (test) => [test, ...setUpOf(test.parent)].some(startsWithPlainSkip);

module.exports = { isPlainSkip };
