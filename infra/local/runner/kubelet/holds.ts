import { EventEmitter, once } from 'node:events';

/** Keys whose processes may not start for now. Holds on one key add up. */
export class Holds {
  readonly #held = new Set<{ key: string }>();
  readonly #releases = new EventEmitter().setMaxListeners(0);

  hold(key: string): () => void {
    const hold = { key };
    this.#held.add(hold);
    return () => {
      this.#held.delete(hold);
      this.#releases.emit('release');
    };
  }

  has(key: string): boolean {
    return [...this.#held].some((hold) => hold.key === key);
  }

  /** Resolves once nothing holds the key, or `signal` aborts. */
  async released(key: string, signal: AbortSignal): Promise<void> {
    while (this.has(key) && !signal.aborted) {
      await once(this.#releases, 'release', { signal }).catch(() => undefined);
    }
  }
}
