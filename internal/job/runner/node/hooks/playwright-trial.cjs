// Fits Playwright's main process to a trial. It is a reporter of the internal kind, which sees the config before any test file is loaded.
'use strict';

const path = require('node:path');
const sickbay = require('./sickbay.cjs');
const trial = require('./trial.cjs');
const { orderGroups } = require('./playwright-order.cjs');
const { identify } = require('./playwright-shared.cjs');

/**
 * @import {FullConfig, FullProject, Suite, TestCase} from '@playwright/test/reporter'
 * @typedef {{configCLIOverrides: Record<string, unknown>, postShardTestFilters?: ((test: TestCase) => boolean)[]}} Internals
 */

class TrialReporter {
  version() {
    return 'v2';
  }

  printsToStdio() {
    return false;
  }

  /** @param {FullConfig} config */
  onConfigure(config) {
    /** @type {Internals} */
    const internals = Object.getOwnPropertySymbols(config).map((symbol) => Reflect.get(config, symbol)).find((each) => each?.configCLIOverrides);
    const flags = internals.configCLIOverrides; // with which each worker reads the config again
    const settings = { maxFailures: 0, shard: null, updateSnapshots: 'none', ...(trial.workers > 0 && { workers: trial.workers }) };
    Object.assign(config, settings);
    Object.assign(flags, settings, { repeatEach: 1 });
    for (const project of config.projects) project.repeatEach = 1; // the flag leaves setup projects alone

    if (sickbay.request().others === 'omit') {
      const shared = loadOnlyWanted(config.projects);
      // Versions that have this list do not let a reporter drop tests.
      internals.postShardTestFilters?.push((test) => shared.has(test.parent.project()) || sickbay.actionFor(identify(test)) !== 'omit');
    }
    if (trial.order === 'command') return;
    const shuffles = 'shuffle' in flags;
    if (shuffles) flags.shuffle = trial.order === 'seed' ? trial.seed : undefined;
    if (trial.order === 'rules' || (trial.order === 'seed' && !shuffles)) orderGroups();
  }

  /** @param {Suite} suite */
  onBegin(suite) {
    for (const test of suite.allTests()) test.retries = 0;
  }

  /**
   * Newer versions work a test's retries out again when it fails.
   * @param {TestCase} test
   */
  onTestEnd(test) {
    test.retries = 0;
  }
}

/**
 * Has each project ignore the files that hold none of its tests, but for the setup and teardown projects that those need.
 * @param {FullProject[]} projects
 * @returns {Set<FullProject | undefined>} the setup and teardown projects
 */
function loadOnlyWanted(projects) {
  const { root, rules } = sickbay.request();
  const filesOf = (/** @type {FullProject} */ { name }) =>
    [...new Set(rules.filter(({ project }) => (project ?? name) === name).map(({ scope = '' }) => path.join(root, scope)))];
  const needs = (/** @type {FullProject} */ { dependencies, teardown }) => projects.filter(({ name }) => name === teardown || dependencies.includes(name));
  const shared = new Set(projects.filter((project) => filesOf(project).length > 0).flatMap(needs));
  for (const project of shared) for (const next of needs(project)) shared.add(next);

  for (const project of projects) {
    const files = filesOf(project);
    // A test outside the project's folder is the source of a compiled file, which could be any.
    if (shared.has(project) || files.some((file) => !file.startsWith(path.join(project.testDir, path.sep)))) continue;
    const patterns = files.map((file) => file.replace(/[^\w]/g, (char) => (char === path.sep ? '[/\\\\]' : `\\${char}`)));
    project.testIgnore = [project.testIgnore, new RegExp(`^(?!(?:${patterns.join('|')})$)`)].flat();
  }
  return shared;
}

module.exports = TrialReporter;
