// Reads and restores what one object holds, without calling its getters, its proxy's traps or its own methods.
'use strict';

const { types } = require('node:util');
const inspector = require('./watch-inspector.cjs');
const { isRunnersCode, projectFile } = require('./watch-project.cjs');

/**
 * @typedef {object} Content
 * @property {Map<string, PropertyDescriptor>} properties symbols are left out, since runners and Node hide their state by them
 * @property {unknown[]} items those of a set, the keys and values of a map by turns, or the time of a date
 * @property {Map<string, unknown>} fields the private ones
 * @property {number} [size] is set, in the place of all else, for a collection that is too large to copy
 */

const MOST_ITEMS = 2000;
const OF_EVERY_FUNCTION = new Set(['length', 'name', 'arguments', 'caller']);

// These are taken before a test can spy on them.
const { getOwnPropertyDescriptor, getOwnPropertyNames, getPrototypeOf } = Object;
const { toString } = Function.prototype;
const { getTime, setTime } = Date.prototype;

/**
 * Remembers what a function answers for each object.
 * @template {object} K
 * @template V
 * @param {(key: K) => V} compute
 * @returns {(key: K) => V}
 */
function remembered(compute) {
  /** @type {WeakMap<K, V>} */
  const answers = new WeakMap();
  return (key) => {
    if (!answers.has(key)) answers.set(key, compute(key));
    return /** @type {V} */ (answers.get(key));
  };
}

/**
 * @param {unknown} value
 * @returns {value is object}
 */
const isObject = (value) => (typeof value === 'object' && value !== null) || typeof value === 'function';

/** Returns a proxy's [[Target]] and [[Handler]]. */
const partsOf = remembered((/** @type {object} */ proxy) => inspector.readHidden(proxy, '[['));

/**
 * Returns what is behind any proxies.
 * @param {unknown} value
 * @returns {any}
 */
const unwrapped = (value) => (isObject(value) && types.isProxy(value) ? unwrapped(partsOf(value).get('[[Target]]')) : value);

/**
 * @param {object} object not a proxy
 * @param {string} key
 */
function descriptorOf(object, key) {
  try {
    return getOwnPropertyDescriptor(object, key);
  } catch {
    return undefined; // It is an export of a module that has yet to give it a value.
  }
}

/**
 * Returns the value of an own property that has no getter.
 * @param {unknown} value
 * @param {string} key
 */
function ownValue(value, key) {
  const object = unwrapped(value);
  return isObject(object) ? descriptorOf(object, key)?.value : undefined;
}

/** @param {Function} fn */
const textOf = (fn) => toString.call(fn);

/** Returns the URL of the script that a function was written in, or ''. */
const urlOf = remembered((/** @type {Function} */ fn) => {
  const isBuiltIn = textOf(fn).endsWith('[native code] }');
  return isBuiltIn ? '' : inspector.closureOf(fn).url;
});

/**
 * Returns the project's file in which a function was written, if it is one.
 * @param {unknown} value
 */
const fileOf = (value) => (typeof value === 'function' ? projectFile(urlOf(value)) : undefined);

/**
 * Returns a function itself, or the class of any other object.
 * @param {object} object
 * @returns {Function | undefined}
 */
function classOf(object) {
  const found = typeof object === 'function' ? object : unwrapped(ownValue(getPrototypeOf(object), 'constructor'));
  return typeof found === 'function' ? found : undefined;
}

/**
 * Reports whether an object's content is not to be looked at: that of a runner, a stream, a socket or a buffer, for example.
 * @param {object} object
 */
function isOpaque(object) {
  if (types.isArrayBufferView(object) || types.isNativeError(object) || types.isBoxedPrimitive(object)) return true;
  const maker = classOf(object);
  const url = maker ? urlOf(maker) : '';
  return isRunnersCode(url) || (url.startsWith('node:') && url !== 'node:events');
}

/** Reports whether a class of the project's has private fields. It is costly to ask for them. */
const hasPrivateFields = remembered((/** @type {Function} */ maker) => /\.#[\w$]/.test(textOf(maker)) && Boolean(fileOf(maker)));

/** @param {object} object */
function sizeOf(object) {
  if (types.isMap(object)) return Reflect.get(Map.prototype, 'size', object);
  if (types.isSet(object)) return Reflect.get(Set.prototype, 'size', object);
  return Array.isArray(object) ? object.length : 0;
}

/**
 * @param {object} object
 * @returns {unknown[]}
 */
function itemsOf(object) {
  if (types.isMap(object)) return [...Map.prototype.entries.call(object)].flat();
  if (types.isSet(object)) return [...Set.prototype.values.call(object)];
  return types.isDate(object) ? [getTime.call(object)] : [];
}

/**
 * @param {object} object not a proxy
 * @returns {Content}
 */
function contentOf(object) {
  /** @type {Content} */
  const content = { properties: new Map(), items: [], fields: new Map() };
  if (sizeOf(object) > MOST_ITEMS) return { ...content, size: sizeOf(object) };
  const keys = getOwnPropertyNames(object);
  if (keys.length > MOST_ITEMS + 1) return { ...content, size: keys.length };

  for (const key of keys) {
    const isNoState = typeof object === 'function' && OF_EVERY_FUNCTION.has(key);
    const descriptor = isNoState ? undefined : descriptorOf(object, key);
    if (descriptor) content.properties.set(key, descriptor);
  }
  content.items = itemsOf(object);
  const maker = classOf(object);
  if (maker && hasPrivateFields(maker)) content.fields = inspector.readHidden(object, '#');
  return content;
}

/**
 * @param {object} object
 * @param {string} key
 * @param {PropertyDescriptor | undefined} descriptor
 */
function restoreProperty(object, key, descriptor) {
  if (descriptor) Reflect.defineProperty(object, key, descriptor);
  else Reflect.deleteProperty(object, key);
}

/**
 * @param {object} object
 * @param {unknown[]} items as itemsOf gave them
 */
function restoreItems(object, items) {
  if (types.isMap(object)) {
    Map.prototype.clear.call(object);
    for (let i = 0; i < items.length; i += 2) Map.prototype.set.call(object, items[i], items[i + 1]);
  } else if (types.isSet(object)) {
    Set.prototype.clear.call(object);
    for (const item of items) Set.prototype.add.call(object, item);
  } else if (types.isDate(object)) {
    setTime.call(object, Number(items[0]));
  }
}

module.exports = {
  remembered, isObject, partsOf, unwrapped, ownValue, textOf, urlOf, fileOf, classOf, isOpaque,
  contentOf, restoreProperty, restoreItems,
};
