// Vitest sets up a file's or a worker's fixture inside the first test that needs it, and books a failure to that test.
'use strict';

/**
 * @typedef {{scope: string, value: unknown, parent?: Fixture}} Fixture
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
    if (fixture.scope === 'test' || typeof fixture.value !== 'function' || wrapped.has(fixture.value)) continue;
    wrapped.add((fixture.value = new Proxy(/** @type {Setup} */ (fixture.value), { apply: count })));
  }
}

/**
 * Starts to count, and reports whether this version of Vitest allows it.
 * @param {any} test Vitest's function, which alone leads to the class that holds fixtures
 */
function watchSharedFixtures(test) {
  const fixtures = Object.getOwnPropertySymbols(test).map((key) => test[key]?.getFixtures?.()).find(Boolean);
  if (!fixtures?.get) return false;
  const prototype = Object.getPrototypeOf(fixtures);
  const { get } = prototype;
  if (wrapped.has(prototype)) return true;
  wrapped.add(prototype);
  prototype.get = function (/** @type {unknown[]} */ ...args) {
    const all = get.apply(this, args);
    all.forEach(wrap);
    return all;
  };
  return true;
}

/** Returns a function that reports whether a setup has failed since this call, or has yet to end. */
function troubleFromNow() {
  const { failed } = setups;
  return () => setups.running > 0 || setups.failed > failed;
}

module.exports = { watchSharedFixtures, troubleFromNow };
