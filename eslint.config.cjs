'use strict';

const js = require('./.tools/node/node_modules/@eslint/js');
const globals = require('./.tools/node/node_modules/globals');

module.exports = [
  { ignores: ['.tools/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['internal/server/web/static/*', 'cmd/sickbay/testdata/dashboard/*'], languageOptions: { globals: globals.browser } },
];
