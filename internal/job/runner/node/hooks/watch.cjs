// Finds the shared state that each test leaves changed, and puts back what the trial asks for.
//
// Each kind of state has a source. A source takes a picture before a test, and says afterwards how things differ from it.
'use strict';

const sickbay = require('./sickbay.cjs');
const { watchFiles } = require('./watch-files.cjs');
const { findSite } = require('./watch-lines.cjs');
const { watchMemory } = require('./watch-memory.cjs');
const { watchDirectory, watchDocument, watchEnvironment } = require('./watch-surroundings.cjs');
const { watchTimers } = require('./watch-timers.cjs');

/**
 * @import {Maker, Realm} from './probe.cjs'
 *
 * @typedef {object} Change
 * @property {'env' | 'cwd' | 'file' | 'global' | 'mock' | 'timer'} kind
 * @property {string} name
 * @property {() => void} undo
 * @property {Error} [trace] was made when the change was
 * @property {import('./watch-lines.cjs').Clues} [clues] by which to find the change in the source
 * @property {boolean} [doubtful] set if Node may have made the change by itself, so that it counts only with a line
 *
 * @typedef {{picture(functions: unknown[]): () => Change[], close?(): void}} Source
 *
 * @typedef {object} Span A test, a group or the loading of a file, while it runs.
 * @property {(() => Change[])[]} comparisons
 * @property {Set<string>} explained the states that the spans within it have reported
 * @property {Maker} [maker] what its changes are put down to
 */

const { undo } = /** @type {sickbay.Trial} */ (sickbay.request().trial);

/** @param {{kind: string, name: string}} state */
const keyOf = ({ kind, name }) => `${kind} ${name}`;
const statesToUndo = new Set((undo ?? []).map(keyOf));

/**
 * Makes a step of watching, which must never fail a test.
 * @template T
 * @param {() => T} step
 */
function guarded(step) {
  try {
    return step();
  } catch (error) {
    process.stderr.write(`sickbay could not watch some state: ${error instanceof Error ? error.stack : error}\n`);
    return undefined;
  }
}

/**
 * Has a step made after each call of a method that is not within another.
 * @param {NonNullable<Realm['loader']>} method
 * @param {() => void} step
 */
function afterOutermostCalls({ holder, name }, step) {
  const original = holder[name];
  let depth = 0;
  holder[name] = function (/** @type {unknown[]} */ ...args) {
    depth++;
    try {
      return Reflect.apply(original, this, args);
    } finally {
      if (depth === 1) step();
      depth--;
    }
  };
}

class Watch {
  #realm;
  /** @type {Source[]} those whose state outlasts a realm */
  #lasting;
  /** @type {Source[]} */
  #all;
  /** @type {Set<Span>} */
  #open = new Set();
  /** @type {Set<Span>} */
  #openGroups = new Set();

  /** @param {Realm} realm */
  constructor(realm) {
    this.#realm = realm;
    this.#lasting = [watchDirectory(), watchFiles(realm)];
    const memory = watchMemory(realm);
    this.#all = [...this.#lasting, watchEnvironment(realm), watchDocument(realm), watchTimers(realm), memory];
    if (realm.loader) afterOutermostCalls(realm.loader, () => guarded(() => memory.addLoadedModules()));
  }

  /** @param {Maker} file */
  beginLoading(file) {
    const span = this.#begin(this.#realm.isolated ? this.#lasting : this.#all, []);
    span.maker = file;
    return () => this.#end(span);
  }

  /**
   * What a group's shared hooks leave changed is put down to the last of its tests, since any of them brings those hooks.
   * @param {unknown[]} functions
   */
  beginGroup(functions) {
    const span = this.#begin(this.#all, functions);
    this.#openGroups.add(span);
    return () => this.#end(span);
  }

  /**
   * @param {sickbay.Test} test
   * @param {unknown[]} functions
   * @param {boolean} concurrent if so, its changes cannot be told from those of other tests, and are left to its group
   */
  beginTest(test, functions, concurrent) {
    for (const group of this.#openGroups) group.maker = test;
    if (concurrent) return undefined;
    const span = this.#begin(this.#all, functions);
    span.maker = test;
    return () => this.#end(span);
  }

  close() {
    for (const source of this.#all) source.close?.();
  }

  /**
   * @param {Source[]} sources
   * @param {unknown[]} functions
   */
  #begin(sources, functions) {
    const comparisons = sources.flatMap((source) => guarded(() => source.picture(functions)) ?? []);
    /** @type {Span} */
    const span = { comparisons, explained: new Set() };
    this.#open.add(span);
    return span;
  }

  /** @param {Span} span */
  #end(span) {
    if (!this.#open.delete(span)) return;
    const isGroup = this.#openGroups.delete(span);
    const found = span.comparisons.flatMap((compare) => guarded(compare) ?? []);
    const changes = found.filter((change) => !span.explained.has(keyOf(change)));
    const { maker } = span;
    if (!maker) return;

    guarded(() => this.#report(maker, changes, isGroup));
    for (const outer of this.#open) {
      for (const change of changes) outer.explained.add(keyOf(change));
    }
    // A state that a test has changed may have been changed by its group too, so this leaves none out.
    for (const change of found) {
      if (statesToUndo.has(keyOf(change))) guarded(change.undo);
    }
  }

  /**
   * Reports each state once, though it may have changed in several places.
   * @param {Maker} maker
   * @param {Change[]} changes
   * @param {boolean} byHooks
   */
  #report(maker, changes, byHooks) {
    /** @type {Map<string, import('./probe.cjs').Changed['changes'][number]>} */
    const states = new Map();
    for (const change of changes) {
      if (states.get(keyOf(change))?.line) continue;
      const site = findSite(change, maker, byHooks);
      if (site || !change.doubtful) states.set(keyOf(change), { kind: change.kind, name: change.name, ...site });
    }
    if (states.size === 0) return;

    const { scope, path, ordinal, project } = maker;
    const changed = { scope, path, ordinal, project, changes: [...states.values()] };
    if (this.#realm.report) this.#realm.report(changed);
    else sickbay.write('changed', changed);
  }
}

module.exports = { Watch };
