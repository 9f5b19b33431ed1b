// Jest's main process: begins and ends the session, and adjusts the configuration once Jest has read it.
'use strict';

const sickbay = require('./sickbay.cjs');
const { hookFramework } = require('./jest-file.cjs');
const { interceptDefault, interceptExport } = require('./jest-intercept.cjs');
const { hookJUnit } = require('./jest-junit.cjs');
const { recording, reportUnrecorded } = require('./jest-recorder.cjs');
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
const NO_GLOBAL_HOOKS = { globalSetup: undefined, globalTeardown: undefined };

/**
 * @param {RunCLI} runCLI
 * @returns {RunCLI}
 */
function inSession(runCLI) {
  return async (argv, projects) => {
    // A script may do one of these before it runs the tests.
    if (argv.clearCache || argv.showConfig || argv.listTests || argv.collectTests) return runCLI(argv, projects);

    sickbay.begin('jest');
    interceptExport('jest-config', 'readConfigs', hooking);
    hookWorkers();
    hookJUnit();
    // Jest leaves through process.exit when it bails out or finds no tests. An early exit with 0 is never its own.
    process.once('exit', (code) => code && sickbay.write('end'));
    try {
      const run = await runCLI(argv, projects);
      reportUnrecorded(run.results.testResults);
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
  if (globalConfig.shard) globalConfig.passWithNoTests = true;
  else if (split) Object.assign(globalConfig, require('./jest-split.cjs').configure(globalConfig));
  const configs = list ? read.configs.map((config) => ({ ...config, ...NO_GLOBAL_HOOKS })) : read.configs;
  return { ...read, globalConfig, configs };
}

module.exports = { inSession };
