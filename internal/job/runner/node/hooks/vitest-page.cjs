// Hooks the runner of a page in Vitest's browser mode. It runs in that page, as the first setup file.
'use strict';

const { attach } = require('./vitest-muting.cjs');
const { doubtSoftFailures } = require('./vitest-strays.cjs');

/**
 * @import {RunnerTask} from 'vitest'
 * @typedef {{command: string, mayMute: boolean, isTrial: boolean, passWithNoTests: boolean}} Settings
 */

/** Setup files run again for each test file, and without isolation all of those have one runner. */
const HOOKED = Symbol.for('sickbay.hooked');

/**
 * Returns as much of a task as names its tests. The whole has cycles and functions, and could not be sent.
 * @param {RunnerTask} task
 * @returns {object}
 */
function outline(task) {
  const { id, type, name, tags } = task;
  return { id, type, name, tags, tasks: task.type === 'suite' ? task.tasks.map(outline) : undefined };
}

/** @param {Settings} settings */
function hookPage({ command, mayMute, isTrial, passWithNoTests }) {
  const { runner, commands } = Reflect.get(globalThis, '__vitest_browser_runner__') ?? {};
  const { test } = Reflect.get(globalThis, '__vitest_index__') ?? {};
  if (!runner || !commands || !test || runner[HOOKED]) return;
  runner[HOOKED] = true;
  runner.config.passWithNoTests = passWithNoTests;

  /** @type {string | undefined} */
  let worker;
  attach(runner, {
    test,
    WeakMap,
    mayMute,
    watchErrors: doubtSoftFailures,
    worker: () => worker,
    arrange: isTrial ? require('./vitest-order.cjs').arrange : undefined,
    // Rules are matched in the main process, which has the means to compute an ID.
    async choicesFor(file) {
      const { filepath, projectName } = file;
      const answer = await commands.triggerCommand(command, [{ ...outline(file), filepath, projectName }]);
      worker = answer.worker;
      return answer.choices;
    },
  });
}

module.exports = { hookPage };
