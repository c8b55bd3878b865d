import fc from 'fast-check';
import { createHash } from 'node:crypto';
import type { Image } from '../simulator.ts';
import { Fixture, NEW, until } from '../testing/fixture.ts';
import { generateImage, ImageReader } from './format.ts';

const lab = new Fixture();
beforeAll(() => lab.start(0));
afterEach(() => lab.put('/images/faults', []));
afterAll(() => lab.dispose());

const MIB = 1024 * 1024;
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const labImage = () => lab.simulator.description.image;

test('any version is served at any size, with the digest that was announced', async () => {
  expect(sha256(await lab.download())).toBe(labImage().sha256);
  const image = await lab.get<Image>('/images/17.18.03a?bytes=70001');
  const bytes = await lab.download(image.url);
  expect([bytes.length, sha256(bytes), image.version]).toEqual([70001, image.sha256, '17.18.03a']);
  expect(bytes.toString('latin1', 0, 512)).toContain('CW_FULL_VERSION=$17.18.03a.0.');
});

test('the reader accepts an image however it is split, and notices any changed byte', () => {
  const image = Buffer.concat([...generateImage(NEW, 2048)]);
  const read = (bytes: Buffer, size: number) => {
    const reader = new ImageReader();
    for (let at = 0; at < bytes.length; at += size) reader.write(bytes.subarray(at, at + size));
    return reader.finish();
  };
  const property = fc.property(fc.integer({ min: 1, max: 3000 }), fc.nat(2047), (size, at) => {
    expect(read(image, size)).toEqual({ version: NEW, intact: true });
    expect(read(Buffer.from(image).fill(image[at]! ^ 1, at, at + 1), size).intact).toBe(false);
  });
  fc.assert(property, { seed: 1 });
});

test('alter keeps the length and changes the digest', async () => {
  await lab.put('/images/faults', ['alter']);
  const bytes = await lab.download();
  expect(bytes).toHaveLength(MIB);
  expect(sha256(bytes)).not.toBe(labImage().sha256);
});

test('truncate ends the body early', async () => {
  await lab.put('/images/faults', ['truncate']);
  await expect(lab.download()).rejects.toThrow('aborted');
});

test('stall stops halfway until it is removed', async () => {
  await lab.put('/images/faults', ['stall']);
  let received = 0;
  const response = await lab.https(labImage().url);
  response.on('data', (chunk: Buffer) => (received += chunk.length));
  await until(() => received >= MIB / 2);
  await lab.get('/devices');
  expect(received).toBe(MIB / 2);
  await lab.put('/images/faults', []);
  await until(() => response.readableEnded);
  expect(received).toBe(MIB);
});

test('redirect leads to the image, and unavailable gives 503', async () => {
  await lab.put('/images/faults', ['redirect']);
  const { statusCode, headers } = (await lab.https(labImage().url)).resume();
  expect(statusCode).toBe(302);
  const moved = new URL(headers.location!, labImage().url).href;
  expect(sha256(await lab.download(moved))).toBe(labImage().sha256);
  await lab.put('/images/faults', ['unavailable']);
  expect((await lab.https(labImage().url)).resume().statusCode).toBe(503);
});
