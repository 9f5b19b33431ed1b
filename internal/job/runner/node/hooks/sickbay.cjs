// What all of sickbay's Node.js hooks share. docs/internals/hooks.md has the protocol.
'use strict';

const fs = require('node:fs');
const path = require('node:path');

/**
 * @typedef {'run' | 'mute' | 'hold' | 'watch' | 'skip' | 'omit'} Action
 * @typedef {{test?: string, tag?: string, scope?: string, project?: string, path?: string[], action: Action}} Rule
 * @typedef {{seed: string, workers: number, asTyped: boolean, keep: string, rounds: number, seeds: {random?: number} | null,
 *   watch: boolean, undo: {kind: string, name: string}[] | null}} Trial
 * @typedef {{known: Record<string, boolean>, index: number, count: number, turn: number}} Split
 * @typedef {{root: string, rules: Rule[], others: Action, list: boolean, aside: boolean, trial?: Trial, split?: Split,
 *   notes: Record<string, string>, origin?: string, generated: {clue: string, pattern: string}[]}} Request
 * @typedef {{scope: string, path: string[], ordinal?: number, project?: string, line?: number, tags?: string[]}} Test
 * @typedef {{message: string, detail?: string, quotesSource?: boolean}} Failure
 */

/** The hook's own folder is in the one that holds the request, and tests may change the environment. */
const folder = path.dirname(__dirname);
const EVENTS = 'SICKBAY_EVENTS';

/** @type {Request | undefined} */
let cachedRequest;

/** @returns {Request} */
function request() {
  return (cachedRequest ??= JSON.parse(fs.readFileSync(path.join(folder, 'request.json'), 'utf8')));
}

/**
 * Reports whether this process is the main one of a program.
 * @param {RegExp} script matches the real path of the program's script, with forward slashes
 */
function isProgram(script) {
  try {
    return require('node:worker_threads').isMainThread && script.test(fs.realpathSync(process.argv[1]).replaceAll('\\', '/'));
  } catch {
    return false; // node -e, or a script that is about to fail to load
  }
}

/** The file of this process's session. Workers inherit it. */
let eventsFile = process.env[EVENTS];
let ended = false;

/**
 * Starts a session, in a runner's main process. Its children no longer preload hooks.
 * @param {string} runner
 */
function begin(runner) {
  eventsFile = process.env[EVENTS] = path.join(folder, `${runner}-${process.pid}-${process.hrtime.bigint()}.events`);
  fs.writeFileSync(eventsFile, '');
  descriptor = undefined;
  ended = false;
  const { label, disarm } = require('./armed.cjs');
  if (label()) write('start', { label: label() });
  disarm();
}

/**
 * Leaves a runner that cannot be hooked as it is. A run of sickbay's own would then do what it must not, so that stops.
 * @param {string} runner
 * @param {string} why
 */
function stepAside(runner, why) {
  begin(runner);
  write('unrecorded', { message: `sickbay's hook does not work on this ${runner}: ${why}` });
  write('end');
  if (request().aside) process.exit(1);
}

/**
 * Ends the session if the process exits 0 before its time, as it does when a global teardown calls process.exit.
 * @param {() => boolean} mayEnd reports that no test is cut short by that, and may write last events
 */
function endOnCleanExit(mayEnd) {
  process.once('exit', (code) => {
    if (code === 0 && !ended && mayEnd()) write('end');
  });
}

/**
 * @param {string} version
 * @param {string} oldest
 */
const isAtLeast = (version, oldest) => version.localeCompare(oldest, 'en', { numeric: true }) >= 0;

/** Returns the version of the package whose script this process runs. That script must be at the package's top. */
function programVersion() {
  try {
    return String(JSON.parse(fs.readFileSync(path.join(fs.realpathSync(process.argv[1]), '../package.json'), 'utf8')).version);
  } catch {
    return '';
  }
}

const { openSync, writeSync } = fs; // before a test can stub them

/** @type {number | undefined} that of the events file, once this process has written to it */
let descriptor;
/** The events that could not be written, because a test had put a fake file system under all of Node's functions. */
let backlog = '';

/**
 * Writes an event at once, so that a crash leaves what came before it.
 * @param {'start' | 'session' | 'split' | 'planned' | 'attempt' | 'error' | 'unrecorded' | 'unlisted' | 'offers' | 'changed'
 *   | 'end'} event
 * @param {object} [fields]
 */
function write(event, fields) {
  if (!eventsFile) throw new Error('sickbay: this process is in no session');
  if (event === 'end') ended = true;
  descriptor ??= openSync(eventsFile, 'a');
  backlog += JSON.stringify({ event, ...fields }) + '\n';
  try {
    writeSync(descriptor, backlog);
    backlog = '';
  } catch {
    // They go with the next event. If the last is never written, the session counts as crashed.
  }
}

