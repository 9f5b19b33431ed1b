// Fits Vitest's main process to a trial.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const sickbay = require('./sickbay.cjs');
const trial = require('./trial.cjs');
const { seedOf } = require('./vitest-seed.cjs');

/** @import {BaseSequencer, TestSpecification, Vitest} from 'vitest/node' */

/** @param {Vitest} vitest */
async function configure(vitest) {
  const configs = [vitest.config, ...vitest.projects.map(({ config }) => config)];
  for (const config of configs) {
    config.bail = 0;
    if (trial.watch) config.includeTaskLocation = true;
    config.snapshotOptions.updateSnapshot = 'none';
    config.attachmentsDir = trial.keep || path.join(sickbay.folder, 'attachments');
    if (trial.workers > 0 && Reflect.get(config, 'fileParallelism') !== false) limitWorkers(config);
  }
  shunCache(vitest.cache);
  if (trial.order === 'command') return;

  const { sequence } = vitest.config;
  const Random = await findRandomSequencer(vitest);
  /** @type {typeof BaseSequencer} */
  const Base = Object.getPrototypeOf(Random);
  // A config that shuffles only files, or only tests, stays so, or its seeds would not replay.
  if (trial.order === 'seed' && seedOf(vitest) === null) {
    for (const config of configs) config.sequence.shuffle = true;
    if (sequence.sequencer === Base) sequence.sequencer = Random;
  }
  if (trial.seed) sequence.seed = Number(trial.seed);
  if (trial.order === 'usual' && sequence.sequencer === Random) sequence.sequencer = Base;
  if (trial.order === 'rules') {
    sequence.sequencer = class extends Base {
      /** @param {TestSpecification[]} files */
      async sort(files) {
        return trial.sortBy(files, positionOf);
      }
    };
  }
}

/** @param {any} config Vitest 3's has a least number too, and each pool's own limits, which come first */
function limitWorkers(config) {
  config.maxWorkers = trial.workers;
  config.minWorkers = 1;
  for (const pool of Object.values(config.poolOptions ?? {})) {
    for (const limit of ['maxForks', 'minForks', 'maxThreads', 'minThreads']) delete pool[limit];
  }
}

/**
 * Keeps the trial out of the results by which Vitest orders files, and those out of the trial.
 * @param {any} cache before version 5, it has the second name of each pair
 */
function shunCache(cache) {
  const results = cache._results ?? cache.results;
  cache._update = results.writeToCache = async () => {};
  if (trial.order !== 'command') results.get = results.getResults = () => undefined;
}

/**
 * No public module exports this class.
 * @param {Vitest} vitest
 * @returns {Promise<typeof BaseSequencer>}
 */
async function findRandomSequencer({ distPath }) {
  const chunks = path.join(distPath, 'chunks');
  for (const file of fs.readdirSync(chunks).map((name) => path.join(chunks, name))) {
    if (!file.endsWith('.js') || !fs.readFileSync(file).includes('class RandomSequencer')) continue;
    const found = Object.values(await import(pathToFileURL(file).href)).find((value) => value?.name === 'RandomSequencer');
    if (found) return found;
  }
  throw new Error("sickbay's hook cannot order tests on this version of Vitest");
}

/** @param {TestSpecification} file */
const positionOf = ({ moduleId, project }) => trial.positionOfFile(moduleId, project.name);

/**
 * Returns the files to load, in an order that owes nothing to the file system.
 * @param {TestSpecification[]} files
 */
function choose(files) {
  const wanted = sickbay.request().others === 'omit' ? files.filter((file) => positionOf(file) < Infinity) : files;
  return trial.order === 'command' ? wanted : trial.sortBy(wanted, ({ moduleId }) => moduleId);
}

module.exports = { configure, choose };
