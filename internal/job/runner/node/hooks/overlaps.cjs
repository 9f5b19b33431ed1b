// Finds the tests that ran beside one another, for which the order of results does not say which came first.
'use strict';

/**
 * Only a test that sickbay may excuse can put a skip in doubt, so two tests that are both left alone do not count.
 * @template Test
 */
class Overlaps {
  /** @type {Map<Test, {file: string, ruled: boolean}>} */
  #running = new Map();
  /** @type {Set<Test>} */
  #overlapped = new Set();

  /**
   * @param {Test} test
   * @param {{scope: string, project?: string}} identity
   * @param {import('./sickbay.cjs').Action} action
   */
  begin(test, { scope, project }, action) {
    const file = `${project}\0${scope}`;
    const ruled = action !== 'run';
    for (const [other, about] of this.#running) {
      if (other !== test && about.file === file && (ruled || about.ruled)) this.#overlapped.add(test).add(other);
    }
    this.#running.set(test, { file, ruled });
  }

  /**
   * Reports whether a test that has just ended ran beside another of its file.
   * @param {Test} test
   */
  end(test) {
    this.#running.delete(test);
    return this.#overlapped.delete(test);
  }

  /** Whether some test has begun and not ended. */
  get busy() {
    return this.#running.size > 0;
  }
}

module.exports = { Overlaps };
