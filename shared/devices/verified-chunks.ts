import { createHash } from 'node:crypto';
import { DeviceFault } from './fault.ts';

export interface ImageStream {
  stream: AsyncIterable<Uint8Array>;
  size?: number;
}

export const CHUNK_BYTES = 64 * 1024;

/**
 * Cuts an image into even chunks, hashing as it goes. The last chunk comes only once the length
 * and digest are right, so a switch never holds the whole of a wrong image.
 */
export async function* verifiedChunks(
  { stream, size }: ImageStream,
  sha256: string,
): AsyncGenerator<Uint8Array, void> {
  const hash = createHash('sha256');
  let chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  let filled = 0;
  let total = 0;
  for await (const piece of stream) {
    hash.update(piece);
    total += piece.length;
    if (size !== undefined && total > size) {
      throw new DeviceFault(
        'ImageUnavailable',
        `The image source sent more than the ${size} bytes it announced. Check the file there.`,
      );
    }
    for (let offset = 0; offset < piece.length;) {
      if (filled === CHUNK_BYTES) {
        yield chunk;
        chunk = Buffer.allocUnsafe(CHUNK_BYTES);
        filled = 0;
      }
      const part = piece.subarray(offset, offset + CHUNK_BYTES - filled);
      chunk.set(part, filled);
      filled += part.length;
      offset += part.length;
    }
  }
  if (size !== undefined && total < size) {
    throw new DeviceFault(
      'ImageTruncated',
      `The download ended short of its ${size} bytes. Check the image source and the path to it.`,
    );
  }
  const digest = hash.digest('hex');
  if (digest !== sha256.toLowerCase()) {
    throw new DeviceFault(
      'ImageDigestMismatch',
      `The image has SHA-256 ${digest}, not ${sha256}. Correct the file or the expected digest.`,
    );
  }
  yield chunk.subarray(0, filled);
}
