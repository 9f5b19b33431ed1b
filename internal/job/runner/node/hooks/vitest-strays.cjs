// The global expect.soft books a failure to whichever test began last, which may not be the one that called it.
'use strict';

const { AsyncLocalStorage } = require('node:async_hooks');

/** @import {RunnerTestCase} from 'vitest' */

/** @type {AsyncLocalStorage<RunnerTestCase>} */
const origin = new AsyncLocalStorage();

/**
 * Follows a test through its async work. Vitest's code for that test must be the caller.
 * @param {RunnerTestCase} task
 */
const follow = (task) => origin.enterWith(task);

/**
 * Calls onStray when other code, such as another test's or a shared hook's, adds an error to a test that has begun.
 * @param {RunnerTestCase} task
 * @param {() => void} onStray
 * @returns {() => void} stops that
 */
function watchErrors(task, onStray) {
  if (!task.result) return () => {};
  const errors = (task.result.errors ??= []);
  const push = (/** @type {unknown[]} */ ...more) => {
    if (origin.getStore() !== task) onStray();
    return Array.prototype.push.apply(errors, more);
  };
  Object.defineProperty(errors, 'push', { value: push, configurable: true });
  return () => void Reflect.deleteProperty(errors, 'push');
}

module.exports = { follow, watchErrors };
