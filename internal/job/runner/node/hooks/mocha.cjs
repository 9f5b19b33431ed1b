// sickbay's hook for Mocha. Node preloads it into every process of the command.
//
// It goes by the modules that a process loads, since Mocha's command line has several scripts and starts itself again to
// pass flags to Node. A program that only uses Mocha as a library may well expect tests to fail, and is left alone.
'use strict';

const Module = /** @type {any} */ (require('node:module'));

const COMMAND_LINE = /[\\/]mocha[\\/](bin[\\/]_mocha|lib[\\/]cli[\\/]run\.c?js)$/;
const CORE = /[\\/]mocha[\\/]lib[\\/]mocha\.c?js$/;
const COVERAGE_OPTIONS = /[\\/](nyc[\\/]lib[\\/]config-util|c8[\\/]lib[\\/]parse-args)\.js$/;

let isCommandLine = false;

const { load } = Module.prototype;
Module.prototype.load = function (/** @type {string} */ file, /** @type {unknown[]} */ ...rest) {
  isCommandLine ||= COMMAND_LINE.test(file);
  const loaded = load.call(this, file, ...rest);
  if (CORE.test(file)) require('./mocha-session.cjs').awaitRun(this.exports, () => isCommandLine);
  else if (COVERAGE_OPTIONS.test(file)) require('./mocha-coverage.cjs').spareUsersFiles(this);
  return loaded;
};
