import { get } from 'node:http';
import { connect } from 'node:net';
import { LOOPBACK } from '../http.ts';
import { pause } from '../pause.ts';

const SHORTEST_POLL_MS = 4;
const LONGEST_POLL_MS = 500;
const HTTP_PROBE_TIMEOUT_MS = 1_000;

/** Probes by TCP, or by GET if there is a path, until that passes or `signal` aborts. */
export async function probeUntilReady(
  port: number,
  path: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const startedAt = performance.now();
  while (!signal.aborted) {
    if (await (path === undefined ? accepts(port) : answers(port, path))) return;
    // Polling adds at most a fiftieth to a slow start.
    const pollMs = (performance.now() - startedAt) / 50;
    await pause(Math.min(Math.max(pollMs, SHORTEST_POLL_MS), LONGEST_POLL_MS), signal);
  }
}

function accepts(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, LOOPBACK, () => {
      socket.destroy();
      resolve(true);
    }).on('error', () => resolve(false));
  });
}

function answers(port: number, path: string): Promise<boolean> {
  return new Promise((resolve) => {
    const signal = AbortSignal.timeout(HTTP_PROBE_TIMEOUT_MS);
    get({ host: LOOPBACK, port, path: encodeURI(path), agent: false, signal }, (response) => {
      resolve((response.resume().statusCode ?? 500) < 400);
    }).on('error', () => resolve(false));
  });
}
