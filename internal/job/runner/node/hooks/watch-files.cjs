// Watches the files that tests write. sickbay notices what a trial leaves on disk, but only this can tell the test and the line.
'use strict';

const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const { homedir, tmpdir } = require('node:os');
const { dirname, relative, resolve, sep } = require('node:path');
const { fileURLToPath } = require('node:url');
const sickbay = require('./sickbay.cjs');
const { isProjectsCall, traceIn, withinProject } = require('./watch-project.cjs');

/**
 * @typedef {{name: string, trace: Error, stats?: fs.Stats, content?: Buffer}} Touch a file as it was before a call
 * @typedef {Map<string, Touch>} Touches by absolute path
 */

const { lstatSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } = fs; // before they are wrapped
const { origin, root } = sickbay.request();

/** The functions that change files, each with the positions of the paths that it changes. */
const WRITERS = {
  appendFile: [0], copyFile: [1], cp: [1], createWriteStream: [0], link: [1], mkdir: [0], open: [0], rename: [0, 1],
  rm: [0], rmdir: [0], symlink: [1], truncate: [0], unlink: [0], writeFile: [0],
};
const MOST_FILES = 200;
const MOST_BYTES = 1 << 20;

/** The folders outside the project whose files sickbay names, by what it calls them. */
const ELSEWHERE = Object.entries({ $TMPDIR: tmpdir(), '~': homedir() });
/** @type {Set<string>} what tests have made there under names of their own choosing, as a folder from mkdtemp is not */
const madeElsewhere = new Set();

/** @type {Map<Touches, typeof globalThis>} those of each span that is open, with its realm */
const listeners = new Map();
/** Node's own functions call those that are wrapped, and so does the code here. */
let isNoting = false;
let isWrapped = false;

/** @param {string} path */
function statsOf(path) {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

/**
 * Returns the outermost folder that a call would have to make for a path, or else the path.
 * @param {string} path
 * @returns {string}
 */
const firstMissing = (path) => (statsOf(dirname(path)) || dirname(path) === path ? path : firstMissing(dirname(path)));

/**
 * @param {string} path
 * @param {string} folder
 */
const isWithin = (path, folder) => path === folder || path.startsWith(folder + sep);

/**
 * Returns the name that a file has in every trial, if it has one.
 * @param {string} path
 */
function nameOf(path) {
  if (isWithin(path, resolve(root))) return withinProject(path);
  const [label, folder] = ELSEWHERE.find(([, each]) => isWithin(path, each)) ?? [];
  if (!folder) return undefined;
  if (dirname(path) === folder && !statsOf(path) && madeElsewhere.size < MOST_FILES) madeElsewhere.add(path);
  const isNamed = [...madeElsewhere].some((made) => isWithin(path, made));
  return isNamed ? `${label}/${relative(folder, path).replaceAll(sep, '/')}` : undefined;
}

/** @param {unknown} target an argument of a call that is about to be made */
function note(target) {
  const given = target instanceof URL && target.protocol === 'file:' ? fileURLToPath(target) : target;
  if (typeof given !== 'string') return;
  const path = firstMissing(resolve(given));
  const name = nameOf(path);
  const unaware = [...listeners].filter(([touches]) => !touches.has(path) && touches.size < MOST_FILES);
  if (!name || unaware.length === 0) return;

  const stats = statsOf(path);
  const content = stats?.isFile() && stats.size <= MOST_BYTES ? readFileSync(path) : undefined;
  for (const [touches, global] of unaware) touches.set(path, { name, stats, content, trace: traceIn(global) });
}

/**
 * A proxy keeps the properties by which util.promisify and graceful-fs know a function.
 * @param {Record<string, any>} holder
 * @param {string} name
 * @param {number[]} positions
 */
function wrap(holder, name, positions) {
  if (typeof holder[name] !== 'function') return;
  holder[name] = new Proxy(holder[name], {
    apply(original, self, args) {
      const onlyReads = name.startsWith('open') && !/[wa+]/.test(typeof args[1] === 'string' ? args[1] : '');
      if (!onlyReads && !isNoting) {
        isNoting = true;
        try {
          for (const position of positions) note(args[position]);
        } catch {
          // The call itself will say what is wrong with its path.
        }
        isNoting = false;
      }
      return Reflect.apply(original, self, args);
    },
  });
}

function wrapWriters() {
  isWrapped = true;
  for (const [name, positions] of Object.entries(WRITERS)) {
    wrap(fs, name, positions);
    wrap(fs, `${name}Sync`, positions);
    wrap(fs.promises, name, positions);
  }
  syncBuiltinESMExports();
}

/**
 * @param {string} path
 * @param {Touch} before
 */
function hasChanged(path, { stats, content }) {
  const now = statsOf(path);
  if (!stats || !now) return Boolean(stats) !== Boolean(now);
  if (stats.isDirectory() && now.isDirectory()) return false;
  if (content && now.isFile() && now.size === stats.size) return !content.equals(readFileSync(path));
  return now.size !== stats.size || now.mtimeMs !== stats.mtimeMs;
}

/**
 * Puts a file back, but only in a copy of the project, and never through a link that leads out of that.
 * @param {string} path
 * @param {Touch} before
 */
function putBack(path, { stats, content }) {
  if (!origin || !statsOf(dirname(path))) return;
  if (!withinProject(resolve(realpathSync(dirname(path)), 'any'))) return;
  if (stats && !content && !stats.isDirectory()) return;

  rmSync(path, { recursive: true, force: true });
  if (content) writeFileSync(path, content, { mode: stats?.mode });
  else if (stats) mkdirSync(path);
}

/**
 * @param {import('./probe.cjs').Realm} realm
 * @returns {import('./watch.cjs').Source}
 */
function watchFiles({ global }) {
  if (!isWrapped) wrapWriters();
  return {
    picture() {
      /** @type {Touches} */
      const touches = new Map();
      listeners.set(touches, global);
      return () => {
        listeners.delete(touches);
        const changed = [...touches].filter(([path, touch]) => hasChanged(path, touch) && isProjectsCall(touch.trace));
        return changed.map(([path, touch]) => ({
          kind: 'file',
          name: touch.name,
          trace: touch.trace,
          undo: () => putBack(path, touch),
        }));
      };
    },
  };
}

module.exports = { watchFiles };
