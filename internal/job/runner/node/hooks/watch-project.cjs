// Tells the project's own files from those of its dependencies, and reads their source and their frames in stacks.
'use strict';

const { existsSync, readFileSync } = require('node:fs');
const { isAbsolute, join } = require('node:path');
const { fileURLToPath } = require('node:url');
const sickbay = require('./sickbay.cjs');

/** @typedef {{file: string, line: number}} Site the file is relative to the repository */

/** The code of runners, and of the browsers that they imitate. Its state is no test's doing. */
const RUNNERS_CODE = /[/\\]node_modules[/\\](@?vitest|@?jest|jest-[\w-]+|expect|mocha|playwright[\w-]*|jsdom|happy-dom)[/\\]/;
const FRAME = /^ +at (?:.*? \()?(?:async )?(.+?):(\d+):\d+\)?$/gm;
const MOST_FRAMES = 40;

/** @type {Map<string, string | undefined>} */
const projectFiles = new Map();
/** @type {Map<string, string>} */
const sources = new Map();

/**
 * Returns a path relative to the repository, unless it lies outside that or in a dependency.
 * @param {string} path absolute
 */
function withinProject(path) {
  const relative = sickbay.relative(path);
  const isOutside = relative === '' || relative.startsWith('../') || isAbsolute(relative);
  return isOutside || relative.split('/').includes('node_modules') ? undefined : relative;
}

/**
 * Returns the project's file that a script was loaded from, if it is one.
 * @param {string} location a path or a URL
 */
function projectFile(location) {
  if (!projectFiles.has(location)) {
    const path = location.startsWith('file:///') ? fileURLToPath(location) : location.replace(/\?.*/, '');
    projectFiles.set(location, isAbsolute(path) && existsSync(path) ? withinProject(path) : undefined);
  }
  return projectFiles.get(location);
}

/**
 * Returns a file's text as its author wrote it, or '' if it cannot be read.
 * @param {string} file relative to the repository
 */
function sourceOf(file) {
  let source = sources.get(file);
  try {
    source ??= readFileSync(join(sickbay.request().root, file), 'utf8');
  } catch {
    source = '';
  }
  sources.set(file, source);
  return source;
}

/**
 * Returns an error for its stack. It is the realm's, so that the runner's source maps apply to it.
 * @param {typeof globalThis} global
 */
function traceIn({ Error }) {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = MOST_FRAMES;
  const trace = new Error();
  Error.stackTraceLimit = limit;
  return trace;
}

/**
 * Returns the frames of a stack, innermost first, without those of this hook and of Node.
 * @param {Error} trace
 */
function framesOf(trace) {
  const frames = Array.from(String(trace.stack).matchAll(FRAME), ([, location, line]) => ({ location, line: Number(line) }));
  return frames.filter(({ location }) => !location.startsWith('node:') && !location.startsWith(__dirname));
}

/**
 * Returns the places in the project that a stack goes through, innermost first.
 * @param {Error} trace
 * @returns {Site[]}
 */
function sitesOf(trace) {
  return framesOf(trace).flatMap(({ location, line }) => {
    const file = projectFile(location);
    return file ? [{ file, line }] : [];
  });
}

/**
 * Reports whether a call was the project's, made by itself or through a library, and not the runner's own.
 * @param {Error} trace
 */
function isProjectsCall(trace) {
  const decisive = framesOf(trace).find(({ location }) => projectFile(location) || isRunnersOwnWork(location));
  return decisive !== undefined && !isRunnersOwnWork(decisive.location);
}

/** @param {string} location */
const isRunnersCode = (location) => RUNNERS_CODE.test(location);

/**
 * The window of an imitated browser only passes a test's calls on.
 * @param {string} location
 */
const isRunnersOwnWork = (location) => isRunnersCode(location) && !/Window\.js$/.test(location);

/** Returns the files of the project that have been met so far. */
const knownFiles = () => new Set([...projectFiles.values()].filter((file) => file !== undefined));

module.exports = { withinProject, projectFile, knownFiles, sourceOf, traceIn, sitesOf, isProjectsCall, isRunnersCode };
