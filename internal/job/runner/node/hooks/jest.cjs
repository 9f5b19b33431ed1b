// sickbay's hook for Jest. Node preloads it into every process of the command.
//
// It waits for a call of runCLI, which Jest's own program and those that embed Jest all make.
'use strict';

require('./jest-intercept.cjs').interceptExport('@jest/core', 'runCLI', (runCLI, core) =>
  require('./jest-session.cjs').inSession(runCLI, core.getVersion?.() ?? ''));
