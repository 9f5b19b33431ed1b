// What the reporter and the workers of one Playwright session agree on.
'use strict';

/** The annotation by which a worker says why it does not vouch for a failure. */
const NOT_MUTED = 'Not muted by sickbay';

/** Returns the file that lists each test's ID and action, where that is not "run". */
const actionsFile = () => `${process.env.SICKBAY_EVENTS}.actions`;

module.exports = { NOT_MUTED, actionsFile };
