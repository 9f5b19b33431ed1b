// jest-junit writes a bare <skipped/> for a pending test. This gives it a muted test's failure, so that the report keeps it.
'use strict';

const { interceptDefault } = require('./jest-intercept.cjs');

/**
 * @typedef {import('@jest/test-result').AggregatedResult} Results
 * @typedef {Record<string, any>} Element a tag's name, with its attributes and children
 * @typedef {(results: Results, ...rest: unknown[]) => Element} Build
 */

function hookJUnit() {
  interceptDefault('./utils/buildJsonResults', withMutedFailures);
}

/**
 * @param {Build} build
 * @returns {Build}
 */
function withMutedFailures(build) {
  return (results, ...rest) => {
    const document = build(results, ...rest);
    // Names come from the user's templates, so only the order ties an element to its test.
    const pending = results.testResults.flatMap((file) => file.testResults).filter(({ status }) => status === 'pending');
    const skips = ['testsuites', 'testsuite', 'testcase']
      .reduce((elements, tag) => elements.flatMap((element) => element[tag] ?? []), [document])
      .filter((element) => element.skipped);
    if (skips.length !== pending.length) return document;
    for (const [i, { failureMessages }] of pending.entries()) {
      const text = failureMessages.join('\n').replace(/[^\P{Cc}\t\n]/gu, ''); // XML has no place for control characters
      if (text) skips[i].skipped = [{ _attr: { message: text.split('\n')[0] } }, text];
    }
    return document;
  };
}

module.exports = { hookJUnit };
