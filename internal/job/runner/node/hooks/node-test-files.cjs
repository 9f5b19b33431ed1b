// Follows the files that node:test runs in processes of their own. Each of those reports its own tests.
'use strict';

const { ChildProcess } = require('node:child_process');
const path = require('node:path');
const sickbay = require('./sickbay.cjs');
const tests = require('./node-test-tests.cjs');
const { secondsOf } = require('./node-test-outcomes.cjs');

/** @import {Test} from './node-test-intercept.cjs' */

/** @typedef {{worker: number, usesNodeTest: boolean, stderr: string[]}} FileProcess */

const { rules, others, list } = sickbay.request();
const STDERR_LINES = 40;

/** @type {Map<Test, FileProcess>} */
const running = new Map();

/** @param {string} scope */
function isNeeded(scope) {
  if (tests.scopesOfOtherShards.has(scope)) return false;
  return others !== 'omit' || list || rules.some((rule) => (rule.scope ?? scope) === scope);
}

/**
 * Has a file's process load the hook, or keeps it from starting if none of its tests is to run.
 * @param {Test} file
 */
function prepare(file) {
  if (!isNeeded(tests.scopeOf(file))) {
    Object.assign(file, { fn: () => {}, report: () => {} });
    return;
  }

  /** @type {FileProcess} */
  const child = { worker: 0, usesNodeTest: false, stderr: [] };
  const { fn, addToReport } = file;
  file.fn = (context) => {
    const taken = Array.from(running.values(), ({ worker }) => worker);
    while (taken.includes(child.worker)) child.worker++;
    running.set(file, child);
    return withHookInChild(child.worker, () => fn(context));
  };
  file.addToReport = (report) => {
    if (report.type === 'test:stderr') child.stderr = [...child.stderr.slice(1 - STDERR_LINES), String(report.data.message)];
    else if (report.type !== 'test:stdout') child.usesNodeTest = true;
    addToReport.call(file, report);
  };
}

/**
 * Adds the hook to the one process that a function starts. The environment would hand it on to what tests start.
 * @param {number} worker
 * @param {() => unknown} startProcess
 */
function withHookInChild(worker, startProcess) {
  const prototype = /** @type {ChildProcess & {spawn: Function}} */ (ChildProcess.prototype);
  const { spawn } = prototype;
  prototype.spawn = function (/** @type {{args: string[], envPairs: string[]}} */ options) {
    // Newer versions copy what NODE_OPTIONS once held into the arguments.
    const [program, ...args] = options.args.filter((arg) => !isPreload(arg));
    options.args = [program, `--require=${path.join(__dirname, 'node-test-child.cjs')}`, ...args];
    options.envPairs = [
      ...options.envPairs.filter((pair) => !pair.startsWith(`${sickbay.EVENTS}=`)),
      `${sickbay.EVENTS}=${process.env[sickbay.EVENTS]}`,
      `SICKBAY_NODE_TEST_WORKER=${worker}`,
    ];
    return spawn.call(this, options);
  };
  try {
    return startProcess();
  } finally {
    prototype.spawn = spawn;
  }
}

/**
 * Reports whether an argument preloads a file of sickbay's. Only the end of the folder's path is sure to hold no link.
 * @param {string} arg
 */
const isPreload = (arg) => arg.startsWith('--require=') && arg.includes(`/${path.basename(sickbay.folder)}/`);

/**
 * Records what only the main process can see of a file that has ended.
 * @param {Test} file
 */
function settle(file) {
  const child = running.get(file);
  running.delete(file);
  const scope = tests.scopeOf(file);
  const { error } = file;
  if (!error) {
    if (child && !child.usesNodeTest) recordScript(file, scope, child.worker);
    return;
  }

  const isExplained = error.failureType === 'subtestsFailed' && error.exitCode === 1;
  if (isExplained || !isNeeded(scope)) return;
  let message = `the file did not finish: ${error.message}`;
  if (error.exitCode) message = `the file's process exited with code ${error.exitCode}`;
  if (error.signal) message = `the file's process was killed by ${error.signal}`;
  sickbay.write('error', { scope, message, detail: child?.stderr.join('') });
}

/**
 * node:test counts a file that declares no test, and exits 0, as a test that has passed.
 * @param {Test} file
 * @param {string} scope
 * @param {number} worker
 */
function recordScript(file, scope, worker) {
  const identity = { scope, path: [path.basename(scope)] };
  const action = sickbay.actionFor(identity);
  if (sickbay.leavesOut(action) && !list) return;
  const outcome = list ? 'skipped' : 'passed';
  sickbay.write('attempt', { ...identity, action, outcome, worker: String(worker), seconds: secondsOf(file) });
}

module.exports = { prepare, settle };
