import type { Cause } from '../../shared/conditions/conditions.ts';

/**
 * A switch accepts a request before it shows any effect. This cache keeps a burst of events from
 * repeating one. Losing it costs only such a repeat.
 */
export class RecentRequests {
  readonly #keepMs: number;
  readonly #outcomes = new Map<string, { fault?: Cause }>();

  constructor(keepMs: number) {
    this.#keepMs = keepMs;
  }

  outcomeOf(request: string): { fault?: Cause } | undefined {
    return this.#outcomes.get(request);
  }

  record(request: string, fault: Cause | undefined): void {
    this.#outcomes.set(request, { fault });
    setTimeout(() => this.#outcomes.delete(request), this.#keepMs).unref();
  }
}
