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
 *
 * @typedef {object} Album The pictures for one test: one from before it, and one for each time that it loads more modules.
 * @property {InstanceType<typeof Picture>[]} pictures
 * @property {Set<unknown>} subjects the scopes, and the exports of modules, that are in those
 * @property {(() => Difference[])[]} differences
 * @property {(() => Change[])[]} leftovers each says what has been left in one mock
 */

/** What a file imports counts as this far away, so that the module which has it gives it its name. */
const DISTANCE_OF_IMPORTS = 2;
/** How many values are searched for scopes at a time. Within a test, that counts toward its timeout. */
const EFFORT_BEFORE_TEST = 5000;
const EFFORT_WITHIN_TEST = 200;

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
  /** @type {Set<Album>} */
  #open = new Set();

  /** @param {Realm} realm */
  constructor(realm) {
    this.#realm = realm;
    this.#scopes = new Scopes(realm.global);
    this.#globalRoots = globalRoots(realm.global);
  }

  /** @param {unknown[]} functions */
  picture(functions) {
    /** @type {Album} */
    const album = { pictures: [], subjects: new Set(), differences: [], leftovers: [] };
    this.#extend(album, this.#globalRoots, functions, EFFORT_BEFORE_TEST);
    const fakeTimers = pictureFakeTimers(this.#realm);
    this.#open.add(album);

    return () => {
      this.#open.delete(album);
      const differences = album.differences.flatMap((compare) => compare());
      const ofTimers = new Set(differences.filter((difference) => isOfFakeTimers(difference, differences)));
      const changes = [
        ...fakeTimers([...ofTimers]),
        ...differences.filter((difference) => !ofTimers.has(difference)).flatMap((difference) => this.#changesFor(difference)),
        ...album.leftovers.flatMap((compare) => compare()),
      ];
      inspector.release();
      return changes;
    };
  }

  /** A module that a test is the first to load has no state before the test, so it is pictured once it is loaded. */
  addLoadedModules() {
    for (const album of this.#open) this.#extend(album, [], [], EFFORT_WITHIN_TEST);
  }

  close() {
    this.#scopes.close();
  }

  /**
   * Adds a picture of all that an album does not have yet.
   * @param {Album} album
   * @param {{value: unknown, place: Place}[]} roots those besides the project's modules
   * @param {unknown[]} functions
   * @param {number} effort
   */
  #extend(album, roots, functions, effort) {
    const modules = this.#projectsModules().filter(({ exports }) => !album.subjects.has(exports));
    if (modules.length === 0 && roots.length === 0) return;

    const picture = new Picture();
    for (const { value, place } of roots) picture.add(value, place, 0);
    const scopes = this.#scopes.reachableFrom(functions, modules.map(({ exports }) => exports), effort);
    for (const scope of scopes.filter((each) => !album.subjects.has(each))) {
      album.subjects.add(scope);
      album.differences.push(pictureScope(scope, picture));
    }
    for (const { home, exports } of modules) {
      album.subjects.add(exports);
      picture.add(exports, { path: [], named: 0, home, isNamespace: !Array.isArray(exports) }, 0);
    }

    picture.take((value, place) => {
      if (album.pictures.some((earlier) => earlier.hasSeen(value))) return true;
      const library = libraryOf(value);
      if (!library) return false;
      const compare = pictureMock(value, library, this.#realm);
      album.leftovers.push(() => {
        const left = compare();
        return left ? [this.#mockChange(place, left.undo)] : [];
      });
      return true;
    });
    album.pictures.push(picture);
    album.differences.push(() => picture.differences());
    inspector.release();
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
