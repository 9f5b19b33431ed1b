// Watches the environment, the working directory, and the page of an imitated browser.
'use strict';

const { mutationOf, word } = require('./watch-lines.cjs');

/**
 * @import {Realm} from './probe.cjs'
 * @import {Change, Source} from './watch.cjs'
 */

const { cwd, chdir } = process; // before a test can mock them

/** Runners set these for themselves, while tests run. */
const RUNNERS_VARIABLE = /^(VITEST_(POOL|WORKER)_ID|JEST_WORKER_ID|NODE_TEST_\w+|BROWSERSLIST_IGNORE_OLD_DATA)$/;
const CHANGES_BODY =
  /\bbody\.(\w+\s*\+?=(?!=)|append|prepend|insert|replace|remove|setAttribute|classList\.(add|remove|toggle))|\b(render|mount)\(/;

/**
 * @param {Realm} realm
 * @returns {Source}
 */
function watchEnvironment({ global }) {
  const tests = global.process;
  return {
    picture() {
      // A test may replace process.env as a whole, so it is looked up each time.
      const before = { ...tests.env };
      return () => {
        const after = { ...tests.env };
        const names = Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
        return names.filter((name) => !RUNNERS_VARIABLE.test(name)).map((name) => ({
          kind: 'env',
          name,
          clues: { writes: new RegExp(`${mutationOf(name).source}|env\\b.*${word(name)}\\s*:`) },
          undo() {
            if (name in before) tests.env[name] = before[name];
            else delete tests.env[name];
          },
        }));
      };
    },
  };
}

/** @returns {Source} */
function watchDirectory() {
  const current = () => {
    try {
      return cwd();
    } catch {
      return ''; // A test has removed it.
    }
  };
  return {
    picture() {
      const before = current();
      /** @type {Change} */
      const change = { kind: 'cwd', name: 'cwd', clues: { writes: /\bchdir\(/ }, undo: () => chdir(before) };
      return () => (current() === before ? [] : [change]);
    },
  };
}

/**
 * @param {HTMLElement} body
 * @returns {() => Change[]}
 */
function pictureBody(body) {
  const { outerHTML, innerHTML } = body;
  const children = Array.from(body.childNodes);
  const attributes = Array.from(body.attributes, ({ name, value }) => ({ name, value }));

  function undo() {
    for (const name of body.getAttributeNames()) body.removeAttribute(name);
    for (const { name, value } of attributes) body.setAttribute(name, value);
    // The old nodes come first, since tests may hold them and they may have listeners.
    body.textContent = '';
    body.append(...children);
    if (body.innerHTML !== innerHTML) body.innerHTML = innerHTML;
  }

  const clues = { writes: CHANGES_BODY };
  return () => (body.outerHTML === outerHTML ? [] : [{ kind: 'global', name: 'document.body', clues, undo }]);
}

/**
 * @param {Storage} storage
 * @param {string} name
 * @returns {() => Change[]}
 */
function pictureStorage(storage, name) {
  // Reading the items as properties calls none of the methods that tests spy on.
  const before = Object.entries(storage);

  function undo() {
    for (const key of Object.keys(storage)) delete storage[key];
    for (const [key, value] of before) storage[key] = value;
  }

  const writes = new RegExp(`${name}\\.(setItem|removeItem|clear)\\(|${mutationOf(name).source}`);
  const isSame = () => JSON.stringify(Object.entries(storage)) === JSON.stringify(before);
  return () => (isSame() ? [] : [{ kind: 'global', name, clues: { writes }, undo }]);
}

/**
 * Returns the storages of a page, by name. They are taken before a test can replace them with its own code.
 * @param {typeof globalThis} global
 */
function storagesOf(global) {
  try {
    return Object.entries({ localStorage: global.localStorage, sessionStorage: global.sessionStorage });
  } catch {
    return []; // A page with no origin has none.
  }
}

/**
 * @param {Realm} realm
 * @returns {Source}
 */
function watchDocument({ global }) {
  const { document } = global;
  const storages = document ? storagesOf(global).filter(([, storage]) => storage) : [];
  return {
    picture() {
      const comparisons = storages.map(([name, storage]) => pictureStorage(storage, name));
      if (document?.body) comparisons.push(pictureBody(document.body));
      return () => comparisons.flatMap((compare) => compare());
    },
  };
}

module.exports = { watchEnvironment, watchDirectory, watchDocument };
