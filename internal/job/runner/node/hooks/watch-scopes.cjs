// Finds the variables of the project's modules, through the functions that close over them.
//
// A variable that no function closes over is out of every test's reach, so it is no loss that these are not found.
'use strict';

const inspector = require('./watch-inspector.cjs');
const { assignmentOf, word } = require('./watch-lines.cjs');
const { libraryOf } = require('./watch-mocks.cjs');
const { sourceOf } = require('./watch-project.cjs');
const values = require('./watch-values.cjs');

/** These are given to every module by Node, a runner or a tool for coverage. */
const PROVIDED = /^(module|exports|require|jest|arguments|global|cov_\w+|__vi(te_ssr)?_(?!import_\d|export_default)\w+)$/;
/** These hold what "export default" was given, once a compiler has been over it. */
const DEFAULT_EXPORT = /^(\w*_default|__vite_ssr_export_default__)$/;

/** How far from a variable or an export functions are looked for. */
const MOST_DEPTH = 3;
const MOST_UNEXPLORED = 5000;
/** How many functions are opened to find the user's own within a runner's wrappers. */
const MOST_WRAPPERS = 30;

/**
 * @typedef {object} Variable
 * @property {string} name as the running code has it
 * @property {string} written as the source has it, or '' if a compiler made it up
 * @property {boolean} isImport if so, its value is another module's
 */

/**
 * @param {string} name
 * @param {string} source
 * @returns {Variable}
 */
function variableIn(name, source) {
  const isWritten = (/** @type {string} */ text) => new RegExp(word(text)).test(source);
  if (!isWritten(name)) {
    if (DEFAULT_EXPORT.test(name)) return { name, written: 'default', isImport: false };
    const bare = name.replace(/^(_|import_)|_?\d+$/g, '');
    return { name, written: isWritten(bare) ? bare : '', isImport: true };
  }
  const imported = String.raw`^\s*import\b[^;'"(]*${word(name)}[^;'"]*\bfrom\b`;
  const required = String.raw`${word(name)}[\w$\s,:}]*=\s*require\([^)]*\)(?![\w$.]*\()`;
  return { name, written: name, isImport: new RegExp(`${imported}|${required}`, 'm').test(source) };
}

/** The variables of one module, or of one function or block within it. */
class Scope {
  /** @type {Set<Function>} those that are known to close over it */
  functions = new Set();
  /** @type {Map<string, {value: unknown, stops: Map<Function, () => void>}>} the assignments that have yet to be made */
  #pending = new Map();
  /** @type {Record<string, unknown> | undefined} */
  #constants;
  #global;

  /**
   * @param {string} file
   * @param {inspector.Scope[]} chain this scope, and those around it
   * @param {object} global
   */
  constructor(file, [own, ...outer], global) {
    this.file = file;
    this.depth = outer.length;
    this.outerNames = outer.flatMap(({ object }) => Object.keys(object));
    const names = Object.keys(own.object).filter((name) => !PROVIDED.test(name));
    this.variables = names.sort().map((name) => variableIn(name, sourceOf(file)));
    /** It is costly to read a scope, and most need be read only once. */
    this.isConstant = !this.variables.some(({ name, isImport }) => !isImport && assignmentOf(name).test(sourceOf(file)));
    this.#global = global;
    /** @type {Function} A scope may be made more than once, and the one that this function has is the one in use. */
    this.witness = () => {};
  }

