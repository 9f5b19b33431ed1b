// Under --parallel, each worker requires this before the user's modules. It runs each file with a Mocha of its own.
'use strict';

const path = require('node:path');
const { Recorder } = require('./mocha-recorder.cjs');
const { runWith, recorded } = require('./mocha-runner.cjs');

if (require('./sickbay.cjs').request().trial) require('./mocha-probe.cjs'); // before the test files are loaded

/** The worker's script is lib/nodejs/worker.js, or worker.cjs, and the core has the same ending. */
const script = process.argv[1];
/** @type {import('./mocha-tests.cjs').MochaClass} */
const Mocha = require(path.join(script, '../../mocha' + path.extname(script)));

const { run, version = '' } = Mocha.prototype;
Mocha.prototype.run = function (done) {
  if (!this.options.isWorker) return run.call(this, done);
  const recorder = new Recorder(process.env.MOCHA_WORKER_ID ?? String(process.pid));
  return runWith(Mocha, this, (Runner) => recorded(Runner, recorder, version), () => run.call(this, done));
};
