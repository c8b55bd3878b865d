import { createHash } from 'node:crypto';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { z } from 'zod';
import { longVersion } from '../switch/versions.ts';
import { generateImage, MAX_IMAGE_BYTES, MIN_IMAGE_BYTES } from './format.ts';

export interface Image {
  url: string;
  sha256: string;
  version: string;
}

/** All that is needed to generate an image. `long` is the version in its header. */
export interface ImageName {
  version: string;
  long: string;
  bytes: number;
}

export const imageBytesSchema = z.int().min(MIN_IMAGE_BYTES).max(MAX_IMAGE_BYTES);

export function nameImage(version: string, bytes: number): ImageName | undefined {
  const long = longVersion(version);
  return long && imageBytesSchema.safeParse(bytes).success ? { version, long, bytes } : undefined;
}

/** The inverse of the path that `describeImage` gives. */
export function imageAt(path: string): ImageName | undefined {
  const [, bytes, version = ''] = /^\/images\/(\d+)\/cat9k_iosxe\.(.+)\.SPA\.bin$/.exec(path) ?? [];
  return nameImage(version, Number(bytes));
}

export async function describeImage(origin: string, name: ImageName): Promise<Image> {
  const hash = createHash('sha256');
  for (const chunk of generateImage(name.long, name.bytes)) {
    hash.update(chunk);
    await yieldToOthers();
  }
  return {
    url: `${origin}/images/${name.bytes}/cat9k_iosxe.${name.version}.SPA.bin`,
    sha256: hash.digest('hex'),
    version: name.version,
  };
}
