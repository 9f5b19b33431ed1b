// Jest's main process: begins and ends the session, and adjusts the configuration once Jest has read it.
'use strict';

const sickbay = require('./sickbay.cjs');
const { hookFramework } = require('./jest-file.cjs');
const { interceptDefault, interceptExport } = require('./jest-intercept.cjs');
const { hookJUnit } = require('./jest-junit.cjs');
const { countOutstanding, recordRest, recording } = require('./jest-recorder.cjs');
const { hookWorkers } = require('./jest-worker.cjs');

/**
 * @typedef {import('@jest/types').Config.GlobalConfig} GlobalConfig
 * @typedef {{globalConfig: GlobalConfig, configs: import('@jest/types').Config.ProjectConfig[]}} Configs
 * @typedef {typeof import('@jest/core').runCLI} RunCLI
 */

/** @type {Partial<GlobalConfig>} */
const ASIDE = {
  bail: 0,
  collectCoverage: false,
  json: false,
  notify: false,
  onlyFailures: false,
  outputFile: undefined,
  reporters: [['default', {}]],
  shard: undefined,
  testResultsProcessor: undefined,
  updateSnapshot: 'none',
};
const OLDEST = '27';
const NO_GLOBAL_HOOKS = { globalSetup: undefined, globalTeardown: undefined };

/**
 * @param {RunCLI} runCLI
 * @param {string} version
 * @returns {RunCLI}
 */
function inSession(runCLI, version) {
  return async (argv, projects) => {
    // A script may do one of these before it runs the tests.
    if (argv.clearCache || argv.showConfig || argv.listTests || argv.collectTests) return runCLI(argv, projects);

    // Of an older Jest, only the results are read, once it has ended.
    const hookable = sickbay.isAtLeast(version, OLDEST);
    if (!hookable && sickbay.request().aside) sickbay.stepAside('jest', `it needs version ${OLDEST} or later`);
    sickbay.begin('jest');
    if (hookable) {
      interceptExport('jest-config', 'readConfigs', hooking);
      hookWorkers();
      hookJUnit();
    }
    // Jest leaves through process.exit when it bails out or finds no tests.
    process.once('exit', (code) => code && sickbay.write('end'));
    sickbay.endOnCleanExit(cutsNoTestShort);
    try {
      // A verdict needs the run to end, and wrappers such as react-scripts watch by default.
      const run = await runCLI({ ...argv, watch: false, watchAll: false }, projects);
      recordRest(run.results.testResults);
      // An obsolete snapshot file is no fault of a listing.
      if (sickbay.request().list) run.results.success = run.results.numRuntimeErrorTestSuites === 0;
      sickbay.write('end');
      return run;
    } catch (error) {
      sickbay.write('error', { message: 'Jest failed outside its tests', detail: String(error) });
      throw error;
    }
  };
}

/** Reports whether the call of process.exit that is under way leaves no test unfinished. */
function cutsNoTestShort() {
  const outstanding = countOutstanding();
  if (outstanding !== undefined) return outstanding === 0;
  // Where no plan is known, the stack tells: a test's process.exit is a function of jest-runner's.
  if (/jest-runner[/\\]build/.test(String(new Error().stack))) return false;
  sickbay.write('unrecorded', { message: 'Jest exited before it had reported any test' });
  return true;
}

/**
 * Lets a shard be empty. A suite may be so only if Jest, left alone, would allow it.
 * @param {GlobalConfig} config
 * @returns {Partial<GlobalConfig>}
 */
function allowEmptyShard(config) {
  const suiteMayBeEmpty = config.passWithNoTests || config.lastCommit || config.findRelatedTests || config.onlyChanged;
  if (!suiteMayBeEmpty) interceptDefault(config.testSequencer, refusingEmptySuite);
  return { passWithNoTests: true };
}

/** @param {any} Sequencer */
function refusingEmptySuite(Sequencer) {
  return class extends Sequencer {
    /**
     * @param {unknown[]} files all of the suite's
     * @param {unknown} options
     */
    shard(files, options) {
      if (files.length === 0) sickbay.write('error', { message: 'Jest found no tests' });
      return super.shard(files, options);
    }
  };
}

/** @param {(...args: unknown[]) => Promise<Configs>} readConfigs */
function hooking(readConfigs) {
  return async (/** @type {unknown[]} */ ...args) => {
    const read = adjusted(await readConfigs(...args));
    for (const config of read.configs) {
      interceptDefault(config.runner, recording);
      hookFramework(config);
    }
    const { randomize, seed, maxWorkers: workers, shard } = read.globalConfig;
    const { trial } = sickbay.request();
    const seeded = randomize || (trial?.seed && !trial.asTyped);
    const shuffle = seeded && { seed: String(seed), replay: `--randomize --seed=${seed} --maxWorkers=${workers}` };
    sickbay.write('session', { ...shuffle, workers, sharded: Boolean(shard) });
    if (trial) require('./probe.cjs').writeOffers(read.configs.every(({ testRunner }) => testRunner.includes('jest-circus')));
    return read;
  };
}

/**
 * @param {Configs} read
 * @returns {Configs}
 */
function adjusted(read) {
  const { aside, list, trial, split } = sickbay.request();
  const globalConfig = { ...read.globalConfig, ...(aside && ASIDE), ...(list && NO_GLOBAL_HOOKS) };
  if (trial) Object.assign(globalConfig, require('./jest-trial.cjs').configure(globalConfig));
  if (globalConfig.shard) Object.assign(globalConfig, allowEmptyShard(globalConfig));
  else if (split) Object.assign(globalConfig, require('./jest-split.cjs').configure(globalConfig));
  const configs = list ? read.configs.map((config) => ({ ...config, ...NO_GLOBAL_HOOKS })) : read.configs;
  return { ...read, globalConfig, configs };
}

module.exports = { inSession };
