// A picture of all the objects that some roots lead to, by which a later change to any of them can be named and put back.
'use strict';

const { types } = require('node:util');
const values = require('./watch-values.cjs');

/**
 * @import {Content} from './watch-values.cjs'
 *
 * @typedef {object} Place How an object was reached.
 * @property {string[]} path the names that lead to it, from a variable, an export or a global
 * @property {number} named how many of those name the state that it is a part of
 * @property {string} [home] the file that has that variable or export
 * @property {boolean} [isNamespace] each of its properties is a state of its own, as those of a module or a class are
 * @property {(key: string) => boolean} [watches] says which properties matter, if not all do
 * @property {(key: string, value: unknown) => boolean} [follows] says which properties to look within, if not all
 *
 * @typedef {object} Difference
 * @property {Place} place that of what has changed
 * @property {PropertyDescriptor} [before] for a property or a variable, unless it is new
 * @property {PropertyDescriptor} [after]
 * @property {() => void} undo
 */

/** Libraries mark in this way what is theirs alone to change. */
const INTERNALS = /^__\w*INTERNALS/;
const MOST_DEPTH = 6;
/** How many properties and items a picture may hold. The nearest come first. */
const MOST_ENTRIES = 30_000;

/**
 * @param {Place} place
 * @param {string} key
 * @param {unknown} [value] that of the property
 * @returns {Place}
 */
function placeWithin({ path, named, home, isNamespace }, key, value) {
  // No source has a name for the default export of what it imports.
  const isUnwritten = isNamespace && key === 'default' && path.length > 0;
  const inner = isUnwritten ? path : [...path, key];
  if (!isNamespace) return { path: inner, named, home };
  const isNamespaceToo = isUnwritten || key === 'prototype' || typeof value === 'function';
  return { path: inner, named: inner.length, home, isNamespace: isNamespaceToo };
}

class Picture {
  /** @type {Map<object, {place: Place, content: Content}>} */
  #objects = new Map();
  #seen = new Set();
  /** @type {{value: unknown, place: Place}[][]} what is yet to be looked at, by its distance */
  #waiting = Array.from({ length: MOST_DEPTH + 1 }, () => []);

  /**
   * Adds a root. An object that several lead to is named after the nearest, and among those after the first.
   * @param {unknown} value
   * @param {Place} place
   * @param {number} distance
   */
  add(value, place, distance) {
    if (values.isObject(value)) this.#waiting[distance]?.push({ value, place });
  }

  /**
   * Takes the picture.
   * @param {(value: unknown, place: Place) => boolean} intercept sees each object first, and reports whether to leave it out
   */
  take(intercept) {
    let budget = MOST_ENTRIES;
    for (const [distance, waiting] of this.#waiting.entries()) {
      for (const { value, place } of waiting) {
        const object = values.unwrapped(value);
        if (!object || this.#seen.has(value) || this.#objects.has(object)) continue;
        this.#seen.add(value);
        if (intercept(value, place) || budget < 0 || (!place.watches && values.isOpaque(object))) continue;

        const content = values.contentOf(object);
        budget -= 1 + content.properties.size + content.items.length;
        this.#objects.set(object, { place, content });
        this.#addParts(object, content, place, distance + 1);
      }
    }
    this.#waiting = [];
  }

  /**
   * @param {object} object
   * @param {Content} content
   * @param {Place} place
   * @param {number} distance
   */
  #addParts(object, { properties, items, fields }, place, distance) {
    for (const [key, { value }] of properties) {
      const isFollowed = values.isObject(value) && (place.watches?.(key) ?? true) && (place.follows?.(key, value) ?? true);
      if (isFollowed && !INTERNALS.test(key)) this.add(value, placeWithin(place, key, value), distance);
    }
    for (const [key, value] of fields) this.add(value, placeWithin(place, key, value), distance);
    for (const item of items) this.add(item, { ...place, isNamespace: false }, distance);

    const maker = values.classOf(object);
    const isOfProjectsClass = maker !== object && values.fileOf(maker);
    if (maker && isOfProjectsClass) {
      const name = String(values.ownValue(maker, 'name'));
      this.add(maker, { path: [name], named: 1, home: values.fileOf(maker), isNamespace: true }, distance);
    }
  }

