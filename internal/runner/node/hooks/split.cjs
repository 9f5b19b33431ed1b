// Keeps a runner to one shard's files. Only a run that is split loads this.
'use strict';

const sickbay = require('./sickbay.cjs');

const { known, count, turn } = /** @type {sickbay.Split} */ (sickbay.request().split);

/**
 * Returns the files that are this shard's, and reports the choice.
 * @param {string[]} scopes all of the suite's, with any repeats
 */
function mine(scopes) {
  const units = [...new Set(scopes)].sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  let dealt = 0;
  const kept = units.filter((unit) => (Object.hasOwn(known, unit) ? known[unit] : dealt++ % count === turn));
  sickbay.write('split', { units, mine: kept });
  return new Set(kept);
}

/**
 * Returns the items that are in this shard's files.
 * @template T
 * @param {T[]} items all of the suite's
 * @param {(item: T) => string} scopeOf
 */
function keep(items, scopeOf) {
  const scopes = items.map(scopeOf);
  const kept = mine(scopes);
  return items.filter((_, i) => kept.has(scopes[i]));
}

module.exports = { keep };
