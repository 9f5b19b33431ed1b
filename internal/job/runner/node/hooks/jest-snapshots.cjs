// Jest fails a run for its count of mismatched or obsolete snapshots, even if no test failed.
'use strict';

/** @typedef {{unmatched: number, getUncheckedKeys(): string[], markSnapshotsAsCheckedForTest(name: string): void}} SnapshotState */

/**
 * Counts each test's mismatches, so that a muted one's can be taken back.
 * @template Test
 * @param {SnapshotState} snapshots
 * @param {() => Test | undefined} whose asked as each one happens
 */
function countMismatches(snapshots, whose) {
  /** @type {Map<Test | undefined, number>} */
  const counts = new Map();
  let total = snapshots.unmatched;
  Object.defineProperty(snapshots, 'unmatched', {
    get: () => total,
    set(value) {
      if (value > total) counts.set(whose(), (counts.get(whose()) ?? 0) + value - total);
      if (value === 0) counts.clear(); // before version 30, a retry takes back those of all tests
      total = value;
    },
  });
  return counts;
}

/**
 * Keeps snapshots from being called obsolete, and from being deleted by -u.
 * Jest does so for a pending test, but before version 30 not for its snapshots that have a hint.
 * @param {SnapshotState} snapshots
 * @param {(name: string) => boolean} isKept is given a test's full name, and after it any ": hint"
 */
function keepSnapshots(snapshots, isKept) {
  for (const key of snapshots.getUncheckedKeys()) {
    const name = key.replace(/ \d+$/, '');
    if (isKept(name)) snapshots.markSnapshotsAsCheckedForTest(name);
  }
}

module.exports = { countMismatches, keepSnapshots };
