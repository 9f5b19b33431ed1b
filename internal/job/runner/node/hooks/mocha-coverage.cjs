// Mocha leaves coverage to nyc or c8. In a run of sickbay's own, those must write none of the user's files,
// and check no threshold.
'use strict';

const path = require('node:path');
const sickbay = require('./sickbay.cjs');

const tempDirectory = path.join(sickbay.folder, 'coverage');

/** @param {NodeJS.Module} reader the one with which nyc or c8 reads its options */
function spareUsersFiles(reader) {
  if (!sickbay.request().aside) return;
  if (reader.exports.buildYargs) reader.exports.buildYargs = quietC8(reader.exports.buildYargs);
  else if (typeof reader.exports === 'function') reader.exports = quietNyc(reader.exports);
}

/** @param {(...args: unknown[]) => Promise<{argv: object}>} readOptions */
function quietNyc(readOptions) {
  return async (/** @type {unknown[]} */ ...args) => {
    const options = { ...(await readOptions(...args)) };
    return { ...options, argv: { ...options.argv, tempDirectory, silent: true, checkCoverage: false } };
  };
}

/** @param {(isSubcommand?: boolean) => {parse: (args: string[]) => object}} buildParser */
function quietC8(buildParser) {
  const quiet = { tempDirectory, 'reports-dir': tempDirectory, reporter: [], checkCoverage: false, 100: false };
  return (/** @type {boolean} */ isSubcommand) => {
    const parser = buildParser(isSubcommand);
    return isSubcommand ? parser : { parse: (/** @type {string[]} */ args) => ({ ...parser.parse(args), ...quiet }) };
  };
}

module.exports = { spareUsersFiles };
