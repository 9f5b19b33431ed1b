// Keeps the hooks loaded under a Yarn script that sets NODE_OPTIONS itself. Only Yarn's own process loads this.
//
// Other package managers find node on PATH, where a shim puts the variable back. Yarn writes launchers for node, and since
// version 2 for each package's programs, which start Node by its full path. So those are given a line that does the same.
'use strict';

const { ChildProcess } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { additionsTo } = require('./armed.cjs');

/** Matches the temporary folder of launchers, in Yarn 1 and in later versions. */
const LAUNCHERS = /\/(yarn--[\d.-]+|xfs-[\da-f]+)$/;
const FIRST_LINE = /^#!\/bin\/sh\n/;

/** @param {string} text */
const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** Returns the line of shell that puts back what was added to NODE_OPTIONS, unless a runner has taken the shims off PATH. */
function rearmingLine() {
  const putBack = additionsTo('NODE_OPTIONS').map(quote).map((added) =>
    `case \${NODE_OPTIONS-} in *${added}*) ;; *) export NODE_OPTIONS="\${NODE_OPTIONS:+$NODE_OPTIONS }"${added} ;; esac;`);
  const shims = quote(path.join(__dirname, '..', 'bin'));
  return `case \${PATH-} in *${shims}*) ${putBack.join(' ')} esac\n`;
}

/** @type {Set<string>} */
const done = new Set();

/** @param {string} folder */
function rearmLaunchers(folder) {
  if (done.has(folder)) return;
  done.add(folder);
  const line = rearmingLine();
  for (const name of fs.readdirSync(folder)) {
    const file = path.join(folder, name);
    const script = fs.readFileSync(file, 'utf8');
    // An outer Yarn has seen to its own, which may be running by now.
    if (!script.includes(line)) fs.writeFileSync(file, script.replace(FIRST_LINE, (first) => first + line));
  }
}

// Every way to start a process and not wait for it comes through this method.
const spawn = Reflect.get(ChildProcess.prototype, 'spawn');
Reflect.set(ChildProcess.prototype, 'spawn', /** @this {ChildProcess} */ function (/** @type {{envPairs?: string[]}} */ options) {
  const searchPath = options.envPairs?.find((pair) => pair.startsWith('PATH='))?.slice('PATH='.length) ?? '';
  try {
    searchPath.split(path.delimiter).filter((folder) => LAUNCHERS.test(folder)).forEach(rearmLaunchers);
  } catch {
    // The script must run all the same. If its runner then loads no hook, the verdict says so.
  }
  return spawn.call(this, options);
});
