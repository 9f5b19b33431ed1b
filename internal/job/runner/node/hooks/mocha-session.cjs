// One run of Mocha's command line, from before it loads the test files until it has counted the failures.
'use strict';

const os = require('node:os');
const sickbay = require('./sickbay.cjs');
const { failureOf, showMutedInXUnit } = require('./mocha-failures.cjs');
const { Recorder } = require('./mocha-recorder.cjs');
const { runWith, recorded } = require('./mocha-runner.cjs');

/** @import {Mocha, MochaClass, RunnerClass} from './mocha-tests.cjs' */

const OLDEST = 5;

/**
 * Makes a session of the first Mocha that the command line runs. Any later one is a test's own business.
 * @param {MochaClass} Mocha
 * @param {() => boolean} isCommandLine
 */
function awaitRun(Mocha, isCommandLine) {
  const { run, loadFilesAsync } = Mocha.prototype;
  /** @type {Mocha | undefined} */
  let first;
  /** @type {Session | undefined} */
  let session;

  /** @param {Mocha} mocha */
  function sessionOf(mocha) {
    if (!first && isCommandLine()) {
      first = mocha;
      session = open(Mocha, mocha);
    }
    return mocha === first ? session : undefined;
  }

  Mocha.prototype.run = function (done) {
    const own = sessionOf(this);
    return own ? own.run((finish) => run.call(this, finish), done) : run.call(this, done);
  };
  if (!loadFilesAsync) return;
  Mocha.prototype.loadFilesAsync = function (...args) {
    const own = sessionOf(this);
    const loading = loadFilesAsync.apply(this, args);
    return own ? loading.catch((error) => own.failToLoad(error)) : loading;
  };
}

/**
 * Starts a session, unless this start of Mocha gives no verdict on tests or cannot be hooked.
 * @param {MochaClass} Mocha
 * @param {Mocha} mocha
 */
function open(Mocha, mocha) {
  const { dryRun, watch } = mocha.options;
  if (dryRun || watch) return undefined;
  const version = versionOf(Mocha);
  if (parseInt(version, 10) >= OLDEST) return new Session(Mocha, mocha, version);
  sickbay.stepAside('mocha', `it needs version ${OLDEST} or later`);
  return undefined;
}

/** @param {MochaClass} Mocha */
function versionOf(Mocha) {
  return Mocha.prototype.version ?? String(require.main?.require('../package.json').version);
}

class Session {
  #Mocha;
  #mocha;
  #version;
  #recorder = new Recorder('');
  #hasRun = false;

  /**
   * @param {MochaClass} Mocha
   * @param {Mocha} mocha
   * @param {string} version
   */
  constructor(Mocha, mocha, version) {
    this.#Mocha = Mocha;
    this.#mocha = mocha;
    this.#version = version;
    sickbay.begin('mocha');
    if (sickbay.request().trial) {
      require('./probe.cjs').writeOffers(true);
      require('./mocha-probe.cjs'); // before the test files are loaded
    }
    sickbay.endOnCleanExit(() => {
      if (!this.#hasRun) sickbay.write('unrecorded', { message: 'Mocha exited before it ran its tests' });
      return !this.#recorder.busy;
    });
  }

  /**
   * @param {unknown} error
   * @returns {never}
   */
  failToLoad(error) {
    sickbay.write('error', { message: 'a test file did not load', detail: failureOf(error).detail });
    sickbay.write('end');
    throw error;
  }

  /**
   * @param {(finish: (failures: number) => void) => unknown} run starts Mocha's run
   * @param {(failures: number) => void} [done]
   */
  run(run, done) {
    this.#hasRun = true;
    const inWorkers = Boolean(this.#mocha._runnerClass?.prototype.isParallelMode?.());
    if (inWorkers) this.#prepareWorkers();
    this.#prepareReports(inWorkers);
    this.#describe(inWorkers);

    const finish = (/** @type {number} */ failures) => {
      sickbay.write('end');
      done?.(failures);
    };
    const recording = (/** @type {RunnerClass} */ Runner) => recorded(Runner, this.#recorder, this.#version);
    const extend = inWorkers ? overseeing : recording;
    try {
      return runWith(this.#Mocha, this.#mocha, extend, () => run(finish));
    } catch (error) {
      return this.failToLoad(error); // Older versions load their files only now.
    }
  }

  /** A worker loads one file at a time, so each file must stand alone, and those that are not needed can be left out. */
  #prepareWorkers() {
    const mocha = this.#mocha;
    const { options } = mocha;
    const { split, trial } = sickbay.request();
    options.require = [require.resolve('./mocha-worker.cjs'), ...(options.require ?? [])];
    if (split) mocha.files = require('./split.cjs').keep(mocha.files, sickbay.relative, [`${options.grep} ${options.invert}`]);
    if (trial) mocha.files = require('./mocha-trial.cjs').arrangeFiles(mocha.files);
    if (trial?.workers && !trial.asTyped) options.jobs = trial.workers;
  }

  /** @param {boolean} inWorkers */
  #prepareReports(inWorkers) {
    const { aside, list } = sickbay.request();
    if (aside) this.#mocha._reporter = class Silent {};
    else showMutedInXUnit(this.#Mocha.reporters.XUnit);
    // Workers load their files after the global set-up, and may need it for that.
    if (list && !inWorkers) Object.assign(this.#mocha.options, { enableGlobalSetup: false, enableGlobalTeardown: false });
  }

  /** @param {boolean} inWorkers */
  #describe(inWorkers) {
    const { trial } = sickbay.request();
    const workers = inWorkers ? Math.max(this.#mocha.options.jobs ?? os.cpus().length - 1, 1) : 1;
    const seed = trial?.asTyped ? undefined : trial?.seed;
    sickbay.write('session', { seed, workers, versions: { 'runner.mocha': this.#version } });
  }
}

/**
 * Extends the runner of the main process under --parallel. It is told to fail only for what a worker could not report.
 * @param {RunnerClass} Runner
 * @returns {RunnerClass}
 */
function overseeing(Runner) {
  return class extends Runner {
    /** @type {InstanceType<RunnerClass>['fail']} */
    fail(runnable, error, force) {
      const scope = runnable.file && sickbay.relative(runnable.file);
      sickbay.write('error', { scope, message: 'a worker died, or its file did not load', detail: failureOf(error).detail });
      super.fail(runnable, error, force);
    }
  };
}

module.exports = { awaitRun };
