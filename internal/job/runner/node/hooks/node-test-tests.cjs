// What node:test's tests are called, and what is to be done with each.
'use strict';

const path = require('node:path');
const sickbay = require('./sickbay.cjs');
const { kindOf } = require('./node-test-intercept.cjs');

/** @import {Test} from './node-test-intercept.cjs' */

const { rules, others, aside, list } = sickbay.request();

/** @type {Map<string, string>} */
const scopes = new Map();

/**
 * Returns the scope of a file as Node was given it, which may lack its ending or be a folder.
 * @param {string} file absolute
 */
function scopeOfFile(file) {
  if (!scopes.has(file)) scopes.set(file, sickbay.relative(resolved(file)));
  return /** @type {string} */ (scopes.get(file));
}

/** @param {string} file */
function resolved(file) {
  try {
    return require.resolve(file);
  } catch {
    return file;
  }
}

/** A test may change the arguments. */
const script = process.argv[1];

/**
 * Returns the scope of a file, or that of the file which was run to declare a test or a suite.
 * @param {Test} test
 */
function scopeOf(test) {
  if (kindOf(test) === 'file') return scopeOfFile(path.resolve(test.root.config?.cwd ?? '', test.name));
  const file = test.entryFile ?? script;
  return file ? scopeOfFile(path.resolve(file)) : '';
}

/**
 * Returns the suites and tests around a test, innermost first.
 * @param {Test} test
 * @returns {Test[]}
 */
const ancestorsOf = ({ parent }) => (parent?.parent ? [parent, ...ancestorsOf(parent)] : []);

/** @param {Test} test */
const titlesOf = (test) => [test, ...ancestorsOf(test)].map(({ name }) => name).reverse();

/** @type {WeakMap<Test, sickbay.Test>} */
const identities = new WeakMap();
/** @type {Map<string, number>} how many tests have had each scope and titles */
const namesakes = new Map();

/** @type {WeakMap<Test, {first: Test, round: number}>} the copies that a trial has made for its later rounds */
const repeats = new WeakMap();
/** @type {{first: Test, round: number} | undefined} set while such a copy is being made */
let repeating;

/**
 * Makes a copy of a test, which has the same identity.
 * @param {Test} first
 * @param {number} round
 * @param {() => Test} make
 */
function repeat(first, round, make) {
  repeating = { first, round };
  try {
    return make();
  } finally {
    repeating = undefined;
  }
}

/**
 * Returns the round that a test is in, and the test that was or holds its first.
 * @param {Test} test
 */
function roundOf(test) {
  const repeated = [test, ...ancestorsOf(test)].map((each) => repeats.get(each)).find(Boolean);
  return repeated ?? { first: test, round: 0 };
}

/**
 * Returns a test's identity. Tests of one name are numbered in the order in which they first come here.
 * @param {Test} test
 */
function identify(test) {
  if (repeating && !identities.has(test)) {
    repeats.set(test, repeating);
    identities.set(test, identify(repeating.first));
  }
  let identity = identities.get(test);
  if (!identity) {
    identity = { scope: scopeOf(test), path: titlesOf(test) };
    const key = JSON.stringify([identity.scope, sickbay.lasting(identity.path), roundOf(test).round]);
    identity.ordinal = namesakes.get(key) ?? 0;
    namesakes.set(key, identity.ordinal + 1);
    identities.set(test, identity);
  }
  return identity;
}

/**
 * Reports whether a rule may be for a subtest of a test. Only running the test would show for sure.
 * @param {Test} test
 * @param {sickbay.Rule} rule
 */
