// Brings the hook into the pages of Vitest's browser mode, and tells them what to do with each test.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const sickbay = require('./sickbay.cjs');
const { choicesFor, mayMute } = require('./vitest-tests.cjs');

/**
 * @import {RunnerTestFile} from 'vitest'
 * @import {TestProject} from 'vitest/node'
 */

const COMMAND = '__sickbay_choices';

/** The modules that a page may require. */
const MODULES = ['trial', 'vitest-fixtures', 'vitest-muting', 'vitest-order', 'vitest-page', 'vitest-rounds', 'vitest-strays'];

/** @type {string[]} the sessions that have asked, each of which is a tab that runs files one after another */
const sessions = [];

/**
 * Returns the source of a setup file that holds the page's modules, since Vite serves no CommonJS.
 * @param {import('./vitest-page.cjs').Settings} settings
 */
function bundle(settings) {
  const { others, trial } = sickbay.request();
  const define = (/** @type {string} */ name, /** @type {string} */ source) => `'./${name}.cjs'(module) {\n${source}\n},`;
  return [
    'const sources = {',
    ...MODULES.map((name) => define(name, fs.readFileSync(path.join(__dirname, `${name}.cjs`), 'utf8'))),
    // Of all that this module has, a page needs only to know the order of a trial.
    define('sickbay', `module.exports = { request: () => (${JSON.stringify({ others, trial })}) };`),
    '};',
    'const modules = {};',
    'function require(name) {',
    '  if (!modules[name]) sources[name]((modules[name] = {}));',
    '  return modules[name].exports;',
    '}',
    `require('./vitest-page.cjs').hookPage(${JSON.stringify(settings)});`,
  ].join('\n').replace(/\brequire\(/g, 'load('); // A user's Vite plugin for CommonJS would rewrite those calls.
}

/**
 * Answers a page that has collected a file's tests.
 * @param {{sessionId: string}} asker
 * @param {RunnerTestFile} file
 */
function answer({ sessionId }, file) {
  if (!sessions.includes(sessionId)) sessions.push(sessionId);
  return { worker: `tab${sessions.indexOf(sessionId) + 1}`, choices: choicesFor(file) };
}

/**
 * @param {TestProject} project one whose browser has a server, and no page yet
 * @param {string} setupFile
 */
function hookProject({ browser, config }, setupFile) {
  const commands = browser && Reflect.get(browser, 'parent')?.commands;
  if (!commands || config.setupFiles.includes(setupFile)) return;
  commands[COMMAND] = answer;
  browser.vite.config.server.fs.allow.push(setupFile);
  config.setupFiles = [setupFile, ...config.setupFiles];
}

/** @param {{projects: TestProject[], reporters: object[]}} vitest */
function hookBrowsers({ projects, reporters }) {
  const { rules, others, split, trial } = sickbay.request();
  if (rules.length === 0 && others === 'run' && !split) return; // Recording needs nothing of a page.

  /** @type {Map<TestProject, string>} */
  const setupFiles = new Map();
  for (const [i, project] of projects.entries()) {
    if (!project.config.browser.enabled) continue;
    const file = `${process.env.SICKBAY_EVENTS}.${i}.mjs`.replaceAll(path.sep, '/');
    const passWithNoTests = Boolean(project.config.passWithNoTests);
    fs.writeFileSync(file, bundle({ command: COMMAND, mayMute: mayMute(), isTrial: Boolean(trial), passWithNoTests }));
    setupFiles.set(project, file);
  }
  const onBrowserInit = (/** @type {TestProject} */ project) => {
    const file = setupFiles.get(project);
    if (file) hookProject(project, file);
  };
  // Before version 5, a browser's server starts only when its first file is due.
  projects.forEach(onBrowserInit);
  reporters.push({ onBrowserInit });
}

module.exports = { hookBrowsers };
