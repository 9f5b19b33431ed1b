// sickbay's hook for node:test. Node preloads it into every process of the command.
//
// Any script may turn out to be a test file or a caller of run(), so the hook waits until node:test makes its first test.
'use strict';

const { onEachTest } = require('./node-test-intercept.cjs');

const hasTestFlags = /--test-|--experimental-test-coverage/.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`);
if (hasTestFlags) require('./node-test-flags.cjs').restartIfAside();

onEachTest((test) => require('./node-test-session.cjs').observe(test));

// Without isolation, "node --test" has made its root by now, and preloads on behalf of that.
if (process.execArgv.includes('--test')) {
  const resource = /** @type {import('./node-test-intercept.cjs').Test} */ (require('node:async_hooks').executionAsyncResource());
  if (resource.root === resource) require('./node-test-session.cjs').observe(resource);
}
