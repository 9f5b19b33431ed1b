// Runs the tests of one of Jest's files in a trial's rounds, and under its probe. Only trials load this.
'use strict';

const sickbay = require('./sickbay.cjs');
const trial = require('./trial.cjs');
const { fullName, lineOf, sharesHooks, testsIn } = require('./jest-tests.cjs');
const { Probe } = require('./probe.cjs');

/**
 * @import {Circus, Config} from '@jest/types'
 * @import {Block, Test} from './jest-tests.cjs'
 * @import {Changed, Realm} from './probe.cjs'
 * @typedef {{path: string, config: Config.ProjectConfig, environment: any, runtime: any}} File
 */

/**
 * Returns the modules in a sandbox. Version 30.5 has moved them to an object of their own.
 * @param {any} runtime
 * @returns {[string, unknown][]}
 */
function modulesOf({ registries, _moduleRegistry: older }) {
  /** @type {Map<string, {exports: unknown}>} */
  const registry = registries?.moduleRegistry ?? older ?? new Map();
  return Array.from(registry, ([path, module]) => [path, module?.exports]);
}

/**
 * @param {File} file
 * @param {(changed: Changed) => void} report
 * @returns {Realm}
 */
function realmOf({ config, environment, runtime }, report) {
  return {
    global: environment.global,
    modules: () => modulesOf(runtime),
    loader: { holder: runtime, name: 'requireModuleOrMock' },
    report,
    isolated: true,
    tidies: { calls: config.clearMocks, implementations: config.resetMocks, spies: config.restoreMocks },
    queueOf: (mock) => environment.moduleMocker?._mockConfigRegistry?.get(mock)?.specificMockImpls,
    useRealTimers: () => environment.fakeTimersModern?.useRealTimers(),
  };
}

/**
 * Returns the functions of the hooks of a block, and of the blocks around it.
 * @param {Block | undefined} block
 * @returns {unknown[]}
 */
const hooksFrom = (block) => (block ? [...hooksFrom(block.parent), ...block.hooks.map(({ fn }) => fn)] : []);

/**
 * Gives each block other children.
 * @param {Block} block
 * @param {(children: Block['children']) => Block['children']} replace
 */
function replaceChildren(block, replace) {
  for (const child of block.children) {
    if (child.type !== 'test') replaceChildren(child, replace);
  }
  block.children = replace(block.children);
}

class FileProbe {
  /** @type {Changed[]} */
  changes = [];
  /** @type {InstanceType<typeof Probe> | undefined} */
  #probe;
  /** @type {any} the sandbox's */
  #expect;
  /** @type {Map<Test | Block | File, () => void>} the means to end what is running */
  #ends = new Map();
  /** @type {Map<Test, {round: number, errors: Test['errors'], snapshots: Map<string, number>}>} as its first round found them */
  #begun = new Map();
  /** @type {Set<Test>} */
  #due = new Set();
  #file;
  #identify;

  /**
   * @param {File} file
   * @param {(test: Test) => sickbay.Test} identify
   */
  constructor(file, identify) {
    this.#file = file;
    this.#identify = identify;
  }

  /**
   * Lists each test once for each round. Jest's own retries would wait for a failure, and for the rest of the block.
   * @param {Block} root
   * @param {Set<Test>} due the tests that are to run
   */
  plan(root, due) {
    this.#end(this.#file);
    this.#due = due;
    if (trial.rounds === 1) return;
    for (const test of due) test.concurrent = false;
    /** @param {Block | Test} child */
    const repeated = (child) => (child.type === 'test' && due.has(child) ? Array(trial.rounds).fill(child) : [child]);
    replaceChildren(root, (children) => children.flatMap(repeated));
  }

  /**
   * @param {Circus.Event} event
   * @param {Circus.State} state
   */
  observe(event, state) {
    switch (event.name) {
      case 'setup':
        this.#expect = event.runtimeGlobals.expect;
        this.#beginLoading();
        break;
      case 'run_describe_start':
        this.#beginBlock(event.describeBlock);
        break;
      case 'run_describe_finish':
        this.#end(event.describeBlock);
        break;
      case 'test_start':
        if (this.#due.has(event.test)) this.#beginTest(event.test);
        break;
      case 'test_skip':
      case 'test_done':
        this.#end(event.test);
        break;
      case 'run_finish':
        replaceChildren(state.rootDescribeBlock, (children) => [...new Set(children)]);
        break;
    }
  }

  close() {
    this.#end(this.#file);
    this.#probe?.close();
  }

  #beginLoading() {
    const { path, config } = this.#file;
    this.#probe = new Probe(realmOf(this.#file, (changed) => this.changes.push(changed)));
    this.#ends.set(this.#file, this.#probe.beginLoading({ scope: sickbay.relative(path), project: config.displayName?.name }));
  }

  /** @param {Block} block */
  #beginBlock(block) {
    if (block.parent && !sharesHooks(block)) return;
    const first = testsIn(block).find((test) => this.#due.has(test));
    if (!this.#probe || !first) return;
    const name = `${sickbay.relative(this.#file.path)}\0${fullName(block)}`;
    this.#ends.set(block, this.#probe.beginGroup(name, () => [...hooksFrom(block), first.fn]));
  }

  /** @param {Test} test */
  #beginTest(test) {
    const round = this.#startRound(test);
    if (!this.#probe) return;
    const identify = () => ({ ...this.#identify(test), line: trial.watch ? lineOf(test, this.#file.path) : undefined });
    const functions = () => [...hooksFrom(test.parent), test.fn];
    this.#ends.set(test, this.#probe.beginTest(identify, { round, concurrent: test.concurrent, functions }));
  }

  /**
   * Has Jest forget a test's earlier rounds, and returns how many there were.
   * @param {Test} test
   */
  #startRound(test) {
    if (trial.rounds === 1) return 0;
    const { snapshotState } = this.#expect.getState();
    const begun = this.#begun.get(test) ?? { round: 0, errors: [...test.errors], snapshots: new Map(snapshotState._counters) };
    this.#begun.set(test, begun);
    test.errors = [...begun.errors];
    test.unhandledRejectionErrorByPromise?.clear();
    snapshotState._counters = new Map(begun.snapshots);
    return begun.round++;
  }

  /** @param {Test | Block | File} running */
  #end(running) {
    this.#ends.get(running)?.();
    this.#ends.delete(running);
  }
}

module.exports = { FileProbe };
