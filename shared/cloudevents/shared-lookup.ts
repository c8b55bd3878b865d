import { lookup as systemLookup } from 'node:dns';
import type { LookupFunction } from 'node:net';

type Callback = Parameters<LookupFunction>[2];

/**
 * A lookup holds one of the process's few threads, and no timeout takes it back. With one at a time
 * for each name, a name that hangs cannot keep the others from being resolved.
 */
export function sharedLookup(lookup: LookupFunction = systemLookup): LookupFunction {
  const waiting = new Map<string, Callback[]>();
  return (hostname, options, callback) => {
    const key = JSON.stringify([hostname, options]);
    const callbacks = waiting.get(key) ?? [];
    waiting.set(key, callbacks);
    if (callbacks.push(callback) > 1) return;
    lookup(hostname, options, (...answer) => {
      waiting.delete(key);
      for (const each of callbacks) each(...answer);
    });
  };
}
