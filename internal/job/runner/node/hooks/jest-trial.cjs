// Fits Jest to a trial. It is also the trial's testSequencer.
'use strict';

const { pathToFileURL } = require('node:url');
const sickbay = require('./sickbay.cjs');
const trial = require('./trial.cjs');
const { sharesHooks } = require('./jest-tests.cjs');

/**
 * @typedef {import('@jest/types').Config.GlobalConfig} GlobalConfig
 * @typedef {import('@jest/test-result').Test} TestFile
 * @import {Block, State, Test} from './jest-tests.cjs'
 */

let usersSequencer = '';

/**
 * Returns what a trial changes in the configuration.
 * @param {GlobalConfig} config
 * @returns {Partial<GlobalConfig>}
 */
function configure(config) {
  usersSequencer = config.testSequencer;
  return {
    testSequencer: __filename,
    // Watchman would go on watching a copy of the project after that is gone.
    watchman: config.watchman && !sickbay.request().origin,
    passWithNoTests: config.passWithNoTests || sickbay.request().others === 'omit',
    ...(trial.workers > 0 && { maxWorkers: trial.workers, runInBand: trial.workers === 1 }),
    ...(trial.order !== 'command' && { randomize: trial.order === 'seed', seed: trial.seed ? Number(trial.seed) : config.seed }),
  };
}

class Sequencer {
  #options;

  /** @param {unknown} options */
  constructor(options) {
    this.#options = options;
  }

  /** @param {TestFile[]} files */
  async sort(files) {
    const projectOf = (/** @type {TestFile} */ file) => file.context.config.displayName?.name;
    const nameOf = (/** @type {TestFile} */ file) => `${sickbay.relative(file.path)}\0${projectOf(file)}`;
    if (sickbay.request().others === 'omit') files = files.filter((file) => trial.positionOfFile(file.path, projectOf(file)) < Infinity);
    if (trial.order === 'rules') return trial.sortBy(files, (file) => trial.positionOfFile(file.path, projectOf(file)));
    // Jest's seed leaves the order of files to their timings, so that any order can come about.
    if (trial.order === 'seed') return trial.sortBy(files, (file) => trial.shuffleKey(nameOf(file)));

    const { default: loaded } = await import(pathToFileURL(usersSequencer).href);
    const sequencer = new (loaded.default ?? loaded)(this.#options);
    if (trial.order === 'command') return sequencer.sort(files);
    sequencer._getCache = () => ({});
    return sequencer.sort(trial.sortBy(files, nameOf));
  }

  cacheResults() {}
}

/**
 * Puts the tests of each block that has no shared hooks in the block's place, so that other tests can come between them.
 * Jest finds a test's name and its other hooks through its parent, which stays as it is.
 * @param {Block} block
 */
function dissolveBlocks(block) {
  block.children = block.children.flatMap((child) => {
    if (child.type === 'test') return [child];
    dissolveBlocks(child);
    const isNeeded = child.mode === 'skip' || sharesHooks(child);
    return isNeeded ? [child] : child.children;
  });
}

/**
 * Orders a file's tests, and takes away their retries.
 * @param {State} state
 * @param {object} sandbox its global object
 * @param {(test: Test) => sickbay.Test} identify
 */
function arrange(state, sandbox, identify) {
  Object.defineProperty(sandbox, Symbol.for('RETRY_TIMES'), { get: () => 0, set() {}, configurable: true });
  state.describeRetryOptions = new WeakMap();
  const childrenOf = (/** @type {Block | Test} */ node) => (node.type === 'test' ? undefined : node.children);
  const sortTests = (/** @type {(test: sickbay.Test) => number} */ positionOf) =>
    trial.sortTree(state.rootDescribeBlock, childrenOf, (test) => positionOf(identify(/** @type {Test} */ (test))));
  if (trial.order === 'rules') {
    dissolveBlocks(state.rootDescribeBlock);
    sortTests(sickbay.positionOf);
  }
  // Before version 29.5, Jest cannot shuffle.
  if (trial.order === 'seed' && !state.randomize) sortTests((test) => parseInt(trial.shuffleKey(JSON.stringify(sickbay.lasting(test.path))), 16));
}

module.exports = { __esModule: true, default: Sequencer, configure, arrange };
