// The main process has this preloaded into the process of each test file, whose events then join its own.
'use strict';

const { onEachTest, kindOf } = require('./node-test-intercept.cjs');

// A thread that a test starts preloads this too, and finds the variable gone.
const worker = process.env.SICKBAY_NODE_TEST_WORKER;
if (worker !== undefined) {
  delete process.env.SICKBAY_NODE_TEST_WORKER;
  process.execArgv = process.execArgv.filter((arg) => arg !== `--require=${__filename}`); // fork() would pass it on.
  require('./armed.cjs').disarm();

  const { trial } = require('./sickbay.cjs').request();
  const patches = require('./node-test-patches.cjs');
  if (trial) require('./node-test-probe.cjs').start(); // before the test file is loaded
  onEachTest((test) => {
    if (trial && kindOf(test) === 'root') require('./node-test-trial.cjs').setShuffling(test);
    patches.follow(test, { worker });
  });
  process.once('exit', patches.reportUnfinished);
}
