// Puts sickbay's code between Jest's own modules.
//
// Naming it in the configuration would be simpler. But a project's configuration is part of the key of
// Jest's transform cache, so a path in a temporary folder would have every run compile every file anew.
'use strict';

const Module = require('node:module');

/** @type {Map<string, (exports: any) => unknown>} */
const wrappers = new Map();

const load = Module.prototype.require;
Module.prototype.require = function (/** @type {string} */ id) {
  const exports = load.call(this, id);
  return wrappers.get(id)?.(exports) ?? exports;
};

/**
 * From now on, require(id) gives what wrap makes of the module. Tests have a require of their own.
 * @param {string} id
 * @param {(exports: any) => unknown} wrap
 */
function intercept(id, wrap) {
  wrappers.set(id, wrap);
}

/**
 * Wraps one export of a module.
 * @param {string} id
 * @param {string} name
 * @param {(original: any, exports: any) => unknown} wrap
 */
function interceptExport(id, name, wrap) {
  intercept(id, (exports) => ({ __proto__: exports, [name]: wrap(exports[name], exports) }));
}

/**
 * Wraps a module's default export, or else the whole of it, as Jest reads the modules that its configuration names.
 * @param {string} id
 * @param {(original: any) => unknown} wrap
 */
function interceptDefault(id, wrap) {
  intercept(id, (exports) => {
    if (!exports.default) return wrap(exports);
    return { __proto__: exports, __esModule: true, default: wrap(exports.default) };
  });
}

module.exports = { interceptExport, interceptDefault };
