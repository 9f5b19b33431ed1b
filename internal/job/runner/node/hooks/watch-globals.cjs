// Says what to watch of a realm's globals and of Node's own modules, and knows the globals that fake timers replace.
'use strict';

const { libraryOf } = require('./watch-mocks.cjs');
const values = require('./watch-values.cjs');

/**
 * @import {Realm} from './probe.cjs'
 * @import {Change} from './watch.cjs'
 * @import {Difference, Place} from './watch-picture.cjs'
 */

/** Tests often replace the members of these, and of their prototypes. What those members hold is not looked at. */
const BUILT_INS = [
  'Array', 'Date', 'Intl', 'JSON', 'Math', 'Number', 'Object', 'Promise', 'String', 'console', 'process',
  'Element', 'HTMLElement', 'Storage', 'document', 'navigator',
];
const NODE_MODULES = ['child_process', 'crypto', 'fs', 'fs/promises', 'http', 'https', 'os', 'path'];

const RUNNERS_GLOBAL = /^(__(vitest|VITEST|coverage|core-js)|global$)/;
const OF_FAKE_TIMERS = new RegExp(
  '^((set|clear)(Timeout|Interval|Immediate)|(request|cancel)(AnimationFrame|IdleCallback)|' +
    'Date|Intl|Temporal|performance|queueMicrotask|nextTick|hrtime)$',
);
const SETS_TIME = /\b(useFakeTimers|setSystemTime|timers\.(enable|setTime)|(FakeTimers|lolex)\.install|MockDate\.set)\(/;
const MOVES_TIME = new RegExp(String.raw`${SETS_TIME.source}|\b(advanceTimers|run\w*Timers|tick)\w*\(`);

/** @param {unknown} value */
function isPlainData(value) {
  const maker = values.classOf(values.unwrapped(value));
  return typeof value === 'object' && ['Object', 'Array', 'Map', 'Set'].includes(values.ownValue(maker, 'name'));
}

/**
 * Returns the roots that are not the project's own. It must be called before a test can change them.
 * @param {typeof globalThis} global
 * @returns {{value: unknown, place: Place}[]}
 */
function globalRoots(global) {
  const provided = new Set(Object.getOwnPropertyNames(global));
  const enumerable = new Set(Object.keys(global));
  /** @type {Place} */
  const globals = {
    path: ['globalThis'],
    named: 1,
    isNamespace: true,
    watches: (key) => !RUNNERS_GLOBAL.test(key) && !(key.startsWith('_') && provided.has(key)) && !/^\d+$/.test(key),
    // A set-up file may have run by now, so plain data is the project's even if it is there already.
    follows: (key, value) => !provided.has(key) || Boolean(libraryOf(value)) || (enumerable.has(key) && isPlainData(value)),
  };

  /**
   * @param {string[]} path
   * @param {unknown} value
   */
  const builtIn = (path, value) => {
    /** @type {Place} */
    const place = {
      path,
      named: path.length,
      isNamespace: true,
      watches: (key) => !key.startsWith('_') && key !== 'env',
      follows: (key, member) => key === 'argv' || Boolean(libraryOf(member)),
    };
    return { value, place };
  };

  const present = BUILT_INS.filter((name) => provided.has(name));
  return [
    { value: global, place: globals },
    { value: global.process.env, place: { path: ['process', 'env'], named: 2, watches: () => false } },
    ...present.flatMap((name) => {
      const value = Reflect.get(global, name);
      return [builtIn([name], value), builtIn([name, 'prototype'], values.ownValue(value, 'prototype'))];
    }),
    ...NODE_MODULES.map((name) => builtIn([name], require(`node:${name}`))),
  ];
}

/**
 * Returns the clock of the fake timers that Jest, Vitest and Sinon share, if they are on.
 * @param {typeof globalThis} global
 * @returns {{now: number, setSystemTime(now: number): void} | undefined}
 */
function fakeClockOf(global) {
  const clocks = ['Date', 'setTimeout'].map((name) => values.ownValue(values.ownValue(global, name), 'clock'));
  return clocks.find(Boolean);
}

/**
 * Reports whether a difference comes from turning fake timers on or off. A spy on one function is only a mock.
 * @param {Difference} difference
 * @param {Difference[]} all
 */
function isOfFakeTimers(difference, all) {
  const isCandidate = (/** @type {Difference} */ { place: { path, home } }) =>
    !home && path.length === 2 && ['globalThis', 'process'].includes(path[0]) && OF_FAKE_TIMERS.test(path[1]);
  return isCandidate(difference) && (!libraryOf(difference.after?.value) || all.filter(isCandidate).length > 2);
}

/**
 * Notes the fake timers. The function that it returns makes one change of all the globals that they replace.
 * @param {Realm} realm
 * @returns {(differences: Difference[]) => Change[]}
 */
function pictureFakeTimers({ global, useRealTimers }) {
  const clock = fakeClockOf(global);
  const time = clock?.now ?? 0;
  return (differences) => {
    if (differences.some(({ before, after }) => !before?.get || after?.get)) {
      const undo = () => {
        if (!clock) useRealTimers?.();
        for (const difference of differences) difference.undo();
      };
      return [{ kind: 'timer', name: 'fake timers', clues: { writes: clock ? /\buseRealTimers\(/ : SETS_TIME }, undo }];
    }
    if (!clock || clock.now === time) return [];
    return [{ kind: 'timer', name: 'system time', clues: { writes: MOVES_TIME }, undo: () => clock.setSystemTime(time) }];
  };
}

module.exports = { globalRoots, isOfFakeTimers, pictureFakeTimers };
