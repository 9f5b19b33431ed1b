// Stands in for the module that Jest's workers run, so that they are hooked and the processes that tests start are not.
'use strict';

const { hookFramework } = require('./jest-file.cjs');
const { interceptExport } = require('./jest-intercept.cjs');

const TEST_WORKER = /[/\\]jest-runner[/\\]build[/\\]testWorker\.js$/;

/** In the main process, has each worker that runs tests start with this module. */
function hookWorkers() {
  interceptExport('jest-worker', 'Worker', (Pool) =>
    class extends Pool {
      /**
       * @param {string} script
       * @param {{setupArgs: unknown[]}} options
       */
      constructor(script, options) {
        const runsTests = TEST_WORKER.test(script);
        super(runsTests ? __filename : script, runsTests ? { ...options, setupArgs: [script, ...options.setupArgs] } : options);
      }
    });
}

/** @typedef {{config: import('@jest/types').Config.ProjectConfig}} Job */

/** @type {{setup: (...args: unknown[]) => void, worker: (job: Job) => Promise<unknown>}} */
let original;

/**
 * @param {string} script
 * @param {unknown[]} args
 */
function setup(script, ...args) {
  original = require(script);
  return original.setup(...args);
}

/** @param {Job} job */
function worker(job) {
  hookFramework(job.config);
  return original.worker(job);
}

module.exports = { hookWorkers, setup, worker };
