// Vitest sets up a file's or a worker's fixture inside the first test that needs it, and books a failure to that test.
'use strict';

/**
 * @import {RunnerTestCase, VitestTestRunner} from 'vitest'
 * @typedef {{scope?: string, value: unknown, parent?: Fixture, deps?: Fixture[]}} Fixture
 * @typedef {(context: unknown, use: (value: unknown) => Promise<void>) => unknown} Setup
 */

/** Counts the setups of shared fixtures. */
const setups = { running: 0, failed: 0 };

/** @type {WeakSet<object>} */
const wrapped = new WeakSet();

/**
 * @param {Setup} setup
 * @param {unknown} _
 * @param {Parameters<Setup>} args
 */
function count(setup, _, [context, use]) {
  let ready = false;
  setups.running++;
  const onReady = (/** @type {unknown} */ value) => {
    if (!ready) setups.running--;
    ready = true;
    return use(value);
  };
  // A direct call or an await would put this file in the stack of the fixture's error.
  return Promise.resolve().then(setup.bind(undefined, context, onReady)).finally(() => {
    if (ready) return;
    setups.running--;
    setups.failed++;
  });
}

/** @param {Fixture | undefined} fixture */
function wrap(fixture) {
  for (; fixture; fixture = fixture.parent) {
    const isShared = fixture.scope === 'file' || fixture.scope === 'worker';
    if (!isShared || typeof fixture.value !== 'function' || wrapped.has(fixture.value)) continue;
    wrapped.add((fixture.value = new Proxy(/** @type {Setup} */ (fixture.value), { apply: count })));
  }
}

/** @param {Fixture} fixture */
function wrapWithDependencies(fixture) {
  wrap(fixture);
  // A cycle is Vitest's to refuse, so this goes one step only. The test's own list has the rest.
  fixture.deps?.forEach(wrap);
}

/** @param {{get: (...args: unknown[]) => Map<string, Fixture>}} prototype that of the class that holds fixtures */
function wrapOnUse(prototype) {
  if (wrapped.has(prototype)) return;
  wrapped.add(prototype);
  const { get } = prototype;
  prototype.get = function (...args) {
    const all = get.apply(this, args);
    all.forEach(wrap);
    return all;
  };
}

/**
 * Returns each test's fixtures, by its context, as tests are declared.
 *
 * Before version 4.1 they are in a private WeakMap. Vitest stores them there right after it has had the runner extend the
 * context, with no code of the user's in between. So the next call of any WeakMap's set shows them.
 * @param {VitestTestRunner} runner
 * @param {WeakMapConstructor} vitests that of the realm in which Vitest runs
 */
function catchFixtures(runner, { prototype }) {
  /** @type {WeakMap<object, Fixture[] | undefined>} */
  const caught = new WeakMap();
  const { extendTaskContext } = runner;
  runner.extendTaskContext = (context) => {
    const extended = extendTaskContext?.call(runner, context) ?? context;
    const { set } = prototype;
    prototype.set = function (key, value) {
      prototype.set = set;
      if (key === extended) caught.set(extended, value);
      return set.call(this, key, value);
    };
    return extended;
  };
  return caught;
}

/**
 * Returns a function that starts to count for a file's tests, and reports whether this version of Vitest allows that.
 * @param {VitestTestRunner} runner one that has yet to load a test file
 * @param {{test: any, WeakMap: WeakMapConstructor}} vitests its test function alone leads to the class that holds fixtures
 * @returns {(tasks: RunnerTestCase[]) => boolean}
 */
function prepareFixtures(runner, { test, WeakMap }) {
  const fixtures = Object.getOwnPropertySymbols(test).map((key) => test[key]?.getFixtures?.()).find(Boolean);
  if (fixtures?.get) {
    return () => {
      wrapOnUse(Object.getPrototypeOf(fixtures));
      return true;
    };
  }

  const caught = catchFixtures(runner, WeakMap);
  return (tasks) => {
    for (const { context } of tasks) caught.get(context)?.forEach(wrapWithDependencies);
    return tasks.every(({ context }) => caught.has(context));
  };
}

/** Returns a function that reports whether a setup has failed since this call, or has yet to end. */
function troubleFromNow() {
  const { failed } = setups;
  return () => setups.running > 0 || setups.failed > failed;
}

module.exports = { prepareFixtures, troubleFromNow };
