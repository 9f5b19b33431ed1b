// Runs in Playwright's workers, which alone can see whether a failure is a test's own.
// Nothing is muted unless this says so, so a version that it does not fit fails closed.
'use strict';

const fs = require('node:fs');
const { createRequire } = require('node:module');
const sickbay = require('./sickbay.cjs');
const { NOT_MUTED, actionsFile } = require('./playwright-shared.cjs');

/**
 * @import {TestInfo} from '@playwright/test'
 * @typedef {{type: string, fixture?: {phase: string, slot?: {timeout: number}}}} Runnable
 * @typedef {string | {mode?: string} | undefined} TraceOption
 * @typedef {TestInfo & {
 *   _runWithTimeout(runnable: Runnable, body: () => Promise<unknown>): Promise<unknown>,
 *   _tracing: {startIfNeeded(option: TraceOption): Promise<void>},
 * }} Internals
 * @typedef {{testId: string, status: string, expectedStatus: string, errors: {message?: string}[],
 *   annotations: {type: string, description?: string}[]}} TestEvent
 */

/** @type {Map<string, import('./sickbay.cjs').Action>} */
const actions = new Map(JSON.parse(fs.readFileSync(actionsFile(), 'utf8')));
const { notes } = sickbay.request();
process.execArgv = process.execArgv.filter((arg) => !arg.endsWith(__filename)); // not for a test's own children

/** Of the test that is running: how it failed other than by itself, or "" if it has not. */
let outside = '';

/**
 * Says what a piece of a test's run is, unless it is the test's own body or setup.
 * @param {Runnable} runnable
 * @param {TestInfo} info
 */
function foreign({ type, fixture }, info) {
  if (type === 'beforeAll' || type === 'afterAll') return `failed in a shared ${type} hook`;
  if (type === 'afterEach' || type === 'teardown' || fixture?.phase === 'teardown') return 'was followed by a teardown error';
  // A worker's fixture is given the project's timeout for itself, where a test's shares the test's.
  return fixture?.slot?.timeout === info.project.timeout ? 'failed in a fixture of its worker' : '';
}

/** @param {Internals} info */
function watch(info) {
  const run = info._runWithTimeout.bind(info);
  outside = '';
  info._runWithTimeout = async (runnable, body) => {
    const errors = info.errors.length;
    // The body of a test that timed out adds its own error later, while its page is being closed.
    let blame = info.status !== 'timedOut';
    try {
      return await run(runnable, body);
    } catch (error) {
      blame = true;
      throw error;
    } finally {
      if (blame && info.errors.length > errors) outside ||= foreign(runnable, info);
    }
  };
}

/**
 * A muted test has no retry, so a trace that would be taken on one is taken now.
 * @param {Internals} info
 */
function traceAtOnce({ _tracing: tracing }) {
  const start = tracing.startIfNeeded.bind(tracing);
  tracing.startIfNeeded = (option) => {
    const options = typeof option === 'string' ? { mode: option } : option;
    const onRetry = ['on-first-retry', 'on-all-retries', 'retry-with-trace'].includes(options?.mode ?? '');
    return start(onRetry ? { ...options, mode: 'retain-on-failure' } : option);
  };
}

/** @param {TestEvent} event */
function testBegin({ testId }) {
  const action = actions.get(testId);
  if (!action) return;
  /** @type {Internals} */
  const info = createRequire(process.argv[1])('playwright/test').test.info();
  if (sickbay.leavesOut(action)) {
    info.expectedStatus = 'skipped';
    info.annotations.push({ type: 'skip', description: action === 'skip' ? 'quarantined' : 'not in this lane' });
    return;
  }
  watch(info);
  if (action === 'mute') traceAtOnce(info);
}

/** @param {TestEvent} event */
function testEnd(event) {
  const note = notes[actions.get(event.testId) ?? 'run'];
  if (!note || event.status === 'skipped' || event.status === event.expectedStatus) return;
  const description = outside || require('node:util').stripVTControlCharacters(event.errors[0]?.message ?? '').split('\n')[0];
  event.annotations = [...event.annotations, { type: outside ? NOT_MUTED : note, description }];
}

// A worker tells the main process of each test's beginning and end, with the test's state at hand.
// Its threads load this file too, and have no channel.
if (process.send) {
  const send = /** @type {(...args: unknown[]) => boolean} */ (process.send.bind(process));
  process.send = (/** @type {{params?: {method?: string, params: TestEvent}}} */ message, /** @type {unknown[]} */ ...rest) => {
    if (message?.params?.method === 'testBegin') testBegin(message.params.params);
    if (message?.params?.method === 'testEnd') testEnd(message.params.params);
    return send(message, ...rest);
  };
}