function mayHaveSubtestFor(test, rule) {
  const { scope, path: titles } = identify(test);
  if ((rule.scope ?? scope) !== scope) return false;
  if (rule.path) return rule.path.length > titles.length && sickbay.lasting(titles).every((title, i) => rule.path?.[i] === title);

  const name = rule.test ?? rule.tag ?? '';
  const [lastingName] = sickbay.lasting([name]);
  if ([' > ', ' › '].some((between) => lastingName.includes(sickbay.lasting(titles).join(between) + between))) return true;
  const source = String(test.fn);
  const declaresTests = /\b(test|it)\(/.test(source);
  return declaresTests && (name.startsWith('t1-') || source.includes(lastingName.split('…')[0]));
}

/**
 * Returns the positions of the rules that may be for subtests of a test.
 * @param {Test} test
 */
const rulesForSubtestsOf = (test) => [...rules.keys()].filter((position) => mayHaveSubtestFor(test, rules[position]));

/** This finds the name of a function's first parameter, which for a test is its context. */
const CONTEXT = /^(?:async\b)?[\w\s]*?\(\s*(\w+)|^(?:async\s+)?(\w+)\s*=>/;
const LOOP = /\b(for|while)\s*(await\s*)?\(|\.(forEach|map)\(/;

/**
 * @param {Test} test
 * @returns {Test[]}
 */
const descendantsOf = ({ subtests }) => subtests.flatMap((subtest) => [subtest, ...descendantsOf(subtest)]);

/**
 * Reports whether a test that has failed may have been about to declare more subtests, going by its source.
 * @param {Test} test
 */
function mayHaveUnreachedSubtests(test) {
  const source = String(test.fn);
  const [, inBrackets, bare] = CONTEXT.exec(source) ?? [];
  const context = inBrackets ?? bare ?? 't';
  const declaration = new RegExp(`(?<![\\w.$])(${context}\\.test|test|it|describe|suite)\\(`, 'g');
  const body = source.slice(source.indexOf('(') + 1); // A function may itself be named "test".
  const written = (bare ? source : body).match(declaration)?.length ?? 0;
  const reached = new Set(descendantsOf(test).map(({ loc }) => `${loc?.line}:${loc?.column}`)).size;
  return written > reached || (written > 0 && LOOP.test(source));
}

/**
 * Reports whether a test's entry may have let it hide subtests that the entry does not cover. One for a tag covers them.
 * @param {Test} test one that has failed
 */
function mayHideSubtests(test) {
  const rule = rules[sickbay.positionOf(identify(test))];
  return rule?.action === 'mute' && rule.tag === undefined && mayHaveUnreachedSubtests(test);
}

/**
 * @typedef {object} Plan
 * @property {sickbay.Action} action
 * @property {'parent' | 'subtest'} [forSakeOf] set if the test would be omitted, but for a relative that a rule picks
 */

/** @type {WeakMap<Test, Plan>} */
const plans = new WeakMap();
/** @type {Set<string>} */
const scopesOfOtherShards = new Set();

/**
 * @param {Test} test
 * @returns {Plan}
 */
function planFor(test) {
  if (!plans.has(test)) plans.set(test, makePlan(test));
  return /** @type {Plan} */ (plans.get(test));
}

/**
 * @param {Test} test
 * @returns {Plan}
 */
function makePlan(test) {
  const identity = identify(test);
  if (scopesOfOtherShards.has(identity.scope)) return { action: 'omit' };
  const rule = rules[sickbay.positionOf(identity)];
  if (rule || others !== 'omit' || list) return { action: rule?.action ?? others };

  const action = aside ? 'hold' : 'run';
  const parent = ancestorsOf(test).find((ancestor) => kindOf(ancestor) === 'test');
  if (parent && planFor(parent).forSakeOf !== 'subtest') return { action, forSakeOf: 'parent' };
  const isWanted = (/** @type {number} */ position) => !sickbay.leavesOut(rules[position].action);
  return rulesForSubtestsOf(test).some(isWanted) ? { action, forSakeOf: 'subtest' } : { action: 'omit' };
}

/**
 * Reports whether a test is omitted, or a suite has only tests that are.
 * @param {Test} test
 * @returns {boolean}
 */
const isOmitted = (test) => (kindOf(test) === 'suite' ? test.subtests.every(isOmitted) : planFor(test).action === 'omit');

module.exports = {
  scopeOf, ancestorsOf, titlesOf, identify, rulesForSubtestsOf, mayHideSubtests, scopesOfOtherShards, planFor, isOmitted,
  repeat, roundOf,
};
