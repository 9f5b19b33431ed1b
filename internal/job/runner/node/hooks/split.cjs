// Keeps a runner to one shard's files. Only a run that is split loads this.
'use strict';

const sickbay = require('./sickbay.cjs');

const { known, count, turn } = /** @type {sickbay.Split} */ (sickbay.request().split);

/**
 * Returns the items that are in this shard's files, and reports the choice.
 * @template T
 * @param {T[]} items all of the suite's
 * @param {(item: T) => string} scopeOf
 * @param {string[]} filters whatever else chooses among the tests, which all shards must have alike
 */
function keep(items, scopeOf, filters) {
  const scopes = items.map(scopeOf);
  const units = [...new Set(scopes)].sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  let dealt = 0;
  const mine = new Set(units.filter((unit) => (Object.hasOwn(known, unit) ? known[unit] : dealt++ % count === turn)));
  sickbay.write('split', { units, mine: [...mine], filters: [...new Set(filters)] });
  return items.filter((_, i) => mine.has(scopes[i]));
}

module.exports = { keep };
