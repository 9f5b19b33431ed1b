// Where the hook meets Mocha's runner: it leaves tests out, tells the recorder what happens, and turns muted failures into skips.
'use strict';

const sickbay = require('./sickbay.cjs');
const { failureOf, mutedError } = require('./mocha-failures.cjs');
const { prune, scopeOf, testsUnder } = require('./mocha-tests.cjs');

/**
 * @typedef {InstanceType<typeof import('./mocha-recorder.cjs').Recorder>} Recorder
 * @import {Done, Mocha, MochaClass, Runnable, Runner, RunnerClass, Suite} from './mocha-tests.cjs'
 */

/** Before this version, a beforeEach hook that skips leaves out the rest of its group too. */
const HOOKS_SKIP_ONE_TEST = 7;

/**
 * Starts a Mocha with a subclass of its runner.
 * @param {MochaClass} Mocha
 * @param {Mocha} mocha
 * @param {(Runner: RunnerClass) => RunnerClass} extend
 * @param {() => unknown} run
 */
function runWith(Mocha, mocha, extend, run) {
  /** @type {[any, string]} */
  const [holder, name] = mocha._runnerClass ? [mocha, '_runnerClass'] : [Mocha, 'Runner'];
  const original = holder[name];
  holder[name] = extend(original);
  try {
    return run();
  } finally {
    holder[name] = original;
  }
}

/**
 * Extends a runner that runs tests in its own process.
 * @param {RunnerClass} Runner
 * @param {Recorder} recorder
 * @param {string} version Mocha's
 * @returns {RunnerClass}
 */
function recorded(Runner, recorder, version) {
  return class extends Runner {
    /** @param {any[]} args */
    constructor(...args) {
      super(...args);
      listen(this, recorder, version);
    }

    /**
     * A before hook may have added tests since the run was planned.
     * @param {Suite} suite
     * @param {Done} done
     */
    runTests(suite, done) {
      const added = suite.tests.filter((test) => !recorder.planner.has(test));
      if (added.length > 0) admit(this, suite, added, recorder);
      super.runTests(suite, done);
    }

    /** @type {Runner['fail']} */
    fail(runnable, error, force) {
      const isLeftOut = recorder.planner.has(runnable) && recorder.planner.planOf(runnable).action === 'skip';
      if (isLeftOut || recorder.failureToMute(runnable)) {
        // This covers --forbid-pending too, which is about the skips in the source.
        Object.assign(runnable, { pending: true, state: 'pending' });
        this.emit('pending', runnable);
        return;
      }
      // Mocha would drop a pending test's later failure, such as a leak of globals, though not that of a test that passed.
      const wouldBeDropped = recorder.wasMuted(runnable) && error?.code !== 'ERR_MOCHA_MULTIPLE_DONE';
      if (wouldBeDropped) runnable.pending = false;
      super.fail(runnable, error, force);
    }

    /** @param {unknown} error */
    _uncaught(error) {
      if (recorder.admitsUncaught(this.currentRunnable)) super._uncaught(error);
    }

    /** @param {unknown} error This is the method's name before version 8.2. */
    uncaught(error) {
      if (recorder.admitsUncaught(this.currentRunnable)) super.uncaught(error);
    }
  };
}

/**
 * Adds listeners, which come before any reporter's.
 * @param {Runner} runner
 * @param {Recorder} recorder
 * @param {string} version
 */
function listen(runner, recorder, version) {
  const mayMuteSetUp = parseInt(version, 10) >= HOOKS_SKIP_ONE_TEST;
  runner.once('start', () => plan(runner, recorder));
  runner.on('test', (test) => recorder.begin(test));
  if (sickbay.request().trial) require('./mocha-probe.cjs').attachProbe(runner, recorder.planner);
  runner.on('hook', (hook) => {
    if (mayMuteSetUp && hook.parent._beforeEach.includes(hook)) recorder.beginSetUp(hook);
  });
  runner.on('pass', (test) => recorder.end(test, 'passed'));
  runner.on('retry', (test, error) => recorder.end(test, 'failed', failureOf(error)));
  runner.on('fail', (runnable, error) => recorder.fail(runnable, error));
  runner.on('pending', (/** @type {Runnable} */ test) => {
    if (test.type !== 'test') return;
    const muted = recorder.failureToMute(test);
    if (muted) Object.assign(test, { state: 'pending', err: mutedError(muted, recorder.planner.planOf(test).action) });
    recorder.end(test, muted ? 'failed' : 'skipped', muted);
  });
}

/**
 * Settles which tests run, and in what order. Every file is loaded all the same, since any may set the others up.
 * @param {Runner} runner
 * @param {Recorder} recorder
 */
function plan(runner, recorder) {
  const { split, trial } = sickbay.request();
  const root = runner.suite;
  const all = testsUnder(root);
  for (const test of all) recorder.planner.planOf(test);

  if (split && !recorder.isWorker) {
    const mine = new Set(require('./split.cjs').keep(all, scopeOf, [`${runner._grep} ${runner._invert}`]));
    prune(root, (test) => mine.has(test));
  }
  admit(runner, root, testsUnder(root), recorder);
  if (trial) require('./mocha-trial.cjs').arrangeTests(root, recorder.planner);

  const total = runner.grepTotal(root);
  if (total < runner.total && runner._opts) runner._opts.failZero = false;
  runner.total = total;
}

/**
 * Applies their actions to some tests of a suite, and announces those that are to have a result.
 * @param {Runner} runner
 * @param {Suite} suite
 * @param {Runnable[]} tests
 * @param {Recorder} recorder
 */
function admit(runner, suite, tests, recorder) {
  const keys = [];
  const omitted = new Set();
  for (const test of tests) {
    const { key, action } = recorder.planner.planOf(test);
    const fitsGrep = test.fullTitle().search(runner._grep) >= 0 !== Boolean(runner._invert);
    if (!fitsGrep) continue;
    if (sickbay.request().list) recorder.end(test, 'skipped');
    if (sickbay.request().list || action === 'omit') omitted.add(test);
    else keys.push(key);
    if (action === 'skip') test.pending = true;
  }
  prune(suite, (test) => !omitted.has(test));
  sickbay.write('planned', { keys });
}

module.exports = { runWith, recorded };
