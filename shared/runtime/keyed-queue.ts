import pLimit, { type LimitFunction } from 'p-limit';

interface Lane {
  /** Settles when the last run that was queued for this key has ended. */
  tail: Promise<void>;
  /** The run that has not begun yet, which later callers share. */
  waiting?: Promise<void>;
}

/** Runs one task at a time for each key. Every caller gets a run that begins after its call. */
export class KeyedQueue {
  readonly #task: (key: string) => Promise<void>;
  readonly #limit: LimitFunction;
  readonly #lanes = new Map<string, Lane>();

  constructor(task: (key: string) => Promise<void>, concurrency: number) {
    this.#task = task;
    this.#limit = pLimit(concurrency);
  }

  get size(): number {
    return this.#lanes.size;
  }

  run(key: string): Promise<void> {
    const lane = this.#lanes.get(key) ?? { tail: Promise.resolve() };
    if (lane.waiting) return lane.waiting;

    const run = lane.tail.then(() =>
      this.#limit(() => {
        lane.waiting = undefined;
        return this.#task(key);
      }),
    );
    const forget = (): void => {
      if (!lane.waiting) this.#lanes.delete(key);
    };
    lane.waiting = run;
    lane.tail = run.then(forget, forget);
    this.#lanes.set(key, lane);
    return run;
  }
}
