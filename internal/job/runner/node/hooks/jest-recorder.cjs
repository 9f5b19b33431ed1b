// Writes the events of each test file, in the main process.
//
// They come with the file's result. While its tests run they cannot be written, since a test may have mocked fs.
'use strict';

const { stripVTControlCharacters } = require('node:util');
const sickbay = require('./sickbay.cjs');
const { truthOf } = require('./jest-unhooked.cjs');

/**
 * @typedef {import('@jest/test-result').Test} TestFile
 * @typedef {import('./jest-file.cjs').Result} Result
 */

/** @type {WeakSet<Result>} */
const recorded = new WeakSet();
/** @type {Set<string>} the paths of the files that failed without a result */
const unloaded = new Set();
/** @type {Set<string> | undefined} the keys of the files that are planned and have yet to come back, once there is a plan */
let outstanding;

/** @param {any} runner Jest 27's has the second name */
const emitsEvents = (runner) => runner.supportsEventEmitters || runner.__PRIVATE_UNSTABLE_API_supportsEventEmitters__;

/**
 * Extends a runner, which is what Jest calls the class that runs files.
 * @param {any} Runner
 */
function recording(Runner) {
  return class extends Runner {
    /** @param {unknown[]} args */
    constructor(...args) {
      super(...args);
      if (!emitsEvents(this)) return;
      // These come before the listeners through which the user's reporters see a result.
      this.on('test-file-success', (/** @type {[TestFile, Result]} */ [file, result]) => record(file, result));
      this.on('test-file-failure', (/** @type {[TestFile, Error]} */ [file, error]) => recordFailure(file, error));
    }

    /**
     * @param {TestFile[]} files
     * @param {any[]} rest a watcher, and for a runner without events its callbacks for a start, a result and a failure
     */
    runTests(files, ...rest) {
      const planned = files.filter(isWanted);
      const keys = planned.map(keyOf);
      sickbay.write('planned', { keys });
      outstanding = new Set([...(outstanding ?? []), ...keys]);
      if (!emitsEvents(this)) rest.splice(2, 2, preceded(rest[2], record), preceded(rest[3], recordFailure));
      return super.runTests(planned, ...rest);
    }
  };
}

/**
 * @template T
 * @param {(file: TestFile, what: T) => unknown} callback
 * @param {(file: TestFile, what: T) => void} step
 * @returns {typeof callback}
 */
function preceded(callback, step) {
  return (file, what) => {
    step(file, what);
    return callback(file, what);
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
  if (recorded.has(result)) return;
  recorded.add(result);
  const truth = result.truth ?? truthOf(file.path, file.context.config.displayName?.name, result);
  delete result.truth;

  const key = keyOf(file);
  outstanding?.delete(key);
  for (const attempt of truth.attempts) sickbay.write('attempt', { key, ...attempt });
  for (const changed of truth.changes ?? []) sickbay.write('changed', changed);
  for (const { message, detail } of truth.errors) fail(file, message, detail);
  if (result.testExecError) fail(file, 'the file failed outside its tests', result.testExecError.stack);
  else if (result.testResults.length === 0) recordFailure(file, undefined, 'the file has no tests');
  // Jest prints nothing of a file whose tests are all pending, not even what they logged.
  if (result.skipped && truth.attempts.some(({ outcome }) => outcome === 'failed')) result.skipped = false;
}

/**
 * @param {TestFile} file
 * @param {Error | undefined} error
 */
function recordFailure(file, error, message = 'the file failed to run') {
  unloaded.add(file.path);
  outstanding?.delete(keyOf(file));
  fail(file, message, error?.stack || error?.message);
}

/**
 * @param {TestFile} file
 * @param {string} message
 * @param {string | null} [detail]
 */
function fail(file, message, detail) {
  const scope = sickbay.relative(file.path);
  sickbay.write('error', { key: keyOf(file), scope, message, detail: stripVTControlCharacters(detail ?? '') });
}

/**
 * Records the files of a runner that could not be extended, such as an ES module or that of an old Jest.
 * @param {Result[]} results all of the run's
 */
function recordRest(results) {
  for (const result of results) {
    // Jest makes up a result for a file that failed to run or has no tests.
    if (result.testExecError && unloaded.has(result.testFilePath)) continue;
    const file = { path: result.testFilePath ?? '', context: { config: { displayName: result.displayName } } };
    record(/** @type {TestFile} */ (file), result);
  }
}

/** Returns how many planned files have not come back, or undefined if none was ever planned. */
const countOutstanding = () => outstanding?.size;

module.exports = { recording, recordRest, countOutstanding };
