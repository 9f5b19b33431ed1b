// The order of a trial, in terms that fit every runner. Only trials load this.
'use strict';

const sickbay = require('./sickbay.cjs');

const { rules, others, trial } = sickbay.request();
const { seed, workers, asTyped, keep } = /** @type {sickbay.Trial} */ (trial);

/** Whose order the tests run in. */
const order = asTyped ? 'command' : others === 'omit' ? 'rules' : seed ? 'seed' : 'usual';

/**
 * Returns the position of the first rule for a test in a file, or Infinity.
 * @param {string} file absolute
 * @param {string} [project]
 */
function positionOfFile(file, project) {
  const scope = sickbay.relative(file);
  const position = rules.findIndex((rule) => rule.scope === scope && (rule.project ?? project) === project);
  return position < 0 ? Infinity : position;
}

/**
 * Returns a sorted copy of a list. Items with equal keys keep their order.
 * @template T
 * @param {readonly T[]} items
 * @param {(item: T) => number | string} keyOf
 */
function sortBy(items, keyOf) {
  const keyed = Array.from(items, (item) => ({ item, key: keyOf(item) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key))).map(({ item }) => item);
}

/**
 * Sorts a tree of tests in place. A group takes the position of its first test, which is returned.
 * @template Node
 * @param {Node} node
 * @param {(node: Node) => Node[] | undefined} childrenOf
 * @param {(test: Node) => number} positionOf
 * @returns {number}
 */
function sortTree(node, childrenOf, positionOf) {
  const children = childrenOf(node);
  if (!children) return positionOf(node);
  let first = Infinity;
  const sorted = sortBy(children, (child) => {
    const position = sortTree(child, childrenOf, positionOf);
    first = Math.min(first, position);
    return position;
  });
  sorted.forEach((child, i) => (children[i] = child));
  return first;
}

/**
 * Returns the key by which the seed shuffles something that its runner cannot.
 * @param {string} name
 */
const shuffleKey = (name) => sickbay.sha256(`${seed}\0${name}`);

module.exports = { order, seed, workers: asTyped ? 0 : workers, keep, positionOfFile, sortBy, sortTree, shuffleKey };
