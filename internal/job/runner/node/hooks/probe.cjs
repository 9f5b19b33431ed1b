// What a trial does around each test, under any runner: it seeds random numbers, and watches shared state.
// Only trials load this.
'use strict';

const sickbay = require('./sickbay.cjs');

/**
 * @typedef {object} Realm Where tests run, as their runner has set it up.
 * @property {typeof globalThis} global
 * @property {() => Iterable<[string, unknown]>} modules returns the path and the exports of each module that is loaded
 * @property {{holder: any, name: string}} [loader] the method by which require() loads a module
 * @property {(change: Changed) => void} [report] takes the place of writing an event
 * @property {boolean} [isolated] whether each file has a realm of its own
 * @property {{calls?: boolean, implementations?: boolean, spies?: boolean}} [tidies] what the runner resets before each test
 * @property {(mock: Function) => unknown[] | undefined} [queueOf] returns the implementations that a mock is to use once
 * @property {() => void} [useRealTimers]
 *
 * @typedef {Omit<sickbay.Test, 'path'> & {path?: string[]}} Maker a test, or only the scope of a file that is being loaded
 * @typedef {Maker & {changes: {kind: string, name: string, file?: string, line?: number}[]}} Changed
 */

const { seeds, watch } = /** @type {sickbay.Trial} */ (sickbay.request().trial);
const nothingToEnd = () => {};

/**
 * Says which levers this trial has.
 * @param {boolean} hasProbe whether every test is to run under a Probe
 */
function writeOffers(hasProbe) {
  const canUndo = process.features.inspector;
  const levers = canUndo ? ['random', 'undo'] : ['random'];
  sickbay.write('offers', { levers: hasProbe ? levers : [] });
}

/** @type {Realm} that of a runner which leaves its tests in Node's own */
const NODES_REALM = {
  global: globalThis,
  modules: () => Object.entries(require.cache).map(([path, module]) => [path, module?.exports]),
  loader: { holder: require('node:module').prototype, name: 'load' },
};

/**
 * Each method that begins something returns a function that ends it, which may be called more than once.
 * A Probe must be made before test files are loaded, since modules keep Math.random and the functions of fs as they find them.
 */
class Probe {
  #random;
  #watch;

  /** @param {Realm} realm */
  constructor(realm) {
    if (seeds?.random) {
      const { SeededRandom } = require('./probe-random.cjs');
      this.#random = new SeededRandom(realm.global.Math, seeds.random);
    }
    if (watch && process.features.inspector) {
      const { Watch } = require('./watch.cjs');
      this.#watch = new Watch(realm);
    }
  }

  /**
   * Seeds the draws that are made while a file and its imports are loaded.
   * @param {string} scope
   */
  seedLoading(scope) {
    this.#random?.restart(scope, 0);
  }

  /** @param {Maker} file */
  beginLoading(file) {
    this.seedLoading(file.scope);
    return this.#watch?.beginLoading(file) ?? nothingToEnd;
  }

  /**
   * Is called before the hooks that a group's tests share. A group that has none needs no call, but a file always does.
   * @param {string} name
   * @param {() => unknown[]} functions returns those of its hooks, and of one of its tests
   */
  beginGroup(name, functions) {
    const end = this.#watch?.beginGroup(functions()) ?? nothingToEnd;
    this.#random?.restart(name, 0);
    return end;
  }

  /**
   * Is called before a test's set-up, and the function that it returns after the test's clean-up.
   * @param {() => sickbay.Test} identify is asked only if need be, since the line of a test may be costly to find
   * @param {{round: number, concurrent?: boolean, functions: () => unknown[]}} run the functions are the test's and its hooks'
   */
  beginTest(identify, { round, concurrent, functions }) {
    if (!this.#random && !this.#watch) return nothingToEnd;
    const test = identify();
    const end = this.#watch?.beginTest(test, functions(), Boolean(concurrent)) ?? nothingToEnd;
    this.#random?.restart([test.scope, test.ordinal ?? 0, ...sickbay.lasting(test.path)].join('\0'), round);
    return end;
  }

  /** Is called when the realm has no more tests to run. */
  close() {
    this.#watch?.close();
  }
}

module.exports = { Probe, writeOffers, NODES_REALM };
