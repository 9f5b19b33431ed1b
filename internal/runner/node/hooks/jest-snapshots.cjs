// Jest fails a run for its count of mismatched or obsolete snapshots, even if no test failed.
'use strict';

/** @typedef {{unmatched: number, getUncheckedKeys(): string[], markSnapshotsAsCheckedForTest(name: string): void}} SnapshotState */

/**
 * Leaves some mismatches out of the count.
 * @param {SnapshotState} snapshots
 * @param {() => boolean} isExcused asked as each one happens
 */
function excuseMismatches(snapshots, isExcused) {
  let count = snapshots.unmatched;
  Object.defineProperty(snapshots, 'unmatched', {
    get: () => count,
    set(value) {
      // A retry takes back its test's mismatches, also those that were never counted.
      if (value < count || !isExcused()) count = Math.max(value, 0);
    },
  });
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

module.exports = { excuseMismatches, keepSnapshots };
