// How a failure reads in sickbay's results, and how a muted one reads in Mocha's own reports.
'use strict';

const { inspect, stripVTControlCharacters } = require('node:util');
const sickbay = require('./sickbay.cjs');

/** @param {string} line */
const isMachinery = (line) => /^\s+at /.test(line) && (line.includes(__dirname) || /[\\/]mocha[\\/]lib[\\/]|node:/.test(line));

/**
 * @param {any} thrown
 * @returns {sickbay.Failure}
 */
function failureOf(thrown) {
  if (typeof thrown?.message !== 'string') return { message: `thrown: ${inspect(thrown)}` };
  const message = stripVTControlCharacters(`${thrown.name ?? 'Error'}: ${thrown.message}`).trim();
  const lines = stripVTControlCharacters(String(thrown.stack ?? '')).split('\n');
  const stack = lines.filter((line) => !isMachinery(line)).join('\n');
  return { message, detail: stack.includes(thrown.message) ? stack : `${message}\n${stack}` };
}

/**
 * Returns the error that a muted test keeps although it is pending. The JSON reporter writes it, so the truth can be read back.
 * @param {sickbay.Failure} failure
 * @param {sickbay.Action} action
 */
function mutedError({ message, detail }, action) {
  return Object.assign(new Error(`${sickbay.request().notes[action]}: ${message}`), { stack: detail });
}

/**
 * The xunit reporter gives no reason for a skip, without which a muted failure reads as a plain one.
 * @param {{prototype: any}} XUnit
 */
function showMutedInXUnit({ prototype }) {
  const { test: writeTest } = prototype;
  prototype.test = function (/** @type {import('./mocha-tests.cjs').Runnable} */ test, /** @type {unknown[]} */ ...rest) {
    if (test.state !== 'pending' || !test.err) return writeTest.call(this, test, ...rest);
    const skipped = `<skipped message="${escapeAttribute(test.err.message)}"/>`;
    const write = (/** @type {string} */ line) => this.write(line.replace('<skipped/>', () => skipped));
    return writeTest.call({ __proto__: this, write }, test, ...rest);
  };
}

/** @param {string} text */
function escapeAttribute(text) {
  return text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]+/gu, ' ').replace(/["&<>]/g, (char) => `&#${char.charCodeAt(0)};`);
}

module.exports = { failureOf, mutedError, showMutedInXUnit };
