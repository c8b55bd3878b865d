import { DeviceFault } from './fault.ts';

/**
 * One long operation, made of many waits, that the first fault ends for good. Racing each wait
 * against one shared promise would instead keep every result alive: a whole image, here.
 */
export class Attempt {
  readonly #controller = new AbortController();

  constructor(caller: AbortSignal) {
    const cancel = (): void => this.end();
    if (caller.aborted) cancel();
    else caller.addEventListener('abort', cancel, { signal: this.signal });
  }

  /** Aborts when the attempt ends. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Only the first call counts. Waits, present and future, fail with its fault. */
  end(fault?: DeviceFault): void {
    this.#controller.abort(
      fault ?? new DeviceFault('Cancelled', 'The transfer was cancelled. It is safe to repeat.'),
    );
  }

  onEnd(release: () => void): void {
    if (this.signal.aborted) release();
    else this.signal.addEventListener('abort', release, { once: true });
  }

  /** Waits for `work`, unless the attempt ends. After `limitMs`, ends it with `late`. */
  wait<T>(work: Promise<T>, limitMs: number, late: DeviceFault): Promise<T> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => this.end(late), limitMs);
      const release = (): void => {
        clearTimeout(timer);
        this.signal.removeEventListener('abort', giveUp);
      };
      const giveUp = (): void => {
        release();
        reject(this.signal.reason as DeviceFault);
      };
      this.onEnd(giveUp);
      work.finally(release).then(resolve, reject);
    });
  }
}
