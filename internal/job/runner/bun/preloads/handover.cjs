// Bun preloads this into every process of the command. It turns a "bun test" that has missed its shim into sickbay,
// which starts it again with a report. No test file has been loaded by then.
'use strict';

const fs = require('node:fs');
const path = require('node:path');

/**
 * Returns what the system gave this process. Bun shows scripts other arguments, and adds variables of its own.
 * @param {'cmdline' | 'environ'} name
 */
function given(name) {
  try {
    return fs.readFileSync(`/proc/self/${name}`, 'utf8').split('\0').slice(0, -1);
  } catch {
    return [];
  }
}

/** @param {string} file relative to this one's folder */
const readJSON = (file) => JSON.parse(fs.readFileSync(path.join(__dirname, file), 'utf8'));

/** @param {string[]} args */
function handOver(args) {
  const env = Object.fromEntries(given('environ').map((pair) => pair.split(/=(.*)/s)));
  const { markers } = readJSON('../../armed.json');
  const isInsideTest = Object.keys(markers).some((name) => (env[name] ?? '') !== markers[name]);
  if (isInsideTest) return;

  const { callback, flag } = readJSON('handover.json');
  env.BUN_OPTIONS = (env.BUN_OPTIONS ?? '').replaceAll(flag, '').trim(); // sickbay may start the command again as it is.
  process.execve?.(callback[0], [...callback, process.execPath, ...args], env);
}

const args = given('cmdline').slice(1);
const isTest = args.find((arg) => !arg.startsWith('-')) === 'test';
// A worker of --parallel is no command, and Bun has already moved to the folder of --cwd.
const canStartAgain = !args.some((arg) => /^--(test-worker|cwd|watch|hot)\b/.test(arg));
if (isTest && canStartAgain && require('node:worker_threads').isMainThread) handOver(args);
