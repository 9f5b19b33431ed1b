// Preloaded into every Node process. In "playwright test", it adds sickbay's reporter.
'use strict';

const sickbay = require('./sickbay.cjs');

const OLDEST = '1.44';

function hook() {
  const fs = require('node:fs');
  const path = require('node:path');
  sickbay.begin('playwright');
  if (sickbay.request().trial) require('./probe.cjs').writeOffers(true);
  // Once there are events, the reporter sees to the session's end. It hears of no run under --help, for one.
  const events = String(process.env.SICKBAY_EVENTS);
  const sizeAtStart = fs.statSync(events).size;
  sickbay.endOnCleanExit(() => {
    if (fs.statSync(events).size > sizeAtStart) return false;
    sickbay.write('unrecorded', { message: 'Playwright exited before it had collected any test' });
    return true;
  });

  const { list, aside, others, trial, split } = sickbay.request();
  // Loading it here keeps Playwright from transpiling it.
  process.env.PW_TEST_REPORTER = require.resolve(split ? './playwright-split.cjs' : './playwright-reporter.cjs');
  require(process.env.PW_TEST_REPORTER);

  const options = [];
  if (aside) {
    sickbay.takeOption('--reporter', '--add-reporter', '--output', '--shard', '--last-failed-file');
    delete process.env.PLAYWRIGHT_LAST_RUN_OUTPUT_FILE;
    const reporter = trial ? require.resolve('./playwright-trial.cjs') : 'null';
    if (trial) require(reporter);
    // A run empties its output folder first, and the user's holds the first run's traces.
    options.push(`--reporter=${reporter}`, `--output=${path.join(sickbay.folder, 'output')}`, '--shard=1/1');
  }
  if (trial?.keep) {
    sickbay.takeOption('--trace');
    options.push('--trace=retain-on-failure');
  }
  if (list) options.push('--list');
  if (split || (aside && others === 'omit')) options.push('--pass-with-no-tests');
  process.argv.splice(3, 0, ...options);
}

if (process.argv[2] === 'test' && sickbay.isProgram(/\/(@playwright\/test|playwright)\/cli\.js$/)) {
  if (!sickbay.isAtLeast(sickbay.programVersion(), OLDEST)) {
    sickbay.stepAside('playwright', `it needs version ${OLDEST} or later`);
  } else if (process.env.PW_TEST_REPORTER && !sickbay.request().aside) {
    sickbay.stepAside('playwright', 'PW_TEST_REPORTER is taken; name that reporter in the config instead');
  } else {
    hook();
  }
}
