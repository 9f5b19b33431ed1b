// Node preloads this into every process of the command. It loads the hook of each runner that is armed.
//
// Any version of Node must be able to read this file, so it keeps to old syntax.
'use strict';

var fs = require('fs');
var path = require('path');

/** @type {import('./armed.cjs').Armed} */
var armed = JSON.parse(fs.readFileSync(path.join(__dirname, '..', 'armed.json'), 'utf8'));

/** A runner that a test starts is that test's own business, even if the outer runner is not hooked. */
function isInsideTest() {
  return Object.keys(armed.markers).some(function (name) {
    return (process.env[name] || '') !== armed.markers[name];
  });
}
exports.isInsideTest = isInsideTest;

var isRecentNode = parseInt(process.versions.node, 10) >= 16;

if (isRecentNode && !isInsideTest()) {
  armed.runners.forEach(function (name) {
    var hook = path.join(__dirname, name + '.cjs');
    if (fs.existsSync(hook)) require(hook);
  });
  var isYarn = /\/(yarn[^/]*|yarn[^/]*(\/[\d.]+)?\/lib\/cli\.js)$/.test(process.argv[1] || '');
  if (isYarn) require('./yarn.cjs');
}
