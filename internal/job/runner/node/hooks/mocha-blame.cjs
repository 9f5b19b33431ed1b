// Tells a test's own errors from the others that Mocha books to it.
//
// Mocha blames an uncaught error on whichever test is running, so a test's code is followed through its async work.
'use strict';

const { AsyncLocalStorage } = require('node:async_hooks');

/** @import {Runnable} from './mocha-tests.cjs' */

/** @type {AsyncLocalStorage<Blame | undefined>} */
const origin = new AsyncLocalStorage();

/**
 * Reports whether an error is only how this.skip() stops the code. Before version 7, its class alone says so.
 * @param {Runnable} runnable
 * @param {{}} error
 */
const isSkip = (runnable, error) => runnable.pending || error.constructor?.name === 'Pending';

/** Follows one test that may be muted, through all its attempts. */
class Blame {
  /** Says how some error of the test was not its own, or is '' while all are. */
  taint = '';

  /** Whether the code that is executing is the test's own. */
  get isExecuting() {
    return origin.getStore() === this;
  }

  /**
   * Has the next run of the test, or of one of its beforeEach hooks, count as the test's own code.
   * @param {Runnable} runnable
   * @param {(error: unknown) => unknown} onError returns the error that Mocha is to see
   */
  follow(runnable, onError) {
    runnable.run = (done) => {
      Reflect.deleteProperty(runnable, 'run');
      const finish = (/** @type {unknown} */ error) => {
        const seen = error && !isSkip(runnable, error) ? onError(error) : error;
        origin.run(undefined, done, seen); // Mocha goes on from within this call, with code that is not the test's.
      };
      origin.run(this, () => runnable.run(finish));
    };
  }

  /** Before Node 24, following async work slows down every promise of the process. */
  static rest() {
    origin.disable();
  }
}

module.exports = { Blame };
