// Tells a test's own errors from the others that Jest books to it.
//
// Jest keeps one list for each test, which also gets the errors of shared hooks, and stray errors and
// snapshot mismatches from whatever else is running. So a test's code is followed through its async work.
'use strict';

const { AsyncLocalStorage } = require('node:async_hooks');

/** @typedef {import('./jest-tests.cjs').Test} Test */

const NEVER_STARTED = "failed where sickbay's hook cannot tell whose error it is, since Jest never said that it had started";

class Blame {
  /** @type {AsyncLocalStorage<Test>} */
  #origin = new AsyncLocalStorage();
  /** @type {Set<Test>} */
  #watched;
  /** @type {Map<Test, string>} the watched tests that are running, each with any reason why its errors are not all its own */
  #running = new Map();
  /** @type {Map<unknown, Test | undefined>} where each error that was not thrown came from */
  #deferred = new Map();
  /** @type {(() => void) | undefined} */
  #releaseHook;

  /**
   * @param {Test[]} tests those to watch
   * @param {import('@jest/expect').MatcherState} expectState
   */
  constructor(tests, expectState) {
    this.#watched = new Set(tests);
    for (const test of tests) test.fn = this.#onBehalfOf(test, test.fn);
    this.#watchDeferred(expectState);
  }

  /** Returns the watched test that the executing code belongs to, unless that has ended. */
  executing() {
    const test = this.#origin.getStore();
    // Before version 30, a concurrent test runs before Jest says that it has started.
    return test && (test.status === null || this.#running.has(test)) ? test : undefined;
  }

  /**
   * @param {import('@jest/types').Circus.Event} event
   * @param {import('./jest-tests.cjs').State} state
   */
  observe(event, { currentlyRunningTest: current }) {
    switch (event.name) {
      case 'test_start': // Before version 29.7, the next event does not exist.
      case 'test_started':
        if (this.#watched.has(event.test)) this.#running.set(event.test, event.test.errors.length > 0 ? 'failed in a beforeAll hook' : '');
        break;
      case 'hook_start':
        if (event.hook.type === 'beforeEach' && current && this.#running.has(current)) this.#lend(event.hook, current);
        break;
      case 'hook_success':
      case 'hook_failure':
        this.#releaseHook?.();
        this.#releaseHook = undefined;
        if (event.name === 'hook_failure' && event.hook.type === 'afterEach') this.taint(event.test, 'was followed by an afterEach error');
        break;
      case 'error':
        for (const test of this.#running.keys()) {
          if (test !== this.#origin.getStore()) this.taint(test, 'was hit by an uncaught error that is not its own');
        }
        break;
    }
  }

  /**
   * Notes that a running test has an error which is not its own.
   * @param {Test | undefined} test
   * @param {string} reason
   */
  taint(test, reason) {
    if (test && this.#running.get(test) === '') this.#running.set(test, reason);
  }

  /**
   * Says how the errors of a watched test that has just ended are not all its own, or returns '' if they are.
   * @param {Test} test
   */
  settle(test) {
    const foreign = test.errors.some((error) => this.#deferred.has(error) && this.#deferred.get(error) !== test);
    if (foreign) this.taint(test, 'was charged with a failed expectation that is not its own');
    const reason = this.#running.get(test) ?? NEVER_STARTED;
    this.#running.delete(test);
    return reason;
  }

  /** Before Node 24, following async work slows down every promise of the process. */
  close() {
    this.#origin.disable();
  }

  /**
   * A proxy keeps the arity and kind of function that Jest goes by, and a bound trap adds no frame of ours to stacks.
   * @template {Function} F
   * @param {Test} test
   * @param {F} fn
   * @returns {F}
   */
  #onBehalfOf(test, fn) {
    return new Proxy(fn, { apply: /** @type {Function} */ (this.#origin.run).bind(this.#origin, test, Reflect.apply) });
  }

  /**
   * @param {import('@jest/types').Circus.Hook} hook
   * @param {Test} test
   */
  #lend(hook, test) {
    const { fn } = hook;
    hook.fn = this.#onBehalfOf(test, fn);
    this.#releaseHook = () => (hook.fn = fn);
  }

  /**
   * Some errors are not thrown, but left in the state of expect for whichever test ends next.
   * @param {import('@jest/expect').MatcherState} state
   */
  #watchDeferred(state) {
    const note = (/** @type {unknown} */ error) => {
      if (!this.#deferred.has(error)) this.#deferred.set(error, this.#origin.getStore());
      return error;
    };
    watchProperty(state, 'expectedAssertionsNumberError', note);
    watchProperty(state, 'isExpectingAssertionsError', note);
    watchProperty(state, 'suppressedErrors', (/** @type {unknown[]} */ errors) => {
      errors.forEach(note);
      const push = (/** @type {unknown[]} */ ...more) => Array.prototype.push.apply(errors, more.map(note));
      Object.defineProperty(errors, 'push', { value: push, configurable: true });
    });
  }
}

/**
 * Shows a property's value to see, now and whenever it is set.
 * @param {any} object
 * @param {string} name
 * @param {(value: any) => void} see
 */
function watchProperty(object, name, see) {
  let value = object[name];
  see(value);
  Object.defineProperty(object, name, {
    get: () => value,
    set(next) {
      see((value = next));
    },
  });
}

module.exports = { Blame };
