import { setTimeout as sleep } from 'node:timers/promises';

const LONGEST_PAUSE_MS = 750;

/** Retries `check` until it stops throwing. Past the deadline, its last error is the result. */
export async function eventually<T>(
  check: () => T | Promise<T>,
  { timeoutMs = 60_000 }: { timeoutMs?: number } = {},
): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  for (let pauseMs = 10; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
    try {
      return await check();
    } catch (error) {
      if (performance.now() >= deadline) throw error;
    }
    await sleep(pauseMs);
  }
}
