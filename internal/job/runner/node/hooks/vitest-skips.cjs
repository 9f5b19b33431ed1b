// Finds out where a Vitest test skipped itself. A worker notes the place, and the main process reads the source there.
'use strict';

const path = require('node:path');
const { fileURLToPath, pathToFileURL } = require('node:url');
const { PlainSkips } = require('./plain-skips.cjs');

/** @import {RunnerTestCase} from 'vitest' */

/** Vitest replaces the result of a test that skips, so the note travels in its metadata. */
const CALLER = 'sickbaySkippedBy';

/**
 * In a worker, has a test note the caller of its skip().
 * @param {RunnerTestCase} task
 */
function noteSkips(task) {
  const { context } = task;
  const { skip } = context;
  /** @param {unknown[]} args */
  function noting(...args) {
    try {
      return Reflect.apply(skip, context, args);
    } catch (skipped) {
      const trace = { stack: '' };
      Error.captureStackTrace(trace, noting);
      Reflect.set(task.meta, CALLER, String(trace.stack).split('\n')[1]);
      throw skipped;
    }
  }
  Object.assign(context, { skip: noting });
}

/**
 * In the main process, removes that note before the user's reporters see it, and returns the place.
 * @param {RunnerTestCase} task
 */
function takeSkipLocation(task) {
  const frame = String(Reflect.get(task.meta, CALLER));
  Reflect.deleteProperty(task.meta, CALLER);
  const [, file, line, column] = /at (?:.*? \()?(.+):(\d+):(\d+)\)?$/.exec(frame) ?? [];
  if (!file) return undefined;
  return { file: file.startsWith('file:') ? fileURLToPath(file) : file, line: Number(line), column: Number(column) };
}

/**
 * Returns a reader of skips that uses Vite's parser. Before Vite 8 that knows no TypeScript, and so doubts a file that has types.
 * @param {string} distPath Vitest's
 */
async function loadPlainSkips(distPath) {
  const { parseAst } = await import(pathToFileURL(path.join(distPath, 'node.js')).href);
  return new PlainSkips((source, file) => parseAst(source, { lang: /\.[cm]?ts$/.test(file) ? 'ts' : 'tsx' }));
}

module.exports = { noteSkips, takeSkipLocation, loadPlainSkips };
