// The session of node:test's main process: "node --test", a script that calls run(), or a test file that is run by itself.
'use strict';

const { isMainThread } = require('node:worker_threads');
const sickbay = require('./sickbay.cjs');
const { isInsideTest } = require('./preload.cjs');
const { kindOf } = require('./node-test-intercept.cjs');
const flags = require('./node-test-flags.cjs');

/** @import {Test} from './node-test-intercept.cjs' */

const RUNNER = 'node-test';
const OLDEST = '20';

/** These notes are all that node:test reports of an error that no running test owns, and of a missed threshold. */
const TROUBLE = /^Error: (.* generated asynchronous activity after the test ended|[\d.]+% \w+ coverage does not meet)/s;

/** @type {WeakSet<Test>} */
const roots = new WeakSet();

/** Another runner may have begun in this process since the hook was loaded, and its test may be what uses node:test. */
const isHooked = isMainThread && !isInsideTest() && begin();

/** Begins the session, and reports whether this version of Node can be hooked. */
function begin() {
  if (!sickbay.isAtLeast(process.versions.node, OLDEST)) {
    sickbay.stepAside(RUNNER, `it needs Node ${OLDEST} or later`);
    return false;
  }
  sickbay.begin(RUNNER);
  if (sickbay.request().trial) require('./probe.cjs').writeOffers(true);
  process.once('exit', () => {
    require('./node-test-patches.cjs').reportUnfinished();
    sickbay.write('end');
  });
  return true;
}

/** @param {Test} test of any kind */
function observe(test) {
  if (!isHooked || kindOf(test) === 'hook') return;
  if (!roots.has(test.root)) {
    roots.add(test.root);
    prepare(test.root);
  }
  require('./node-test-patches.cjs').follow(test, { splits: Boolean(sickbay.request().split) && !flags.isSharded() });
}

/** @param {Test} root */
function prepare(root) {
  const { aside, trial } = sickbay.request();
  if (aside && root.config) root.config.coverage = false; // A script can ask run() for that.
  if (trial) require('./node-test-trial.cjs').setShuffling(root);
  if (trial && root.config?.isolation === 'none') require('./node-test-probe.cjs').start(); // before the test files are loaded

  const seed = root.config?.randomize ? String(root.config.randomSeed) : '';
  const replay = seed && `--test-random-seed=${seed}`;
  const workers = (!trial?.asTyped && trial?.workers) || root.concurrency;
  sickbay.write('session', { seed, replay, workers, sharded: flags.isSharded() });

  root.reporter.on('test:diagnostic', ({ message }) => {
    if (TROUBLE.test(message)) sickbay.write('error', { message: message.replace('Error: ', '') });
  });
  root.reporter.on('test:pass', ({ skip }) => keepOutOfRerunState(root, skip));
}

/**
 * Under --test-rerun-failures, a test that is reported as skipped is saved as a pass, and so is its parent.
 * @param {Test} root
 * @param {unknown} reason for which a test was skipped
 */
function keepOutOfRerunState({ config }, reason) {
  if (config?.rerunFailuresFilePath && require('./node-test-outcomes.cjs').isOwnReason(reason)) {
    config.rerunFailuresFilePath = require('node:os').devNull;
  }
}

module.exports = { observe };
