// How sickbay has armed the command, and how a runner takes that out of its tests' environment.
'use strict';

const fs = require('node:fs');
const path = require('node:path');

/**
 * @typedef {{name: string, added: string, separator: string, first: boolean, was: string}} Change
 * @typedef {{runners: string[], changes: Change[], markers: Record<string, string>, askWithinTest: string[],
 *   labels: {name: string, value: string}[]}} Armed
 */

/** @type {Armed} */
const armed = JSON.parse(fs.readFileSync(path.join(__dirname, '..', 'armed.json'), 'utf8'));

/** Returns the name of the environment, such as one of tox's, in which this runner has started, or ''. */
function label() {
  const changed = armed.labels.find(({ name, value }) => process.env[name] && process.env[name] !== value);
  return changed ? String(process.env[changed.name]) : '';
}

/**
 * Returns a variable's value with a change taken out, if it is still there.
 * @param {Change} change
 * @param {string} value
 */
function undone({ added, separator, was }, value) {
  if (!separator) return value === added ? was : value;
  const item = separator + added + separator;
  let padded = separator + value + separator;
  while (padded.includes(item)) padded = padded.replace(item, separator);
  return padded.slice(separator.length, -separator.length);
}

/** Takes sickbay's changes out of this process's environment. What a script has added on the way stays. */
function disarm() {
  for (const change of [...armed.changes].reverse()) {
    const before = process.env[change.name] ?? '';
    const value = undone(change, before);
    if (value) process.env[change.name] = value;
    else if (before) delete process.env[change.name];
  }
}

/**
 * Returns what sickbay has added to a variable.
 * @param {string} variable
 */
const additionsTo = (variable) => armed.changes.filter(({ name }) => name === variable).map(({ added }) => added);

module.exports = { additionsTo, label, disarm };
