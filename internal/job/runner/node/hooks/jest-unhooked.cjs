// Records a file that ran out of the hook's reach, from the result that Jest's reporters get. Nothing in it is muted or skipped.
'use strict';

const sickbay = require('./sickbay.cjs');
const { failureOf } = require('./jest-tests.cjs');

/** @import {Result, Truth} from './jest-file.cjs' */

const NOT_MUTED =
  "failed where sickbay's hook has no effect; it needs Jest 27 or later, with the default runner and testRunner";

/**
 * @param {string} file absolute
 * @param {string | undefined} project
 * @param {Result} result in which a custom runner may have left out any field of a test
 * @returns {Truth}
 */
function truthOf(file, project, result) {
  /** @type {Truth} */
  const truth = { attempts: [], errors: [] };
  const scope = sickbay.relative(file);
  const { list } = sickbay.request();
  /** @type {Map<string, number>} */
  const namesakes = new Map();
  for (const { ancestorTitles, title, status, failureMessages, duration } of result.testResults) {
    const titles = [...(ancestorTitles ?? []), title ?? ''].map(String);
    const path = titles.length > 1 && titles[0] === '' ? titles.slice(1) : titles;
    const name = sickbay.lasting(path).join('\0');
    const ordinal = namesakes.get(name) ?? 0;
    namesakes.set(name, ordinal + 1);

    const identity = { scope, path, ordinal, project };
    const action = sickbay.actionFor(identity);
    const outcome = !list && (status === 'passed' || status === 'failed') ? status : 'skipped';
    const failures = outcome === 'failed' ? [failureMessages ?? []].flat().map((stack) => failureOf({ stack })) : [];
    const seconds = Number(duration ?? 0) / 1000;
    truth.attempts.push({ ...identity, action: list ? action : 'run', outcome, failures, seconds, retry: false, worker: '' });
    if (outcome === 'failed' && action !== 'run') truth.errors.push({ message: `${path.join(' ')} ${NOT_MUTED}` });
  }
  return truth;
}

module.exports = { truthOf };
