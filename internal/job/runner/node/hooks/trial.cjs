// The order of a trial, in terms that fit every runner. Only trials load this.
'use strict';

const sickbay = require('./sickbay.cjs');

const { rules, others, trial } = sickbay.request();
const { seed, workers, asTyped, keep, rounds, watch } = /** @type {sickbay.Trial} */ (trial);

/** Whose order the tests run in. */
const order = asTyped ? 'command' : others === 'omit' ? 'rules' : seed ? 'seed' : 'usual';

/**
 * Returns the position of a group whose tests have some positions, of which Infinity is that of a test with no rule.
 * A group that cannot be divided takes the place of its last test, so that the last test of a trial follows all the others.
 * @param {number[]} positions
 */
function lastOf(positions) {
  const finite = positions.filter(Number.isFinite);
  return finite.length > 0 ? finite.reduce((a, b) => Math.max(a, b)) : Infinity;
}

/**
 * Returns the position of the last rule for a test in a file, or Infinity.
 * @param {string} file absolute
 * @param {string} [project]
 */
function positionOfFile(file, project) {
  const scope = sickbay.relative(file);
  const isForFile = (/** @type {sickbay.Rule} */ rule) => rule.scope === scope && (rule.project ?? project) === project;
  return lastOf(rules.map((rule, position) => (isForFile(rule) ? position : Infinity)));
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
 * Sorts a tree of tests in place. It returns the position of the whole.
 * @template Node
 * @param {Node} node
 * @param {(node: Node) => Node[] | undefined} childrenOf
 * @param {(test: Node) => number} positionOf
 * @returns {number}
 */
function sortTree(node, childrenOf, positionOf) {
  const children = childrenOf(node);
  if (!children) return positionOf(node);
  const positions = new Map(children.map((child) => [child, sortTree(child, childrenOf, positionOf)]));
  const sorted = sortBy(children, (child) => positions.get(child) ?? Infinity);
  sorted.forEach((child, i) => (children[i] = child));
  return lastOf([...positions.values()]);
}

/**
 * Returns the key by which the seed shuffles something that its runner cannot.
 * @param {string} name
 */
const shuffleKey = (name) => sickbay.sha256(`${seed}\0${name}`);

module.exports = {
  order, seed, workers: asTyped ? 0 : workers, keep, rounds, watch,
  positionOfFile, lastOf, sortBy, sortTree, shuffleKey,
};
