// Node preloads this into every process of the command. It loads the hook of each runner that is armed.
//
// Any version of Node must be able to read this file, so it keeps to old syntax.
'use strict';

var fs = require('fs');
var path = require('path');

/** Under Node's permission model, a hook may neither read its request nor write its events. */
var isConfined = 'permission' in process && Boolean(process.permission);

/** @type {import('./armed.cjs').Armed} */
var armed = isConfined ? null : JSON.parse(fs.readFileSync(path.join(__dirname, '..', 'armed.json'), 'utf8'));

/** A runner that a test starts is that test's own business, even if the outer runner is not hooked. */
function isInsideTest() {
  return Object.keys(armed.markers).some(function (name) {
    return (process.env[name] || '') !== armed.markers[name];
  });
}
exports.isInsideTest = isInsideTest;

var isRecentNode = parseInt(process.versions.node, 10) >= 16;

/** Reports whether a test of Go's has started this process. It sets no marker, but has its go before the shims on PATH. */
function isInsideGoTest() {
  var folders = (process.env.PATH || '').split(path.delimiter);
  var earlier = folders.slice(0, Math.max(folders.indexOf(path.join(__dirname, '..', 'bin')), 0));
  var hasGo = earlier.some(function (folder) {
    return fs.existsSync(path.join(folder, 'go'));
  });
  var command = armed.askWithinTest;
  return hasGo && require('child_process').spawnSync(command[0], command.slice(1)).status === 0;
}

if (isRecentNode && !isConfined && !isInsideTest() && !isInsideGoTest()) {
  armed.runners.forEach(function (name) {
    var hook = path.join(__dirname, name + '.cjs');
    if (fs.existsSync(hook)) require(hook);
  });
  var isYarn = /\/(yarn[^/]*|yarn[^/]*(\/[\d.]+)?\/lib\/cli\.js)$/.test(process.argv[1] || '');
  if (isYarn) require('./yarn.cjs');
}
