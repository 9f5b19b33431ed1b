// Preloaded into every Node process. In Vitest's own, it steps in where the config is resolved and no test has run.
'use strict';

const sickbay = require('./sickbay.cjs');

/** @import {Vitest} from 'vitest/node' */

const OLDEST = '3';

/**
 * No flag adds a reporter without replacing the user's, and no public module exports this class.
 * The import shares its module with Vitest's own, which has yet to read the config when both resolve.
 * @returns {Promise<Vitest>} the prototype
 */
async function findVitest() {
  const fs = require('node:fs');
  const chunks = new URL('dist/chunks/', require('node:url').pathToFileURL(fs.realpathSync(process.argv[1])));
  for (const name of fs.readdirSync(chunks).filter((name) => /^cli-api\..*\.js$/.test(name))) {
    const found = Object.values(await import(chunks + name)).find((value) => value?.name === 'Vitest');
    if (found) return found.prototype;
  }
  throw new Error('its files are laid out in an unknown way');
}

/** @param {Vitest} prototype */
function hook(prototype) {
  const { start } = prototype;
  prototype.start = function (filters) {
    prototype.start = start; // a Vitest that the global setup starts is its own business
    if (String(this.mode) === 'benchmark') { // Vitest 5 has no such mode
      sickbay.stepAside('vitest', 'it runs benchmarks');
      return start.call(this, filters);
    }
    return require('./vitest-session.cjs').run(this, filters);
  };
}

/** A verdict needs the run to end, and at a terminal Vitest watches by default. */
function forbidWatching() {
  if (['run', 'list', 'bench', 'init', 'complete'].includes(process.argv[2])) return;
  const end = [...process.argv, '--'].indexOf('--');
  if (!process.argv.slice(0, end).includes('--run')) process.argv.splice(end, 0, '--run');
}

if (sickbay.isProgram(/\/vitest\/vitest\.mjs$/)) {
  if (sickbay.isAtLeast(sickbay.programVersion(), OLDEST)) {
    forbidWatching();
    findVitest().then(hook, (error) => sickbay.stepAside('vitest', error.message));
  } else {
    sickbay.stepAside('vitest', `it needs version ${OLDEST} or later`);
  }
}
