import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';

export interface Download {
  readonly url: string;
  /** Holds a bare SHA-256, or `sha256sum` lines of which one names the file. */
  readonly checksumUrl: string;
  readonly destination: string;
}

/** Throws unless the file matches its published checksum. The caller discards it then. */
export async function downloadVerified({ url, checksumUrl, destination }: Download): Promise<void> {
  const expected = checksumFor(url, await (await get(checksumUrl)).text());
  if (!expected) throw new Error(`${shown(checksumUrl)} has no SHA-256 for ${shown(url)}.`);

  const hash = createHash('sha256');
  const { body } = await get(url);
  async function* hashedChunks(): AsyncGenerator<Uint8Array> {
    for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
      hash.update(chunk);
      yield chunk;
    }
  }
  await pipeline(hashedChunks, createWriteStream(destination)).catch((cause: unknown) => {
    throw new Error(`the download of ${shown(url)} broke off: ${String(cause)}.`, { cause });
  });
  const actual = hash.digest('hex');
  if (actual !== expected) {
    throw new Error(`${shown(url)} has SHA-256 ${actual}, but ${expected} is published.`);
  }
}

function checksumFor(url: string, listing: string): string | undefined {
  for (const line of listing.split('\n')) {
    const [, digest, name] = /^([0-9a-f]{64})(?:\s+\*?(\S+))?$/.exec(line.trim()) ?? [];
    if (digest && (!name || url.endsWith(`/${name}`))) return digest;
  }
  return undefined;
}

async function get(url: string): Promise<Response> {
  const { username, password } = new URL(url);
  // The refusal by `fetch` would quote them.
  if (username || password) throw new Error(`remove the credentials from ${shown(url)}.`);
  const response = await fetch(url).catch((error: unknown) => {
    const { cause = error } = error as Error;
    throw new Error(`cannot reach ${shown(url)}: ${String(cause)}.`, { cause: error });
  });
  if (response.ok) return response;
  await response.body?.cancel();
  throw new Error(`${shown(url)} answered HTTP ${response.status}.`);
}

function shown(url: string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}
