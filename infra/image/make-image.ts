import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readArchive, writeArchive } from './archive.ts';
import { assembleImage } from './assemble.ts';
import type { Base } from './oci.ts';
import { formatImageReference, parseImageReference } from './reference.ts';
import type { RegistryAccess } from './registry-session.ts';
import { pullBase, pushImage } from './registry.ts';

export interface ImageRequest extends RegistryAccess {
  /** Any digest in it is that of an earlier build, and is ignored. */
  readonly name: string;
  readonly baseImage: string;
  /** Takes the place of `baseImage`. */
  readonly baseArchive?: string;
  readonly architecture: string;
  /** Where to write an archive, if anywhere. */
  readonly output?: string;
  readonly push?: boolean;
  readonly onProgress: (message: string) => void;
}

/** Builds the image, and returns its name with its digest. */
export async function makeImage(request: ImageRequest): Promise<string> {
  const { output, onProgress, signal } = request;
  const { registry, repository, tag = 'latest' } = parseImageReference(request.name);
  const name = { registry, repository, tag };
  const dir = await mkdtemp(join(tmpdir(), 'switchyard-image-'));
  try {
    const base = await fetchBase(request, join(dir, 'base'));
    signal?.throwIfAborted();
    const image = await assembleImage(base, dir, (message) => onProgress(`warning: ${message}`));
    signal?.throwIfAborted();
    if (output) {
      await explained(`Cannot write ${output}`, writeArchive(image, name, output));
      onProgress(`Wrote ${output}`);
    }
    if (request.push) {
      const target = formatImageReference(name);
      onProgress(`Pushing ${target}`);
      await explained(`Cannot push ${target}`, pushImage(image, name, request));
    }
    return formatImageReference({ registry, repository, digest: image.manifest.digest });
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

async function fetchBase(request: ImageRequest, dir: string): Promise<Base> {
  const { baseArchive, baseImage, architecture, onProgress } = request;
  const pull = async (): Promise<Base> => {
    const reference = parseImageReference(baseImage);
    onProgress(`Pulling ${baseImage}`);
    const pulled = await pullBase(reference, dir, architecture, request);
    if (!reference.digest)
      onProgress(`To build this image again, set baseImage to ${baseImage}@${pulled.digest}`);
    return pulled;
  };
  const base = await (baseArchive
    ? explained(
        `${baseArchive} is no usable OCI or Docker archive`,
        readArchive(baseArchive, dir, architecture),
      )
    : explained(`Cannot pull ${baseImage}`, pull()));
  const platform = `${base.config.os}/${base.config.architecture}`;
  if (platform !== `linux/${architecture}`)
    throw new Error(
      `The base is for ${platform}, not linux/${architecture}. Use another, or set --architecture.`,
    );
  return base;
}

async function explained<T>(what: string, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (cause) {
    throw new Error(`${what}: ${(cause as Error).message}.`, { cause });
  }
}