  /**
   * @param {Function} fn
   * @param {Record<string, unknown>} held the values of the variables, as that function has them
   */
  add(fn, held) {
    this.witness = fn;
    this.#constants = this.isConstant ? held : undefined;
    this.functions.add(fn);
    for (const name of this.#pending.keys()) this.#assignOnCall(name, fn);
  }

  /**
   * Returns the values of the variables.
   * @param {Function} witness
   * @returns {Record<string, unknown>}
   */
  read(witness) {
    if (this.#constants) return this.#constants;
    const read = { ...inspector.closureOf(witness).scopes().at(-1 - this.depth)?.object };
    for (const [name, { value }] of this.#pending) read[name] = value;
    return read;
  }

  /**
   * Assigns to a variable. V8 allows that only while it is paused in a function which closes over the variable,
   * so it is done as soon as the next such function is called, before that can read it.
   * @param {string} name
   * @param {unknown} value
   */
  assign(name, value) {
    this.#cancel(name);
    this.#pending.set(name, { value, stops: new Map() });
    for (const fn of this.functions) this.#assignOnCall(name, fn);
  }

  close() {
    for (const name of this.#pending.keys()) this.#cancel(name);
  }

  /** @param {string} name */
  #cancel(name) {
    for (const stop of this.#pending.get(name)?.stops.values() ?? []) stop();
    this.#pending.delete(name);
  }

  /**
   * @param {string} name
   * @param {Function} fn
   */
  #assignOnCall(name, fn) {
    const pending = this.#pending.get(name);
    if (!pending || pending.stops.has(fn)) return;
    const namesakes = this.outerNames.filter((outer) => outer === name).length;
    const assignNow = (/** @type {import('node:inspector').Debugger.CallFrame} */ frame) => {
      this.#cancel(name);
      inspector.assign(frame, this.#global, { name, value: pending.value, namesakes });
    };
    pending.stops.set(fn, inspector.breakOnCall(fn, assignNow));
  }
}

/**
 * Returns the project's function that a runner has wrapped, as it does to give a test its timeout or its row of a table.
 * @type {(wrapper: Function) => Function | undefined}
 */
const usersFunctionIn = values.remembered((wrapper) => {
  const candidates = new Set([values.unwrapped(wrapper)]);
  let opened = 0;
  for (const fn of candidates) {
    if (values.fileOf(fn)) return fn;
    if (++opened > MOST_WRAPPERS) break;
    const withinModule = inspector.closureOf(fn).scopes().slice(0, -1).slice(0, 2);
    const held = withinModule.flatMap(({ object }) => Object.values(object).map(values.unwrapped));
    for (const value of held.filter((each) => typeof each === 'function')) candidates.add(value);
  }
  return undefined;
});

/** All the scopes that have been found in one realm. */
class Scopes {
  /** @type {Map<string, Scope>} */
  #known = new Map();
  /** @type {Set<Scope>} those that a module's functions close over, which any test may reach */
  #shared = new Set();
  /** @type {WeakSet<object>} */
  #visited = new WeakSet();
  /** @type {{value: unknown, depth: number}[]} */
  #unexplored = [];
  #global;

  /** @param {object} global */
  constructor(global) {
    this.#global = global;
  }

  /**
   * Returns the scopes that a test can reach, in an order that owes nothing to the tests before it.
   * @param {unknown[]} functions those of the test and its hooks, as the runner has them
   * @param {unknown[]} exports those of the project's modules
   * @param {number} effort how many values may be looked at. The rest wait for the next call
   */
  reachableFrom(functions, exports, effort) {
    const usersOwn = functions.flatMap((fn) => (typeof fn === 'function' ? (usersFunctionIn(fn) ?? []) : []));
    const own = usersOwn.flatMap((fn) => this.#register(fn));
    this.#explore([...own.flatMap(({ held }) => held), ...exports], effort);
    const reachable = new Set([...own.map(({ scope }) => scope), ...this.#shared]);
    const found = [...this.#known].filter(([, scope]) => reachable.has(scope));
    return found.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, scope]) => scope);
  }

  /**
   * Returns the known functions of a file.
   * @param {string} file
   */
  functionsOf(file) {
    const scopes = [...this.#known.values()].filter((scope) => scope.file === file);
    return new Set(scopes.flatMap(({ functions }) => [...functions]));
  }

  close() {
    for (const scope of this.#known.values()) scope.close();
  }

  /**
   * Takes note of the scopes around one of the project's functions, and returns each with the values that it holds.
   * @param {Function} fn
   */
  #register(fn) {
    const file = /** @type {string} */ (values.fileOf(fn));
    const chain = inspector.closureOf(fn).scopes();
    return chain.map(({ object }, i) => {
      // V8 gives scopes no identity, so one is known by its place and by the names in it.
      const key = [file, chain.length - i, ...Object.keys(object).sort()].join('\0');
      const scope = this.#known.get(key) ?? new Scope(file, chain.slice(i), this.#global);
      this.#known.set(key, scope);
      scope.add(fn, object);
      return { scope, held: scope.variables.map(({ name }) => object[name]) };
    });
  }

  /**
   * Looks for the project's functions among some values, and among all that those functions close over.
   * @param {unknown[]} roots
   * @param {number} effort
   */
  #explore(roots, effort) {
    const queue = [...roots.map((value) => ({ value, depth: 0 })), ...this.#unexplored];
    this.#unexplored = [];
    for (const { value, depth } of queue) {
      if (!values.isObject(value) || this.#visited.has(value)) continue;
      if (--effort < 0) {
        if (this.#unexplored.length < MOST_UNEXPLORED) this.#unexplored.push({ value, depth });
        continue;
      }
      this.#visited.add(value);
      const object = values.unwrapped(value);
      if (!object || object === this.#global || libraryOf(value)) continue;

      if (values.fileOf(object)) {
        for (const { scope, held } of this.#register(object)) {
          this.#shared.add(scope);
          queue.push(...held.map((each) => ({ value: each, depth: 0 })));
        }
      }
      if (depth < MOST_DEPTH) queue.push(...partsToExplore(object).map((part) => ({ value: part, depth: depth + 1 })));
    }
  }
}

/**
 * Returns what an object holds that may lead to a function of the project's. A getter is such a function too.
 * @param {object} object
 * @returns {unknown[]}
 */
function partsToExplore(object) {
  const isLibraryFunction = typeof object === 'function' && !values.fileOf(object);
  if (isLibraryFunction || values.isOpaque(object)) return [];
  const parts = [...values.contentOf(object).properties.values()].flatMap(({ value, get }) => [value, get]);
  return [...parts, values.classOf(object)].filter(values.isObject);
}

module.exports = { Scope, Scopes };
