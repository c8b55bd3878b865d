import fc from 'fast-check';
import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import { CHUNK_BYTES, verifiedChunks } from './verified-chunks.ts';

const pieceSizes = fc.array(
  fc.oneof(fc.nat(3 * CHUNK_BYTES), fc.constantFrom(0, 1, CHUNK_BYTES - 1, CHUNK_BYTES)),
  { minLength: 1, maxLength: 6 },
);
const piecesOf = (sizes: number[]) => sizes.map((size, n) => Buffer.alloc(size, `piece ${n}`));
const sha256 = (data: Buffer) => createHash('sha256').update(data).digest('hex');

async function run(pieces: Buffer[], digest: string, size?: number) {
  const chunks = [];
  let fault;
  try {
    for await (const chunk of verifiedChunks({ stream: Readable.from(pieces), size }, digest)) {
      chunks.push(chunk);
    }
  } catch (error) {
    fault = error;
  }
  return { chunks, sent: Buffer.concat(chunks), fault };
}

test('a right image comes out whole however it was cut, and a wrong one never does', async () => {
  const property = fc.asyncProperty(pieceSizes, async (sizes) => {
    const pieces = piecesOf(sizes);
    const image = Buffer.concat(pieces);
    fc.pre(image.length > 0);
    const right = await run(pieces, sha256(image), image.length);
    expect(right.fault).toBeUndefined();
    expect(right.sent.equals(image)).toBe(true);
    expect(right.chunks.every((chunk) => chunk.length <= CHUNK_BYTES)).toBe(true);
    const wrong = await run(pieces, '0'.repeat(64));
    expect(wrong.fault).toMatchObject({ reason: 'ImageDigestMismatch', permanent: false });
    expect(wrong.sent.length).toBeLessThan(image.length);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test.each([
  [11, 'ImageTruncated'],
  [9, 'ImageUnavailable'],
])('ten bytes announced as %i give %s', async (size, reason) => {
  const image = Buffer.alloc(10);
  expect(await run([image], sha256(image), size)).toMatchObject({ chunks: [], fault: { reason } });
});
