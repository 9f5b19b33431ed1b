// Runs the tests of one of Playwright's workers under a trial's probe. Only trials load this.
//
// There are no rounds, since Playwright gives each repeat of a test, and each test after a failure, a new process.
'use strict';

const { NODES_REALM, Probe } = require('./probe.cjs');

/** @param {[string, unknown, import('./sickbay.cjs').Test][]} entries each with the ID of a test first, and its identity last */
function start(entries) {
  const identities = new Map(entries.map(([id, , identity]) => [id, identity]));
  const probe = new Probe(NODES_REALM);
  let end = () => {};
  return {
    /**
     * Playwright runs a group's shared hooks within its first and its last test, so those count as a part of them.
     * @param {string} id
     * @param {Function} body
     */
    beginTest(id, body) {
      const identity = identities.get(id);
      if (identity) end = probe.beginTest(() => identity, { round: 0, functions: () => [body] });
    },
    endTest: () => end(),
  };
}

module.exports = { start };
