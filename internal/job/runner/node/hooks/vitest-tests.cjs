// How the reporter and the workers of one Vitest session see a file's tests.
'use strict';

const sickbay = require('./sickbay.cjs');

/**
 * @import {RunnerTaskResult, RunnerTestCase, RunnerTestFile, RunnerTestSuite} from 'vitest'
 * @typedef {{worker?: string, muted?: boolean, foreign?: string}} Finding what a worker adds to a result, for the reporter
 * @typedef {{leftOut: boolean, note?: string, keepsRetries: boolean, position?: number}} Choice a note is for a test to mute
 * @typedef {Record<string, Choice>} Choices by Vitest's ID
 * @typedef {RunnerTestCase & {leftOutBySickbay?: boolean}} Task
 * @typedef {RunnerTaskResult & {note?: string, pending?: boolean, sickbay?: Finding}} Result
 */

/**
 * Returns a file's tests in source order, each with its identity and action.
 * @param {RunnerTestFile} file
 */
function testsOf(file) {
  const scope = sickbay.relative(file.filepath);
  /** @type {Map<string, number>} */
  const seen = new Map();
  return [...walk(file, [])].map(([task, titles]) => {
    const path = titles.length > 1 && titles[0] === '' ? titles.slice(1) : titles; // as the JSON reader does
    const name = sickbay.lasting(path).join('\0');
    const ordinal = seen.get(name) ?? 0;
    seen.set(name, ordinal + 1);
    const tags = task.tags?.map((tag) => (tag.startsWith('@') ? tag : `@${tag}`));
    const test = { scope, path, ordinal, project: file.projectName ?? '', line: task.location?.line, tags };
    return { task, test, action: sickbay.actionFor(test) };
  });
}

/**
 * @param {RunnerTestSuite} suite
 * @param {string[]} groups
 * @returns {Generator<[Task, string[]]>}
 */
function* walk(suite, groups) {
  for (const task of suite.tasks) {
    if (task.type === 'test') yield [task, [...groups, task.name]];
    else yield* walk(task, [...groups, task.name]);
  }
}

/**
 * Returns what is to be done with each of a file's tests, in a form that can be sent to a browser.
 * @param {RunnerTestFile} file
 * @returns {Choices}
 */
function choicesFor(file) {
  const { notes, trial } = sickbay.request();
  /** @type {Choices} */
  const choices = {};
  for (const { task, test, action } of testsOf(file)) {
    const position = trial && sickbay.positionOf(test);
    choices[task.id] = { leftOut: sickbay.leavesOut(action), note: notes[action], keepsRetries: action === 'watch', position };
  }
  return choices;
}

/** Reports whether the request could mute any test. */
function mayMute() {
  const { rules, others } = sickbay.request();
  return sickbay.mutes(others) || rules.some(({ action }) => sickbay.mutes(action));
}

module.exports = { testsOf, choicesFor, mayMute };
