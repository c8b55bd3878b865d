import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';

/** Beside a function's entry point, `NAME.js`, lie its code and what V8 compiled from that. */
export const CODE_SUFFIX = '.cjs';
export const CACHE_SUFFIX = '.cache';

/**
 * The code's first line, which holds its digest, also heads the cache. V8 itself would accept the
 * cache of any code of the same length.
 */
export function stampOf(code: string): Buffer {
  return Buffer.from(code.slice(0, code.indexOf('\n') + 1));
}

function cacheFor(stem: string, code: string): Buffer | undefined {
  const stamp = stampOf(code);
  try {
    const cache = readFileSync(stem + CACHE_SUFFIX);
    return stamp.equals(cache.subarray(0, stamp.length)) ? cache.subarray(stamp.length) : undefined;
  } catch {
    return undefined;
  }
}

/** With no cache, or with that of another Node, it only takes longer. */
export function loadCode(stem: string): { script: Script; isCached: boolean } {
  const filename = stem + CODE_SUFFIX;
  const code = readFileSync(filename, 'utf8');
  const script = new Script(code, { filename, cachedData: cacheFor(stem, code) });
  return { script, isCached: script.cachedDataRejected === false };
}
