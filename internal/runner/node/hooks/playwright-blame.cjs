// Tells a test's own errors from the others that Playwright books to it.
//
// A test's list also gets the errors of shared hooks and teardowns, and stray ones from whatever else is
// running. So each piece of a test's run is followed through its async work.
'use strict';

const { AsyncLocalStorage } = require('node:async_hooks');

/**
 * @typedef {{title: string, phase: string}} FixtureStage
 * @typedef {{type: string, slot?: object, fixture?: FixtureStage}} Runnable
 * @typedef {import('@playwright/test').TestInfo & {
 *   _runWithTimeout(runnable: Runnable, body: () => Promise<unknown>): Promise<unknown>,
 *   _failWithError(error: unknown): void,
 * }} Info
 * @typedef {{_fixtureRunner?: {instanceForId: Map<string, {_setupDescription: FixtureStage, registration: {scope: string}}>}}} Worker
 * @typedef {{info: Info, fixture?: string, foreign: string, done?: boolean}} Piece
 */

/** @type {AsyncLocalStorage<Piece>} */
const origin = new AsyncLocalStorage();

/** @type {Worker | undefined} */
let worker;

/** Only the worker knows a fixture's scope. No module exports it, but it announces each step, and one comes before any fixture. */
function findWorker() {
  const Base = Object.entries(require.cache)
    .filter(([file]) => /[/\\]lib[/\\]common[/\\](index|process)\.js$/.test(file))
    .map(([, module]) => module?.exports.ProcessRunner)
    .find(Boolean);
  const dispatch = Base?.prototype.dispatchEvent;
  if (!dispatch) return;
  Base.prototype.dispatchEvent = function (/** @type {unknown[]} */ ...args) {
    Base.prototype.dispatchEvent = dispatch;
    worker = this;
    return dispatch.apply(this, args);
  };
}

/**
 * Says what a piece of a test's run is, unless it is the test's own body or setup.
 * @param {Runnable} runnable
 */
function describe({ type, slot, fixture }) {
  if (type === 'beforeAll' || type === 'afterAll') return `failed in a shared ${type} hook`;
  if (type === 'afterEach' || type === 'teardown' || fixture?.phase === 'teardown') return 'was followed by a teardown error';
  if (slot && type !== 'test') return `failed in a shared ${type} condition`;
  if (!fixture) return '';
  const fixtures = [...(worker?._fixtureRunner?.instanceForId.values() ?? [])];
  const scope = fixtures.find(({ _setupDescription: setup }) => setup === fixture)?.registration.scope;
  if (!scope) return "failed in a fixture whose scope sickbay's hook cannot see on this version of Playwright";
  return scope === 'test' ? '' : 'failed in a fixture of its worker';
}

/**
 * Says how an error that is being booked to a test is not its own, or returns '' if it is.
 * @param {Info} info
 * @param {Piece} [running]
 */
function judge(info, running) {
  const from = origin.getStore();
  // A shared hook or a fixture lives on after it is done: the browser's, for one, calls every test's listeners.
  if (from && (!from.done || !(from.fixture || from.foreign))) {
    return from.info === info ? from.foreign : 'was hit by an error that an earlier test left behind';
  }
  // The listeners of a test that timed out fail later, while its page is being closed.
  const tearsDown = from?.fixture !== undefined && from.fixture === running?.fixture;
  return info.status === 'timedOut' && !tearsDown ? '' : (running?.foreign ?? '');
}

/**
 * Follows a test that is about to run.
 * @param {Info} info
 * @returns {() => string} says how it has failed other than by itself, or returns '' if it has not
 */
function watch(info) {
  if (!worker) findWorker();
  const { _runWithTimeout: run, _failWithError: fail } = info;
  let foreign = '';
  let booked = false;
  /** @type {Piece | undefined} */
  let running;
  info._runWithTimeout = (runnable, body) => {
    /** @type {Piece} */
    const piece = (running = { info, fixture: runnable.fixture?.title, foreign: describe(runnable) });
    // A direct call or an await would put this file in the stacks of the test's errors.
    const started = origin.run(piece, () => Promise.resolve().then(run.bind(info, runnable, body)));
    started.then(() => (piece.done = true), () => {});
    return started;
  };
  info._failWithError = (error) => {
    booked = true;
    foreign ||= judge(info, running);
    fail.call(info, error);
  };
  return () => foreign || (running && (booked || info.errors.length === 0) ? '' : "failed where sickbay's hook has no effect");
}

module.exports = { watch };
