// Gives Math.random a seed, which JavaScript has no call for.
'use strict';

const { createHash } = require('node:crypto');

const { imul } = Math;

/**
 * @param {number} word
 * @param {number} bits
 */
const rotateLeft = (word, bits) => (word << bits) | (word >>> (32 - bits));

/** Puts the generator xoshiro128** in the place of Math.random. */
class SeededRandom {
  #seed;
  #state = new Int32Array(4);

  /**
   * @param {Math} math that of the realm in which tests run
   * @param {number} seed
   */
  constructor(math, seed) {
    this.#seed = seed;
    this.restart('', 0);
    // A fraction has 53 bits, so it takes two words.
    const random = () => ((this.#nextWord() >>> 5) * 2 ** 26 + (this.#nextWord() >>> 6)) / 2 ** 53;
    math.random = random;
  }

  /**
   * Starts the numbers that belong to one name and one round.
   * @param {string} name
   * @param {number} round
   */
  restart(name, round) {
    const digest = createHash('sha256').update(`${this.#seed + round}\0${name}`).digest();
    this.#state = this.#state.map((_, i) => digest.readInt32LE(4 * i));
  }

  #nextWord() {
    const state = this.#state;
    const word = imul(rotateLeft(imul(state[1], 5), 7), 9);
    const shifted = state[1] << 9;
    state[2] ^= state[0];
    state[3] ^= state[1];
    state[1] ^= state[2];
    state[0] ^= state[3];
    state[2] ^= shifted;
    state[3] = rotateLeft(state[3], 11);
    return word;
  }
}

module.exports = { SeededRandom };
