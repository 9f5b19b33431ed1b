// Keeps Turborepo and Nx from writing to their caches. Node preloads this into each process of the command.
//
// Variables are not enough: a script that sickbay cannot see may override them, and Turborepo before 2.3 ignores them.
'use strict';

const fs = require('fs');
const path = require('path');

/** The subcommands that run no task, and refuse the flags of those that do. */
const OTHER_SUBCOMMANDS = /^(bin|boundaries|completion|config|daemon|devtools|docs|gen|generate|get-mfe-port|info|link|login|logout|ls|prune|query|scan|telemetry|unlink|watch)$/;
const CACHE_SWITCHES = /^--(force|remote-only|remote-cache-read-only|no-cache)(=|$)/;

/** @type {{reads: string, outerTask: string}} the second is the hash of a task in which sickbay itself is running, if any */
const settings = JSON.parse(fs.readFileSync(path.join(__dirname, 'settings.json'), 'utf8'));
/** This file exists once Turborepo has been given flags that it is known to obey. */
const GUARDED = path.join(__dirname, 'guarded');

/**
 * @param {string} version
 * @param {string} oldest
 */
const isAtLeast = (version, oldest) => version.localeCompare(oldest, 'en', { numeric: true }) >= 0;

/** @returns {string} the real path of this process's main script, with forward slashes */
function mainScript() {
  try {
    return fs.realpathSync(process.argv[1]).split(path.sep).join('/');
  } catch {
    return ''; // node -e, or a script that is about to fail to load
  }
}

/**
 * @param {string} script
 * @returns {string | undefined} Turborepo's version, if the script is its launcher
 */
function turboVersion(script) {
  if (!script.endsWith('/bin/turbo')) return undefined;
  try {
    const about = JSON.parse(fs.readFileSync(path.join(script, '../../package.json'), 'utf8'));
    return about.name === 'turbo' ? about.version : undefined;
  } catch {
    return undefined; // another program of that name
  }
}

/**
 * Takes the options about caches out of some arguments.
 * @param {string[]} args
 * @returns {{rest: string[], sources: string[], forced: boolean}} sources are the settings that they gave for --cache
 */
function withoutCacheOptions(args) {
  const found = { rest: /** @type {string[]} */ ([]), sources: /** @type {string[]} */ ([]), forced: false };
  for (let i = 0; i < args.length; i++) {
    const [name, joined] = args[i].split('=');
    if (name === '--cache') {
      found.sources.push(joined === undefined ? args[++i] : joined);
    } else if (CACHE_SWITCHES.test(args[i])) {
      const value = joined === undefined && /^(true|false)$/.test(args[i + 1]) ? args[++i] : joined;
      found.forced = found.forced || (name === '--force' && value !== 'false');
    } else {
      found.rest.push(args[i]);
    }
  }
  return found;
}

/** @param {string} version */
function forbidWrites(version) {
  const all = process.argv.slice(2);
  const end = all.includes('--') ? all.indexOf('--') : all.length;
  const { rest, sources, forced } = withoutCacheOptions(all.slice(0, end));
  const subcommand = rest.find((word) => !word.startsWith('-'));
  if (subcommand === undefined || OTHER_SUBCOMMANDS.test(subcommand)) return;

  // A cache is read only if sickbay and the user both allow it.
  sources.push(settings.reads, process.env.TURBO_CACHE || 'local:r,remote:r');
  const mayRead = !forced && !/^(1|true)$/.test(process.env.TURBO_FORCE || '');
  const readable = ['local', 'remote'].filter((cache) => mayRead && sources.every((source) => RegExp(`${cache}:w?r`).test(source)));
  for (const name of ['TURBO_FORCE', 'TURBO_REMOTE_ONLY', 'TURBO_REMOTE_CACHE_READ_ONLY']) delete process.env[name];

  if (isAtLeast(version, '2.3')) {
    rest.push('--cache=' + ['local', 'remote'].map((cache) => cache + (readable.includes(cache) ? ':r' : ':')).join(','));
  } else {
    rest.push('--no-cache', ...(readable.length > 0 ? [] : ['--force']));
  }
  process.argv.splice(2, end, ...rest);
  if (isAtLeast(version, '1.2')) fs.writeFileSync(GUARDED, ''); // Earlier versions may accept --no-cache, and write anyway.
}

/** @returns {string | undefined} the version of the Turborepo that the current folder's project has installed */
function installedTurbo() {
  try {
    return require(require.resolve('turbo/package.json', { paths: [process.cwd()] })).version;
  } catch {
    return undefined;
  }
}

/**
 * Fails a task that Turborepo would cache, since it caches no failure. An old version ignores the variables, and its
 * installer may have replaced its launcher with the native binary, so that it got no flags either.
 */
function refuseUnguardedTask() {
  const isTask = process.env.TURBO_HASH && process.env.TURBO_HASH !== settings.outerTask;
  if (!isTask || fs.existsSync(GUARDED)) return;
  const version = installedTurbo();
  if (!version || isAtLeast(version, '2.3')) return;
  console.error(`sickbay: cannot keep Turborepo ${version} from caching this task, and so will not mute or leave out its tests`);
  console.error('sickbay: use Turborepo 2.3 or later');
  process.exit(1);
}

const script = mainScript();
if (/\/node_modules\/(nx|lerna)\//.test(script)) process.env.NX_SKIP_NX_CACHE = 'true';
const version = turboVersion(script);
if (version) forbidWrites(version);
else refuseUnguardedTask();
