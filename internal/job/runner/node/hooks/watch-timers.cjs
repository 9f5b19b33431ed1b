// Watches for real timers that a test leaves running. Fake ones are globals, which watch-memory.cjs sees.
'use strict';

const { createHook } = require('node:async_hooks');
const { clearTimeout } = require('node:timers');
const { isProjectsCall, traceIn } = require('./watch-project.cjs');

/** @typedef {NodeJS.Timeout & {_destroyed: boolean, _repeat: number | null}} Timer */

/** Beyond this many, the timers that have ended are forgotten at once. */
const MOST_KEPT = 1000;

/**
 * An async hook sees every timer, however it was made, and leaves setTimeout itself as tests expect to find it.
 * @param {import('./probe.cjs').Realm} realm
 * @returns {import('./watch.cjs').Source}
 */
function watchTimers({ global }) {
  /** @type {Map<Timer, {number: number, trace: Error}>} */
  const timers = new Map();
  let made = 0;

  function forgetEnded() {
    for (const timer of timers.keys()) {
      if (timer._destroyed) timers.delete(timer);
    }
  }

  const hook = createHook({
    init(_id, type, _trigger, timer) {
      if (type !== 'Timeout') return;
      if (made % MOST_KEPT === 0) forgetEnded();
      timers.set(/** @type {Timer} */ (timer), { number: made++, trace: traceIn(global) });
    },
  }).enable();

  return {
    picture() {
      const first = made;
      return () => {
        forgetEnded();
        // Node and libraries keep house with timers that do not hold the process up.
        const holding = [...timers].filter(([timer, { number }]) => number >= first && timer.hasRef());
        const left = holding.filter(([, { trace }]) => isProjectsCall(trace));
        return left.map(([timer, { trace }]) => ({
          kind: 'timer',
          name: timer._repeat === null ? 'setTimeout' : 'setInterval',
          trace,
          undo: () => clearTimeout(timer),
        }));
      };
    },
    close: () => hook.disable(),
  };
}

module.exports = { watchTimers };
