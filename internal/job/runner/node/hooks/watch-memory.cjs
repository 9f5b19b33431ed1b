// Watches what tests share in memory: globals, the variables and exports of the project's modules, mocks and fake timers.
'use strict';

const { globalRoots, isOfFakeTimers, pictureFakeTimers } = require('./watch-globals.cjs');
const inspector = require('./watch-inspector.cjs');
const { mutationOf } = require('./watch-lines.cjs');
const { holdsMock, libraryOf, mockingOf, pictureMock } = require('./watch-mocks.cjs');
const { Picture } = require('./watch-picture.cjs');
const { projectFile } = require('./watch-project.cjs');
const { Scopes } = require('./watch-scopes.cjs');
const values = require('./watch-values.cjs');

/**
 * @import {Realm} from './probe.cjs'
 * @import {Change, Source} from './watch.cjs'
 * @import {Difference, Place} from './watch-picture.cjs'
 * @typedef {InstanceType<typeof import('./watch-scopes.cjs').Scope>} Scope
 */

/** What a file imports counts as this far away, so that the module which has it gives it its name. */
const DISTANCE_OF_IMPORTS = 2;

/**
 * Returns a name such as "src/cart.js:items" or "console.log".
 * @param {string[]} path
 * @param {string} [home]
 */
function nameOf(path, home) {
  const name = path.join('.') || 'exports';
  return home ? `${home}:${name}` : name;
}

/**
 * Adds a scope's variables to a picture, and returns a function that says which of them have since been assigned to.
 * @param {Scope} scope
 * @param {InstanceType<typeof Picture>} picture
 * @returns {() => Difference[]}
 */
function pictureScope(scope, picture) {
  const { witness, file: home, variables } = scope;
  if (variables.length === 0) return () => [];
  const before = scope.read(witness);
  for (const { name, written, isImport } of variables) {
    const path = written ? [written] : [];
    // A name that a compiler has made up stands for a whole module.
    const isNamespace = typeof before[name] === 'function' || (isImport && name !== written);
    picture.add(before[name], { path, named: path.length, home, isNamespace }, isImport ? DISTANCE_OF_IMPORTS : 0);
  }

  return () => {
    if (scope.isConstant) return [];
    const after = scope.read(witness);
    const assigned = variables.filter(({ name, isImport }) => !isImport && !picture.isSame(before[name], after[name]));
    return assigned.map(({ name, written }) => ({
      place: { path: [written], named: 1, home },
      undo: () => scope.assign(name, before[name]),
    }));
  };
}

/** @implements {Source} */
class Memory {
  #realm;
  #scopes;
  #globalRoots;

  /** @param {Realm} realm */
  constructor(realm) {
    this.#realm = realm;
    this.#scopes = new Scopes(realm.global);
    this.#globalRoots = globalRoots(realm.global);
  }

  /** @param {unknown[]} functions */
  picture(functions) {
    const picture = new Picture();
    for (const { value, place } of this.#globalRoots) picture.add(value, place, 0);
    const modules = this.#projectsModules();
    const scopes = this.#scopes.reachableFrom(functions, modules.map(({ exports }) => exports));
    const assignments = scopes.map((scope) => pictureScope(scope, picture));
    for (const { home, exports } of modules) {
      picture.add(exports, { path: [], named: 0, home, isNamespace: !Array.isArray(exports) }, 0);
    }

    /** @type {(() => Change[])[]} */
    const leftovers = [];
    picture.take((value, place) => {
      const library = libraryOf(value);
      if (!library) return false;
      const compare = pictureMock(value, library, this.#realm);
      leftovers.push(() => [compare() ?? []].flat().map(({ undo }) => this.#mockChange(place, undo)));
      return true;
    });
    const fakeTimers = pictureFakeTimers(this.#realm);
    inspector.release();

    return () => {
      const differences = [...assignments.flatMap((compare) => compare()), ...picture.differences()];
      const ofTimers = new Set(differences.filter((difference) => isOfFakeTimers(difference, differences)));
      const changes = [
        ...fakeTimers([...ofTimers]),
        ...differences.filter((difference) => !ofTimers.has(difference)).flatMap((difference) => this.#changesFor(difference)),
        ...leftovers.flatMap((compare) => compare()),
      ];
      inspector.release();
      return changes;
    };
  }

  close() {
    this.#scopes.close();
  }

  #projectsModules() {
    const modules = [...this.#realm.modules()].flatMap(([path, exports]) => {
      const home = projectFile(path);
      return home ? [{ home, exports }] : [];
    });
    return modules.sort((a, b) => (a.home < b.home ? -1 : 1));
  }

  /**
   * @param {Difference} difference
   * @returns {Change[]}
   */
  #changesFor({ place, before, after, undo }) {
    if (holdsMock(before) || holdsMock(after)) {
      return this.#realm.tidies?.spies && holdsMock(before) && !holdsMock(after) ? [] : [this.#mockChange(place, undo)];
    }
    const { path, named, home } = place;
    const state = path.slice(0, named);
    // An export's or a field's own name may be all that the source has of it.
    const names = [...new Set([state.at(-1), path[named]])].flatMap((name) => (name && /^[a-z_$#]/i.test(name) ? [name] : []));
    const mutations = names.filter((name) => name !== 'length').map((name) => mutationOf(name).source);
    const writes = new RegExp(mutations.join('|') || '(?!)');
    const clues = { writes, home, names: state.slice(-1), writers: () => this.#writers(home, writes) };
    // Node loads some globals only when they are first read, and they then lose their getters.
    const doubtful = !home && Boolean(before?.get) && after?.get === undefined;
    return [{ kind: 'global', name: nameOf(state, home), clues, doubtful, undo }];
  }

  /**
   * @param {Place} place
   * @param {() => void} undo
   * @returns {Change}
   */
  #mockChange({ path, home }, undo) {
    const name = path.at(-1) ?? 'exports';
    return { kind: 'mock', name: nameOf(path, home), clues: { writes: mockingOf(name), names: [name], home }, undo };
  }

  /**
   * Returns the names of those functions of a file whose code makes some change.
   * @param {string | undefined} file
   * @param {RegExp} writes
   * @returns {string[]}
   */
  #writers(file, writes) {
    const functions = file ? [...this.#scopes.functionsOf(file)] : [];
    const names = functions.filter((fn) => writes.test(values.textOf(fn))).map((fn) => values.ownValue(fn, 'name'));
    return names.filter((name) => typeof name === 'string' && name !== '');
  }
}

/** @param {Realm} realm */
const watchMemory = (realm) => new Memory(realm);

module.exports = { watchMemory };