/**
 * Returns a file's path as results have it.
 * @param {string} file absolute
 */
function relative(file) {
  return path.relative(request().root, file).replaceAll(path.sep, '/');
}

/** @type {boolean | undefined} */
let cachedHasIDs;
const hasIDs = () => (cachedHasIDs ??= request().rules.some((rule) => rule.test?.startsWith('t1-')));

/**
 * Loading the module takes each worker longer than all the rest of a hook, so it waits until it is needed.
 * @param {string} text
 */
const sha256 = (text) => require('node:crypto').createHash('sha256').update(text).digest('hex');

const SEED_SUFFIX = / \(with seed=…\)$/;

/**
 * Returns titles with a mark in the place of each generated value, such as a seed. Tests are told apart by these.
 * @param {string[]} titles
 */
const lasting = (titles) => titles.map(lastingTitle);

/** @param {string} title */
function lastingTitle(title) {
  let text = String(title);
  for (const { clue, pattern } of request().generated) {
    if (text.includes(clue)) text = text.replace(new RegExp(pattern, 'g'), '$1…$2');
  }
  return text;
}

/**
 * Returns each name that a rule may have for a test.
 * @param {Test} test
 */
function names(test) {
  const asWritten = namesAsWritten(test);
  const titles = lasting(test.path);
  if (titles.every((title, i) => title === test.path[i])) return asWritten;

  const unseeded = [...titles.slice(0, -1), titles[titles.length - 1].replace(SEED_SUFFIX, '')];
  const otherNames = [
    ...namesAsWritten({ ...test, path: titles }).test,
    ...namesAsWritten({ ...test, path: unseeded }).test.filter((name) => !name.startsWith('t1-')),
    ...namesAsWritten({ ...test, ordinal: 0 }).test, // An earlier release numbered only tests with the very same titles.
  ];
  return { test: [...asWritten.test, ...otherNames], tag: asWritten.tag };
}

/**
 * Returns each name that a rule may have for a test with just these titles.
 * @param {Test} test
 */
function namesAsWritten({ scope, path: titles, ordinal = 0, tags = [] }) {
  const id = hasIDs() ? 't1-' + sha256([scope, '', ordinal, ...titles].join('\0')).slice(0, 20) : '';
  const full = [' ', ' > ', ' › '].map((between) => titles.join(between));
  const scoped = ['::', '.', '#', ' ', ' > ', ' › '].flatMap((between) => full.map((name) => scope + between + name));
  const words = titles.flatMap((title) => title.split(/[^\p{L}\p{Nd}@_-]+/u)).filter((word) => word.startsWith('@'));
  return { test: [id, titles[titles.length - 1], ...full, ...scoped], tag: ['*', ...tags, ...words] };
}

/** @type {Map<string, number[]> | undefined} positions of rules, by kind and name */
let index;

/**
 * Returns the position of the first rule that picks a test, or Infinity.
 * @param {Test} test
 */
function positionOf(test) {
  const { rules } = request();
  if (rules.length === 0) return Infinity;
  if (!index) {
    index = new Map();
    for (const [position, rule] of rules.entries()) {
      const key = rule.tag ? `tag ${rule.tag}` : `test ${rule.test}`;
      index.set(key, [...(index.get(key) ?? []), position]);
    }
  }
  const picks = Object.entries(names(test))
    .flatMap(([kind, all]) => all.flatMap((name) => index?.get(`${kind} ${name}`) ?? []))
    .filter((i) => (rules[i].scope ?? test.scope) === test.scope && (rules[i].project ?? test.project) === test.project);
  return Math.min(...picks);
}

/**
 * @param {Test} test
 * @returns {Action}
 */
const actionFor = (test) => request().rules[positionOf(test)]?.action ?? request().others;

/** @param {Action} action */
const mutes = (action) => action === 'mute' || action === 'hold' || action === 'watch';

/** @param {Action} action */
const leavesOut = (action) => action === 'skip' || action === 'omit';

/**
 * Removes options from this process's arguments, and returns the value of the last.
 * @param {string[]} options that take one value, as "--shard 1/2" or "--shard=1/2"
 */
function takeOption(...options) {
  /** @type {string | undefined} */
  let value;
  for (let i = 2; i < process.argv.length; i++) {
    const [name, ...joined] = process.argv[i].split('=');
    if (options.includes(name)) {
      const removed = process.argv.splice(i--, joined.length > 0 ? 1 : 2);
      value = joined.length > 0 ? joined.join('=') : removed[1];
    }
  }
  return value;
}

module.exports = {
  EVENTS, folder, request, isProgram, programVersion, isAtLeast, takeOption,
  begin, stepAside, endOnCleanExit, write,
  relative, sha256, lasting, positionOf, actionFor, mutes, leavesOut,
};
