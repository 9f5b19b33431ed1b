// Bun preloads this once it has a test file to load. A run that then leaves no report was cut short, and not merely empty.
'use strict';

require('node:fs').closeSync(require('node:fs').openSync(`${__filename}.ran`, 'w'));
