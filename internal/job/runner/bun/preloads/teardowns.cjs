// Bun preloads this into a confirming run, to show whether an afterEach hook has failed. Its report does not say so.
// These hooks are the outermost, and Bun drops a test's remaining afterEach hooks once one has failed.
'use strict';

const { appendFileSync } = require('node:fs');
// @ts-expect-error Only Bun has this module.
const { afterEach, beforeEach } = require('bun:test');

beforeEach(() => appendFileSync(`${__filename}.marks`, '('));
afterEach(() => appendFileSync(`${__filename}.marks`, ')'));
