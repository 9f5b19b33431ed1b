// Reaches what JavaScript hides, through V8's inspector: the variables that a function closes over, where the function was
// written, private fields, and what is behind a proxy. None of it runs any code of the user's.
//
// The session is within this thread, so it opens no port, and each command is answered before it returns.
'use strict';

const { Session } = require('node:inspector');

/**
 * @import {Debugger, Runtime} from 'node:inspector'
 * @typedef {{description: string, object: Record<string, unknown>}} Scope the object is a copy of its variables
 */

const KEY = 'sickbay.mailbox';
const BY_KEY = `globalThis[Symbol.for('${KEY}')]`;
/** The inspector keeps alive what it has named, until the group of those names is released. */
const objectGroup = 'sickbay';

const session = new Session();
session.connect();

/**
 * @param {string} method
 * @param {object} [params]
 * @returns {any}
 */
function post(method, params) {
  let failure;
  let answer;
  session.post(method, params, (error, result) => {
    failure = error;
    answer = result;
  });
  if (failure) throw failure;
  return answer;
}

/**
 * Makes a value the one that BY_KEY gives in a realm, during one step.
 * @template T
 * @param {object} global
 * @param {unknown} value
 * @param {() => T} step
 */
function whileGlobal(global, value, step) {
  Object.defineProperty(global, Symbol.for(KEY), { value, configurable: true });
  try {
    return step();
  } finally {
    Reflect.deleteProperty(global, Symbol.for(KEY));
  }
}

/** The inspector deals in names for objects. This object, whose name is known, carries values to it and back. */
const mailbox = { value: /** @type {any} */ (undefined) };
const mailboxID = whileGlobal(globalThis, mailbox, () => post('Runtime.evaluate', { expression: BY_KEY }).result.objectId);

/** @type {Map<string, string>} the URL of each script, by its ID */
const urls = new Map();
session.on('Debugger.scriptParsed', ({ params }) => {
  if (params.url) urls.set(params.scriptId, params.url);
});
post('Debugger.enable', { maxScriptsCacheSize: 0 });

/**
 * Returns the inspector's name for an object.
 * @param {object} value
 * @returns {string}
 */
function nameOf(value) {
  mailbox.value = value;
  const functionDeclaration = 'function () { return this.value; }';
  return post('Runtime.callFunctionOn', { objectId: mailboxID, functionDeclaration, objectGroup }).result.objectId;
}

/**
 * Returns the values that the inspector has described.
 * @param {Runtime.RemoteObject[]} remotes
 * @returns {any[]}
 */
function valuesOf(remotes) {
  const functionDeclaration = 'function (...values) { this.value = values; }';
  const args = remotes.map(({ objectId, value, unserializableValue }) => ({ objectId, value, unserializableValue }));
  post('Runtime.callFunctionOn', { objectId: mailboxID, functionDeclaration, arguments: args });
  return mailbox.value;
}

/**
 * Returns the descriptions of an object's internal slots, such as [[Scopes]], and of its private fields.
 * @param {object} value
 * @returns {Map<string, Runtime.RemoteObject>}
 */
function hiddenIn(value) {
  const found = post('Runtime.getProperties', { objectId: nameOf(value), ownProperties: true, nonIndexedPropertiesOnly: true });
  /** @type {Runtime.InternalPropertyDescriptor[]} */
  const hidden = [...(found.internalProperties ?? []), ...(found.privateProperties ?? [])];
  return new Map(hidden.flatMap(({ name, value }) => (value ? [[name, value]] : [])));
}

/** @type {Map<Function, ReturnType<typeof openClosure>>} those since the last release, during which no test has run */
const closures = new Map();

/**
 * Returns the URL of a function's script, which is '' for one that is built in, and the scopes around it, innermost first.
 * @param {Function} fn
 */
function closureOf(fn) {
  const closure = closures.get(fn) ?? openClosure(fn);
  closures.set(fn, closure);
  return closure;
}

/** @param {Function} fn */
function openClosure(fn) {
  const hidden = hiddenIn(fn);
  const url = urls.get(hidden.get('[[FunctionLocation]]')?.value.scriptId) ?? '';
  const list = hidden.get('[[Scopes]]');
  /** @type {Scope[] | undefined} */
  let all;
  function scopes() {
    all ??= list ? Array.from(valuesOf([list])[0]) : [];
    return all.filter(({ description }) => !/^(Global|Script|With)/.test(description));
  }
  return { url, scopes };
}

/**
 * Returns those of an object's internal slots or private fields whose names start in some way.
 * @param {object} value
 * @param {string} start
 * @returns {Map<string, any>}
 */
function readHidden(value, start) {
  const wanted = [...hiddenIn(value)].filter(([name]) => name.startsWith(start));
  const values = valuesOf(wanted.map(([, remote]) => remote));
  return new Map(wanted.map(([name], i) => [name, values[i]]));
}

/** Lets go of all that has been looked at. What closureOf has returned is of no use afterwards. */
function release() {
  mailbox.value = undefined;
  closures.clear();
  post('Runtime.releaseObjectGroup', { objectGroup });
}

/** @type {Map<string, (frame: Debugger.CallFrame) => void>} by the ID of a breakpoint */
const onBreak = new Map();
session.on('Debugger.paused', ({ params }) => {
  try {
    for (const id of params.hitBreakpoints ?? []) onBreak.get(id)?.(params.callFrames[0]);
  } catch (error) {
    process.stderr.write(`sickbay could not put a variable back: ${error}\n`);
  }
  post('Debugger.resume');
});

/**
 * Has a step made whenever a function is about to run, and returns a function that ends that.
 * @param {Function} fn
 * @param {(frame: Debugger.CallFrame) => void} step
 */
function breakOnCall(fn, step) {
  const { breakpointId } = post('Debugger.setBreakpointOnFunctionCall', { objectId: nameOf(fn) });
  onBreak.set(breakpointId, step);
  return () => {
    onBreak.delete(breakpointId);
    post('Debugger.removeBreakpoint', { breakpointId });
  };
}

/**
 * Assigns to a variable that the function of a paused frame closes over.
 * @param {Debugger.CallFrame} frame
 * @param {object} global that of the function's realm
 * @param {{name: string, value: unknown, namesakes: number}} variable with how many of its name are in scopes further out
 */
function assign({ callFrameId, scopeChain }, global, { name, value, namesakes }) {
  /** @param {Debugger.Scope} scope */
  const declaresIt = ({ type, object: { objectId } }) => {
    if (['global', 'script', 'with'].includes(type)) return false;
    /** @type {Runtime.PropertyDescriptor[]} */
    const variables = post('Runtime.getProperties', { objectId, ownProperties: true }).result;
    return variables.some((variable) => variable.name === name);
  };
  const scopeNumber = scopeChain.indexOf(scopeChain.filter(declaresIt).reverse()[namesakes]);

  // The value must be named within the frame's own realm.
  const evaluate = () => post('Debugger.evaluateOnCallFrame', { callFrameId, expression: BY_KEY }).result;
  const { objectId, value: plain, unserializableValue } = whileGlobal(global, value, evaluate);
  const newValue = { objectId, value: plain, unserializableValue };
  post('Debugger.setVariableValue', { callFrameId, scopeNumber, variableName: name, newValue });
}

module.exports = { closureOf, readHidden, release, breakOnCall, assign };
