// Writes the events of each test file, in the main process.
//
// They come with the file's result. While its tests run they cannot be written, since a test may have mocked fs.
'use strict';

const { stripVTControlCharacters } = require('node:util');
const sickbay = require('./sickbay.cjs');

/**
 * @typedef {import('@jest/test-result').Test} TestFile
 * @typedef {import('./jest-file.cjs').Result} Result
 */

const NOT_HOOKED = "sickbay's hook did not take effect; it needs Jest's default runner and testRunner (jest-circus)";

/** @type {Set<string>} the paths of the files that are accounted for */
const recorded = new Set();

/**
 * Extends a runner, which is what Jest calls the class that runs files.
 * @param {any} Runner
 */
function recording(Runner) {
  return class extends Runner {
    /** @param {unknown[]} args */
    constructor(...args) {
      super(...args);
      // These come before the listeners through which the user's reporters see a result.
      this.on?.('test-file-success', (/** @type {[TestFile, Result]} */ [file, result]) => record(file, result));
      this.on?.('test-file-failure', (/** @type {[TestFile, Error]} */ [file, error]) =>
        fail(file, 'the file failed to run', error?.stack || error?.message));
    }

    /**
     * @param {TestFile[]} files
     * @param {unknown[]} rest
     */
    runTests(files, ...rest) {
      const planned = files.filter(isWanted);
      sickbay.write('planned', { keys: planned.map(keyOf) });
      return super.runTests(planned, ...rest);
    }
  };
}

/**
 * A retry loads only the files of its tests.
 * @param {TestFile} file
 */
function isWanted(file) {
  const { aside, list, rules, others } = sickbay.request();
  return !aside || list || others !== 'omit' || rules.some((rule) => rule.scope === sickbay.relative(file.path));
}

/** @param {TestFile} file */
function keyOf({ path, context }) {
  const project = context.config.displayName?.name;
  return sickbay.relative(path) + (project ? ` [${project}]` : '');
}

/**
 * @param {TestFile} file
 * @param {Result} result
 */
function record(file, result) {
  const { truth } = result;
  delete result.truth;
  if (!truth) return fail(file, NOT_HOOKED);

  recorded.add(file.path);
  const key = keyOf(file);
  for (const attempt of truth.attempts) sickbay.write('attempt', { key, ...attempt });
  for (const { message, detail } of truth.errors) fail(file, message, detail);
  if (result.testExecError) fail(file, 'the file failed outside its tests', result.testExecError.stack);
  if (result.testResults.length === 0) fail(file, 'the file has no tests');
  // Jest prints nothing of a file whose tests are all pending, not even what they logged.
  if (truth.attempts.some(({ outcome }) => outcome === 'failed')) result.skipped = false;
}

/**
 * @param {TestFile} file
 * @param {string} message
 * @param {string | null} [detail]
 */
function fail(file, message, detail) {
  recorded.add(file.path);
  sickbay.write('error', { key: keyOf(file), scope: sickbay.relative(file.path), message, detail: stripVTControlCharacters(detail ?? '') });
}

/**
 * Reports the files that a runner of another kind ran.
 * @param {Result[]} results all of the run's
 */
function reportUnrecorded(results) {
  for (const { testFilePath } of results) {
    if (!recorded.has(testFilePath)) sickbay.write('error', { scope: sickbay.relative(testFilePath), message: NOT_HOOKED });
  }
}

module.exports = { recording, reportUnrecorded };
