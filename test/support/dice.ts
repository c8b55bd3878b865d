/** A small seeded generator (Mulberry32). Streams with other names are independent of each other. */
export class Dice {
  #state: number;

  constructor(seed: number, stream = '') {
    this.#state = Math.imul(seed, 0x9e3779b1);
    for (const letter of stream) this.#state = Math.imul(this.#state, 31) + letter.charCodeAt(0);
  }

  /** From 0 up to, and not including, 1. */
  next() {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  chance(probability: number) {
    return this.next() < probability;
  }

  /** A whole number, with both ends included. */
  between(least: number, most: number) {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  pick<T>(items: readonly T[]) {
    return items[this.between(0, items.length - 1)];
  }

  shuffle<T>(items: readonly T[]) {
    const rest = [...items];
    return items.map(() => rest.splice(this.between(0, rest.length - 1), 1)[0]!);
  }
}
