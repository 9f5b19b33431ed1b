// Preloaded into every Node process. In Vitest's own, it steps in where the config is resolved and no test has run.
'use strict';

const sickbay = require('./sickbay.cjs');

/** @import {Vitest} from 'vitest/node' */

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
    if (found?.version.localeCompare('4.1', 'en', { numeric: true }) >= 0) return found.prototype;
  }
  throw new Error('it needs Vitest 4.1 or later, and this is older or laid out differently');
}

/** @param {Vitest} prototype */
function hook(prototype) {
  const { start } = prototype;
  prototype.start = function (filters) {
    prototype.start = start; // a Vitest that the global setup starts is its own business
    return require('./vitest-session.cjs').run(this, filters);
  };
}

/** @param {Error} error */
function refuse(error) {
  sickbay.begin('vitest');
  sickbay.write('error', { message: "sickbay's hook does not work on this version of vitest", detail: error.message });
  sickbay.write('end');
}

if (sickbay.isProgram(/\/vitest\/vitest\.mjs$/)) {
  // A verdict needs the run to end, and at a terminal Vitest watches by default.
  const end = [...process.argv, '--'].indexOf('--');
  if (!process.argv.slice(0, end).includes('--run')) process.argv.splice(end, 0, '--run');

  findVitest().then(hook, refuse);
}
