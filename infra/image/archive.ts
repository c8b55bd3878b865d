import { createReadStream, createWriteStream, existsSync, statSync } from 'node:fs';
import { mkdir, realpath, rename, rm } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar';
import { z } from 'zod';
import {
  descriptorOf,
  layerAt,
  MEDIA_TYPE,
  parseDocument,
  parseImageConfig,
  readDocument,
  resolveBase,
  type Base,
  type Image,
} from './oci.ts';
import { formatImageReference, type ImageReference } from './reference.ts';
import { END_OF_TAR, tarEntry, tarHeader, tarPadding } from './tar.ts';

const dockerManifestSchema = z.tuple(
  [z.object({ Config: z.string(), Layers: z.array(z.string()) })],
  'it must hold exactly one image',
);

const blobPath = (digest: string): string => `blobs/${digest.replace(':', '/')}`;

/** Reads an OCI archive, or one from `docker save`, unpacking it into `dir`. */
export async function readArchive(file: string, dir: string, architecture: string): Promise<Base> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new Error('there is no such file');
  await mkdir(dir);
  await extract({ file, cwd: dir, strict: true, preserveOwner: false });
  const root = await realpath(dir);
  const member = async (name: string): Promise<string> => {
    const path = await realpath(join(root, name)).catch(() => '');
    if (!path.startsWith(root + sep)) throw new Error(`it lacks ${name}`);
    return path;
  };

  const document = async (name: string): Promise<Buffer> =>
    readDocument(createReadStream(await member(name)));
  if (existsSync(join(root, 'index.json'))) {
    const blob = (digest: string): Promise<string> => member(blobPath(digest));
    const index = await document('index.json');
    return resolveBase({ manifest: blob, blob }, index, architecture);
  }
  const listing = await document('manifest.json');
  const [{ Config, Layers }] = parseDocument(dockerManifestSchema, listing, 'manifest.json');
  return {
    config: parseImageConfig(await document(Config)),
    layers: await Promise.all(Layers.map(async (name) => layerAt(await member(name)))),
  };
}

/** An OCI archive that `docker load` reads too. The file appears whole or not at all. */
export async function writeArchive(
  image: Image,
  name: ImageReference,
  file: string,
): Promise<void> {
  const partial = `${file}.${process.pid}.partial`;
  try {
    await pipeline(archiveOf(image, name), createWriteStream(partial));
    await rename(partial, file);
  } finally {
    await rm(partial, { force: true });
  }
}

async function* archiveOf(
  { manifest, config, layers }: Image,
  name: ImageReference,
): AsyncGenerator<Buffer> {
  const fullName = formatImageReference(name);
  const annotations = {
    'io.containerd.image.name': fullName,
    'org.opencontainers.image.ref.name': name.tag,
  };
  const documents = {
    'oci-layout': { imageLayoutVersion: '1.0.0' },
    'index.json': {
      schemaVersion: 2,
      mediaType: MEDIA_TYPE.index,
      manifests: [{ ...descriptorOf(manifest), annotations }],
    },
    'manifest.json': [
      {
        Config: blobPath(config.digest),
        RepoTags: [fullName],
        Layers: layers.map(({ digest }) => blobPath(digest)),
      },
    ],
  };
  for (const [path, document] of Object.entries(documents))
    yield tarEntry(path, Buffer.from(JSON.stringify(document)));

  yield* [tarHeader('blobs/'), tarHeader('blobs/sha256/')];
  const blobs = new Map([manifest, config, ...layers].map((blob) => [blob.digest, blob]));
  for (const { digest, size, path } of blobs.values()) {
    yield tarHeader(blobPath(digest), size);
    yield* createReadStream(path) as AsyncIterable<Buffer>;
    yield tarPadding(size);
  }
  yield END_OF_TAR;
}
