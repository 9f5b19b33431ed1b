// What the reporter and the workers of one Playwright session agree on.
'use strict';

const fs = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const sickbay = require('./sickbay.cjs');

/** The annotation by which a worker says why it does not vouch for a failure. */
const NOT_MUTED = 'Not muted by sickbay';

/** Returns the file that lists each test's ID and action, where that is not "run". In a trial it has their identities too. */
const actionsFile = () => `${process.env.SICKBAY_EVENTS}.actions`;

/**
 * @param {import('@playwright/test/reporter').TestCase} test
 * @returns {sickbay.Test}
 */
function identify(test) {
  const titles = [test.title];
  let suite = test.parent;
  for (; suite.type === 'describe' && suite.parent; suite = suite.parent) {
    if (suite.title) titles.unshift(suite.title);
  }
  const file = suite.location?.file ?? test.location.file;
  const line = file === test.location.file ? test.location.line : 0;
  const ordinal = ordinalOf(test, suite);
  return { scope: sickbay.relative(file), path: titles, ordinal, project: suite.project()?.name ?? '', line, tags: test.tags };
}

/**
 * @typedef {import('@playwright/test/reporter').TestCase} TestCase
 * @type {WeakMap<TestCase, number>} kept, since tests that are left out later must not shift the others
 */
const ordinals = new WeakMap();

/**
 * Returns a test's place among those of its file with its lasting name. Playwright allows no other namesakes.
 * @param {TestCase} test
 * @param {import('@playwright/test/reporter').Suite} file
 */
function ordinalOf(test, file) {
  const nameOf = (/** @type {TestCase} */ each) => sickbay.lasting(each.titlePath()).join('\0');
  const name = nameOf(test);
  if (name === test.titlePath().join('\0')) return 0;
  if (!ordinals.has(test)) {
    const namesakes = file.allTests().filter((other) => nameOf(other) === name);
    namesakes.forEach((namesake, ordinal) => ordinals.set(namesake, ordinal));
  }
  return ordinals.get(test) ?? 0;
}

/**
 * Returns the path of a file in the package of the Playwright that is running.
 * @param {string} name
 */
function inPlaywright(name) {
  return path.join(createRequire(fs.realpathSync(process.argv[1])).resolve('playwright/package.json'), '..', name);
}

module.exports = { NOT_MUTED, actionsFile, identify, inPlaywright };
