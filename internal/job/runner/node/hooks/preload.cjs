// Node preloads this into every process of the command. It loads the hook that its folder is named after.
//
// Any version of Node must be able to read this file, so it keeps to old syntax.
'use strict';

var path = require('path');

/** @type {Record<string, string>} the variables that runners set for their tests, as sickbay itself found them */
var markers = JSON.parse(require('fs').readFileSync(path.join(__dirname, 'markers.json'), 'utf8'));

// A runner that a test starts is that test's own business, even if the outer runner is not hooked.
var isInsideTest = Object.keys(markers).some(function (name) {
  return (process.env[name] || '') !== markers[name];
});
var isRecentNode = parseInt(process.versions.node, 10) >= 16;

if (isRecentNode && !isInsideTest) require('./' + path.basename(__dirname) + '.cjs');