  /** @param {unknown} value */
  hasSeen(value) {
    return this.#seen.has(value);
  }

  /** Returns how the objects now differ from the picture. */
  differences() {
    return [...this.#objects].flatMap(([object, { place, content }]) => this.#differencesIn(object, place, content));
  }

  /**
   * @param {object} object
   * @param {Place} place
   * @param {Content} old
   * @returns {Difference[]}
   */
  #differencesIn(object, place, old) {
    const now = values.contentOf(object);
    const cannotUndo = () => {};
    if (old.size !== undefined || now.size !== undefined) return old.size === now.size ? [] : [{ place, undo: cannotUndo }];

    /** @type {Difference[]} */
    const differences = this.#changedKeys(old, now, 0).filter((key) => place.watches?.(key) ?? true).map((key) => ({
      place: placeWithin(place, key),
      before: old.properties.get(key),
      after: now.properties.get(key),
      undo: () => values.restoreProperty(object, key, old.properties.get(key)),
    }));
    if (!this.#haveSameItems(old, now, 0)) differences.push({ place, undo: () => values.restoreItems(object, old.items) });
    for (const key of this.#changedFields(old, now, 0)) differences.push({ place: placeWithin(place, key), undo: cannotUndo });
    return differences;
  }

  /**
   * Reports whether a value is the one in the picture, or a copy of it, as a clean-up often leaves.
   * @param {unknown} old
   * @param {unknown} now
   * @returns {boolean}
   */
  isSame(old, now, depth = 0) {
    if (Object.is(old, now)) return true;
    const areData = [old, now].every((value) => typeof value === 'object' && value !== null && !types.isProxy(value));
    const pictured = areData ? this.#objects.get(/** @type {object} */ (old))?.content : undefined;
    if (!pictured || depth > MOST_DEPTH || Object.getPrototypeOf(old) !== Object.getPrototypeOf(now)) return false;

    const content = values.contentOf(/** @type {object} */ (now));
    if (pictured.size !== content.size || pictured.properties.size !== content.properties.size) return false;
    for (const key of pictured.properties.keys()) {
      if (!this.#haveSameProperty(pictured, content, key, depth + 1)) return false;
    }
    return this.#haveSameItems(pictured, content, depth + 1) && this.#changedFields(pictured, content, depth + 1).length === 0;
  }

  /**
   * @param {Content} old
   * @param {Content} now
   * @param {string} key
   * @param {number} depth
   */
  #haveSameProperty(old, now, key, depth) {
    const before = old.properties.get(key);
    const after = now.properties.get(key);
    return Boolean(before && after && before.get === after.get && this.isSame(before.value, after.value, depth));
  }

  /**
   * @param {Content} old
   * @param {Content} now
   * @param {number} depth
   */
  #changedKeys(old, now, depth) {
    const changed = [...old.properties.keys()].filter((key) => !this.#haveSameProperty(old, now, key, depth));
    const added = [...now.properties.keys()].filter((key) => !old.properties.has(key));
    return [...changed, ...added];
  }

  /**
   * @param {Content} old
   * @param {Content} now
   * @param {number} depth
   */
  #haveSameItems(old, now, depth) {
    return old.items.length === now.items.length && old.items.every((item, i) => this.isSame(item, now.items[i], depth));
  }

  /**
   * @param {Content} old
   * @param {Content} now
   * @param {number} depth
   */
  #changedFields(old, now, depth) {
    return [...old.fields.keys()].filter((key) => !this.isSame(old.fields.get(key), now.fields.get(key), depth));
  }
}

module.exports = { Picture };
