// Knows the mocks of Jest, Vitest, node:test and Sinon, and what a test can leave in one.
'use strict';

const { types } = require('node:util');
const inspector = require('./watch-inspector.cjs');
const { word } = require('./watch-lines.cjs');
const { isRunnersCode } = require('./watch-project.cjs');
const { ownValue, partsOf, remembered, urlOf } = require('./watch-values.cjs');

/**
 * @import {Realm} from './probe.cjs'
 * @typedef {{calls: number, implementation?: unknown, queue?: unknown[]}} MockState
 * @typedef {{read(mock: any, realm: Realm): MockState, restore(mock: any, before: MockState, realm: Realm): void}} Library
 */

/**
 * Returns the implementations that one of Vitest's mocks is to use once. It keeps them in a closure.
 * @type {(mock: any) => unknown[] | undefined}
 */
const queueInVitest = remembered((mock) => {
  const variables = Object.assign({}, ...inspector.closureOf(mock.mockImplementationOnce).scopes().map(({ object }) => object));
  return variables.config?.onceMockImplementations ?? variables.onceImplementations;
});

/**
 * @param {any} mock
 * @param {Realm} realm
 */
const queueOf = (mock, realm) => (realm.queueOf ?? queueInVitest)(mock);

/** @type {Library} Vitest's mocks have the methods of Jest's. */
const JEST = {
  read: (mock, realm) => ({
    calls: mock.mock.calls.length,
    implementation: mock.getMockImplementation(),
    queue: [...(queueOf(mock, realm) ?? [])],
  }),
  restore(mock, { calls, implementation, queue = [] }, realm) {
    if (calls === 0) mock.mockClear();
    else mock.mock.calls.splice(calls);
    if (mock.getMockImplementation() !== implementation) mock.mockImplementation(implementation);
    queueOf(mock, realm)?.splice(0, Infinity, ...queue);
  },
};

/** @type {Library} */
const NODE = {
  read: (mock) => ({ calls: mock.mock.callCount() }),
  restore: (mock) => mock.mock.resetCalls(),
};

/** @type {Library} */
const SINON = {
  read: (mock) => ({ calls: ownValue(mock, 'callCount'), implementation: ownValue(mock, 'defaultBehavior') }),
  restore(mock, { calls, implementation }) {
    if (calls === 0) mock.resetHistory();
    if ('defaultBehavior' in mock) mock.defaultBehavior = implementation;
  },
};

/**
 * Returns the library that made a mock, if a value is one.
 * @param {unknown} value
 */
function libraryOf(value) {
  if (typeof value !== 'function') return undefined;
  if (ownValue(value, '_isMockFunction') === true && ownValue(value, 'getMockImplementation')) return JEST;
  if (ownValue(value, 'isSinonProxy') === true) return SINON;
  const trap = types.isProxy(value) && ownValue(partsOf(value).get('[[Handler]]'), 'get');
  return trap && urlOf(trap).startsWith('node:internal/test_runner/') ? NODE : undefined;
}

/**
 * Reports whether a property holds a mock. Vitest spies on the export of a module by giving it a getter of its own.
 * @param {PropertyDescriptor | undefined} descriptor
 */
function holdsMock(descriptor) {
  if (!descriptor?.get) return libraryOf(descriptor?.value) !== undefined;
  const url = urlOf(descriptor.get);
  const isVitestsGetter = url.includes('/tinyspy/') || (isRunnersCode(url) && /\bspy\b/.test(url));
  return libraryOf(descriptor.get) !== undefined || isVitestsGetter;
}

/**
 * Returns a pattern for code that puts a mock in a name's place, or gives that mock an implementation.
 * @param {string} name
 */
function mockingOf(name) {
  const replaces = String.raw`\b(spyOn|spy|stub|stubGlobal|method|replace)\(.*${word(name)}|${word(name)}\s*=(?![=>])`;
  const instructs = String.raw`${word(name)}.*\.(mock(Impl|Return|Resolved|Rejected)|returns|resolves|rejects|throws|callsFake)`;
  return new RegExp(String.raw`^(?!\s*(const|let|var)\s+${word(name)}\s*=\s*\w+\.fn\().*(${replaces}|${instructs})`, 'm');
}

/**
 * Notes what a mock holds. The function that it returns says what a test has left in it, if that can reach the next test.
 * @param {unknown} mock
 * @param {Library} library
 * @param {Realm} realm
 * @returns {() => {undo(): void} | undefined}
 */
function pictureMock(mock, library, realm) {
  const before = library.read(mock, realm);
  const { tidies = {} } = realm;
  return () => {
    const after = library.read(mock, realm);
    const hasCalls = after.calls > 0 && after.calls !== before.calls;
    const hasQueue = Boolean(after.queue?.length) && after.queue?.at(-1) !== before.queue?.at(-1);
    const isInstructed = hasQueue || after.implementation !== before.implementation;
    const isTidied = library === JEST && (tidies.implementations || (tidies.calls && !isInstructed));
    return (hasCalls || isInstructed) && !isTidied ? { undo: () => library.restore(mock, before, realm) } : undefined;
  };
}

module.exports = { libraryOf, holdsMock, mockingOf, pictureMock };
