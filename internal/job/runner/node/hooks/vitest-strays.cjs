// The global expect.soft books a failure to whichever test began last, which may not be the one that called it.
'use strict';

/**
 * @import {RunnerTestCase} from 'vitest'
 * @import {Host} from './vitest-muting.cjs'
 */

const SOFT_IN_BROWSER = 'was charged with an expect.soft, and a browser cannot tell whose that is; a plain expect can be muted';

/**
 * Calls onError just before an error is added to a test that has begun.
 * @param {RunnerTestCase} task
 * @param {() => void} onError
 * @returns {() => void} stops that
 */
function watchList(task, onError) {
  if (!task.result) return () => {};
  const errors = (task.result.errors ??= []);
  const push = (/** @type {unknown[]} */ ...more) => {
    onError();
    return Array.prototype.push.apply(errors, more);
  };
  Object.defineProperty(errors, 'push', { value: push, configurable: true });
  return () => void Reflect.deleteProperty(errors, 'push');
}

/**
 * Returns the means to tell whose an error is, by following each test through its async work.
 * @param {import('node:async_hooks').AsyncLocalStorage<RunnerTestCase>} origin
 * @returns {Pick<Host, 'follow' | 'watchErrors'>}
 */
function byOrigin(origin) {
  return {
    follow: (task) => origin.enterWith(task),
    watchErrors: (task, onStray) =>
      watchList(task, () => {
        if (origin.getStore() !== task) onStray('was charged with a failed expectation that is not its own');
      }),
  };
}

/**
 * A browser cannot follow async work, so there only what a test throws is known to be its own.
 * Vitest books that in the very tick in which it ends the attempt, and a soft failure always in an earlier one.
 * @type {Host['watchErrors']}
 */
function doubtSoftFailures(task, onStray) {
  let hasEnded = false;
  const stop = watchList(task, async () => {
    await undefined;
    if (!hasEnded) onStray(SOFT_IN_BROWSER);
  });
  return () => {
    hasEnded = true;
    stop();
  };
}

module.exports = { byOrigin, doubtSoftFailures };
