import type { FreezeDetector } from './freeze-detector.ts';

/** Between first probes. Thousands of handshakes at once would time out, and look like an outage. */
const FIRST_PROBE_SPACING_MS = 4;

interface Timer {
  handle?: NodeJS.Timeout;
  dueAt?: number;
  /** Another replica probes the switch. */
  isIdle?: boolean;
}

interface SchedulerOptions {
  readonly intervalMs: number;
  readonly freezes: FreezeDetector;
  /** How long this replica leaves the switch to another. It is 0 for its own switches. */
  waitMsOf(name: string): number;
  /** Called for an idle switch too, whose connection can then be closed. */
  onDue(name: string): void;
}

/** Gives each switch its own timer, so that none waits for another. */
export class ProbeScheduler {
  readonly #options: SchedulerOptions;
  readonly #timers = new Map<string, Timer>();
  #lastBegunAt = 0;

  constructor(options: SchedulerOptions) {
    this.#options = options;
  }

  /** Whether this replica is the one that probes the switch. */
  isProbing(name: string): boolean {
    return this.#timers.get(name)?.isIdle === false;
  }

  /** Probes the switch at the next free turn, and at intervals from then on. */
  begin(name: string): void {
    const wasProbing = this.isProbing(name);
    const timer = this.#timers.get(name) ?? {};
    this.#timers.set(name, timer);
    const waitMs = this.#options.waitMsOf(name);
    timer.isIdle = waitMs > 0;
    if (timer.isIdle) {
      this.#schedule(name, timer, waitMs);
      return;
    }
    const now = performance.now();
    const turn = Math.max(now, this.#lastBegunAt + FIRST_PROBE_SPACING_MS);
    // An edit of the whole fleet must put no renewal off.
    if (wasProbing && turn >= (timer.dueAt ?? Infinity)) return;
    this.#lastBegunAt = turn;
    this.#schedule(name, timer, turn - now);
  }

  /** For when the replicas have changed, and other switches may have become this one's. */
  reconsiderIdle(): void {
    for (const [name, { isIdle }] of this.#timers) if (isIdle) this.begin(name);
  }

  forget(name: string): void {
    clearTimeout(this.#timers.get(name)?.handle);
    this.#timers.delete(name);
  }

  #schedule(name: string, timer: Timer, delayMs: number): void {
    clearTimeout(timer.handle);
    timer.dueAt = performance.now() + delayMs;
    const due = new Date(Date.now() + delayMs);
    timer.handle = setTimeout(() => {
      const waitMs = this.#options.waitMsOf(name);
      // A switch that is taken over, or is overdue after a freeze, waits its turn as a new one does.
      if (waitMs === 0 && (timer.isIdle || this.#options.freezes.since(due))) {
        timer.isIdle = true;
        this.begin(name);
        return;
      }
      timer.isIdle = waitMs > 0;
      // Jitter spreads switches that enrolled together over the interval.
      const nextMs = timer.isIdle ? waitMs : this.#options.intervalMs * (1 - Math.random() / 10);
      this.#schedule(name, timer, nextMs);
      this.#options.onDue(name);
    }, delayMs);
  }
}
