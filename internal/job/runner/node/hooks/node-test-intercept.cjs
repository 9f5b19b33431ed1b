// Finds node:test's own objects, which no public module exports.
'use strict';

const { AsyncResource } = require('node:async_hooks');

/**
 * @typedef {Error & {failureType?: string, exitCode?: number | null, signal?: string | null}} TestError
 * @typedef {{type: string, data: {message?: string, skip?: unknown}}} Report
 * @typedef {{nameCounts?: Map<string, number>}} SnapshotCounter
 *
 * @typedef {object} Config The options of a run. Node 20 keeps them out of reach.
 * @property {string} [cwd]
 * @property {boolean} [coverage]
 * @property {string} [isolation]
 * @property {boolean} [randomize]
 * @property {number} [randomSeed]
 * @property {string} [rerunFailuresFilePath]
 *
 * @typedef {object} Test What node:test keeps for a test, and also for a suite, a hook, a file and the root of them all.
 * @property {string} name
 * @property {Test} root
 * @property {Test | null} parent
 * @property {Test[]} subtests
 * @property {(...args: unknown[]) => unknown} fn
 * @property {{file?: string, line: number, column: number}} [loc]
 * @property {string | null} [entryFile]
 * @property {Config} [config]
 * @property {{success?: boolean, snapshotManager?: SnapshotCounter & {cache?: Map<string, SnapshotCounter>}}} harness
 * @property {Record<string, Test[] | number>} hooks
 * @property {{reset(): void} | null} mock
 * @property {number | null} timeout
 * @property {boolean} [only]
 * @property {unknown} [expectFailure]
 * @property {() => Promise<void>} run
 * @property {import('node:events').EventEmitter} reporter
 * @property {number} concurrency
 * @property {number} testNumber
 * @property {unknown} [subtestQueueRandom]
 * @property {number} [expectedAssertions]
 * @property {number} [passedAttempt]
 * @property {bigint | null} startTime
 * @property {boolean} passed
 * @property {boolean} skipped
 * @property {boolean} isTodo
 * @property {boolean} cancelled
 * @property {boolean} [filtered]
 * @property {string | null} message
 * @property {TestError | null} error
 * @property {() => Promise<void>} start
 * @property {(error: TestError) => void} fail
 * @property {(error?: TestError) => void} postRun
 * @property {() => void} report
 * @property {(report: Report) => void} addToReport
 * @property {() => {ctx: object}} getRunArgs
 * @property {(...args: unknown[]) => unknown} createHook
 * @property {(name: string, args: {ctx: object}) => Promise<void>} runHook
 */

/** A test's constructor assigns this after its name and its parent, and before it reads the options for shuffling. */
const ASSIGNED = 'activeSubtests';

/**
 * Shows each test to a function while it is being made. Every test is an AsyncResource, so a setter there is called for
 * each of them, and for nothing else. An async hook would find them too, but slows down every promise of the process.
 * @param {(test: Test) => void} see
 */
function onEachTest(see) {
  Object.defineProperty(AsyncResource.prototype, ASSIGNED, {
    configurable: true,
    set(value) {
      Object.defineProperty(this, ASSIGNED, { value, configurable: true, enumerable: true, writable: true });
      if (typeof this.createSubtest === 'function') see(this);
    },
  });
}

/**
 * @param {Test} test
 * @returns {'root' | 'file' | 'suite' | 'test' | 'hook'}
 */
function kindOf(test) {
  switch (test.constructor.name) {
    case 'TestHook':
      return 'hook';
    case 'FileTest':
      return 'file';
    case 'Suite':
      return 'suite';
    default:
      return test.parent ? 'test' : 'root';
  }
}

/**
 * Returns the prototype that all kinds of test share.
 * @param {Test} test
 * @returns {Test}
 */
function sharedPrototype(test) {
  const above = Object.getPrototypeOf(test);
  return above === AsyncResource.prototype ? test : sharedPrototype(above);
}

module.exports = { onEachTest, kindOf, sharedPrototype };
