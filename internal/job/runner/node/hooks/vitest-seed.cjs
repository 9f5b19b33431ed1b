// Reads the seed of a Vitest whose config is resolved.
'use strict';

/**
 * Returns the seed, or null if neither files nor tests are shuffled. Vitest 3 has no method for that.
 * @param {Pick<import('vitest/node').Vitest, 'config' | 'getSeed'>} vitest
 */
function seedOf(vitest) {
  if (vitest.getSeed) return vitest.getSeed();
  const { sequence } = vitest.config;
  const shuffles = sequence.shuffle || sequence.sequencer.name === 'RandomSequencer';
  // Where only tests are shuffled, each worker would otherwise take the time for its seed.
  return shuffles ? (sequence.seed ??= Date.now()) : null;
}

module.exports = { seedOf };
