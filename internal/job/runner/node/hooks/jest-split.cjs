// The testSequencer of a run that is split. It keeps one shard's files, in the order that the user's gives them.
'use strict';

const { pathToFileURL } = require('node:url');
const sickbay = require('./sickbay.cjs');
const split = require('./split.cjs');

/**
 * @typedef {import('@jest/types').Config.GlobalConfig} GlobalConfig
 * @typedef {import('@jest/test-result').Test} TestFile
 */

let usersSequencer = '';
let namePattern = '';

/**
 * Returns what a split changes in the configuration.
 * @param {GlobalConfig} config
 * @returns {Partial<GlobalConfig>}
 */
function configure(config) {
  usersSequencer = config.testSequencer;
  namePattern = config.testNamePattern ?? '';
  return { testSequencer: __filename, passWithNoTests: true };
}

class Sequencer {
  #options;
  /** @type {any} */
  #users;

  /** @param {unknown} options */
  constructor(options) {
    this.#options = options;
  }

  /** @param {TestFile[]} files */
  async sort(files) {
    const { default: loaded } = await import(pathToFileURL(usersSequencer).href);
    this.#users = new (loaded.default ?? loaded)(this.#options);
    /** @type {TestFile[]} */
    const sorted = await this.#users.sort([...files]);
    const filters = [`-t ${namePattern}`, ...files.map((file) => file.context.config.displayName?.name ?? '')];
    if (sorted.length >= files.length) return split.keep(sorted, (file) => sickbay.relative(file.path), filters);
    // Before Jest had --shard, this was the way to do it.
    sickbay.write('split', { sharded: true });
    return sorted;
  }

  /** @param {TestFile[]} files */
  allFailedTests(files) {
    return this.#users.allFailedTests(files);
  }

  /** @param {unknown[]} args */
  cacheResults(...args) {
    return this.#users.cacheResults(...args);
  }
}

module.exports = { __esModule: true, default: Sequencer, configure };
