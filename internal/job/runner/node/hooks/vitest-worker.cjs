// Makes the runner class of Vitest's workers on Node.
'use strict';

const { AsyncLocalStorage } = require('node:async_hooks');
const sickbay = require('./sickbay.cjs');
const { attach } = require('./vitest-muting.cjs');
const { noteSkips } = require('./vitest-skips.cjs');
const { byOrigin } = require('./vitest-strays.cjs');
const { choicesFor, mayMute } = require('./vitest-tests.cjs');

/**
 * @import {Host, Runner} from './vitest-muting.cjs'
 * @import {Internals} from './vitest-probe.cjs'
 */

// This is all read before a test can mock the file system or stub the environment.
const worker = process.env.VITEST_POOL_ID;
const host = {
  ...byOrigin(new AsyncLocalStorage()),
  mayMute: mayMute(),
  choicesFor,
  noteSkips,
  worker: () => worker,
  arrange: sickbay.request().trial && require('./vitest-order.cjs').arrange,
};

/**
 * @param {Runner} runner
 * @param {Pick<Host, 'test' | 'WeakMap'>} vitests
 * @param {Internals} [internals]
 */
function hookRunner(runner, vitests, internals) {
  if (!internals) return attach(runner, { ...host, ...vitests });
  const { attachProbe, sharesHooks } = require('./vitest-probe.cjs');
  attach(runner, { ...host, ...vitests, sharesHooks: (suite) => sharesHooks(suite, internals) });
  attachProbe(runner, internals);
}

/**
 * @param {new (...args: any[]) => Runner} Base
 * @param {Pick<Host, 'test' | 'WeakMap'>} vitests
 * @param {boolean} passWithNoTests as the user set it
 * @param {Internals} [internals] are given in a trial
 */
module.exports = (Base, vitests, passWithNoTests, internals) =>
  class extends Base {
    #attached = false;
    #inherited = /** @type {Runner} */ (this).onBeforeCollect;

    /**
     * Vitest wraps a new runner's methods, to report tests and to bail out. Only by now can sickbay get ahead of that.
     * @param {string[]} paths
     */
    onBeforeCollect = (paths) => {
      if (!this.#attached) hookRunner(this, vitests, internals);
      this.#attached = true;
      this.config.passWithNoTests = passWithNoTests;
      return this.#inherited?.call(this, paths);
    };
  };
