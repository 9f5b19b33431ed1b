// Node's own flags for tests. Node has read them before any hook loads, so only a new process can do without one.
'use strict';

const sickbay = require('./sickbay.cjs');

/** These write the user's files, check a threshold or shard the suite, and a run of sickbay's own does none of that. */
const UNWANTED_WITH_VALUE = [
  '--test-reporter', '--test-reporter-destination', '--test-rerun-failures', '--test-shard',
  '--test-coverage-lines', '--test-coverage-branches', '--test-coverage-functions',
];
const UNWANTED_SWITCHES = ['--experimental-test-coverage', '--test-update-snapshots'];

/** @returns {string[]} the words of NODE_OPTIONS, with their quotes */
const nodeOptions = () => process.env.NODE_OPTIONS?.match(/(?:"(?:\\.|[^"\\])*"|\S)+/g) ?? [];

/**
 * Parts some flags and their values from the other words.
 * @param {string[]} words
 * @param {string[]} withValue
 * @param {string[]} switches
 */
function partition(words, withValue, switches) {
  /** @type {{found: string[], others: string[]}} */
  const parts = { found: [], others: [] };
  let isValue = false;
  for (const word of words) {
    const [name] = word.split('=');
    const isFound = isValue || withValue.includes(name) || switches.includes(name);
    parts[isFound ? 'found' : 'others'].push(word);
    isValue = !isValue && withValue.includes(word);
  }
  return parts;
}

/**
 * Returns those of some flags that this process was given, with their values.
 * @param {string[]} withValue
 * @param {string[]} [switches]
 */
const given = (withValue, switches = []) => partition([...nodeOptions(), ...process.execArgv], withValue, switches).found;

const isSharded = () => given(['--test-shard']).length > 0;

/** Returns the flags that choose among the tests of a file. */
const filters = () => given(['--test-name-pattern', '--test-skip-pattern'], ['--test-only']);

/** In a run of sickbay's own, does this process's work in another that lacks the unwanted flags, and then exits. */
function restartIfAside() {
  const isNeeded = sickbay.request().aside && given(UNWANTED_WITH_VALUE, UNWANTED_SWITCHES).length > 0;
  if (!isNeeded || !require('node:worker_threads').isMainThread) return;

  const wanted = (/** @type {string[]} */ words) => partition(words, UNWANTED_WITH_VALUE, UNWANTED_SWITCHES).others;
  const args = [...wanted(process.execArgv), ...process.argv.slice(1)];
  const env = { ...process.env, NODE_OPTIONS: wanted(nodeOptions()).join(' ') };
  const { status } = require('node:child_process').spawnSync(process.execPath, args, { env, stdio: 'inherit' });
  process.exit(status ?? 1);
}

module.exports = { isSharded, filters, restartIfAside };
