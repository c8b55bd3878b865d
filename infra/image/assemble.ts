import { gzipSync } from 'fflate';
import { join } from 'node:path';
import { fillCompileCache, readApp, stageApp } from './app-files.ts';
import { unpackNode } from './base-node.ts';
import { bundlePath, IMAGE_ROOT, IMAGE_USER } from './layout.ts';
import {
  descriptorOf,
  MEDIA_TYPE,
  sha256Of,
  storeBlob,
  type Base,
  type Image,
  type ImageConfig,
} from './oci.ts';
import { tarOf } from './tar.ts';

const json = (document: object): Buffer => Buffer.from(JSON.stringify(document));

/** The base with one more layer. Nothing of the time, the user or the machine goes into it. */
export async function assembleImage(
  base: Base,
  dir: string,
  onWarning: (message: string) => void,
): Promise<Image> {
  const node = await unpackNode(base, join(dir, 'node'));
  if (!node) throw new Error('The base image has no bin/node. Use one with Node 24.');
  const app = join(dir, 'app');
  await stageApp(app);
  const failure = await fillCompileCache(app, node);
  if (failure) {
    onWarning(
      `The image has no compile cache, so functions will start more slowly. The base's Node says: ${failure}. Build on Node 24, on Linux of the image's architecture.`,
    );
  }

  const tar = tarOf(await readApp(app));
  // Node's own zlib compresses differently from one version and processor to the next.
  const layer = await storeBlob(dir, MEDIA_TYPE.gzip, gzipSync(tar, { level: 4, mtime: 0 }));
  const layers = [...base.layers, layer];
  const config = await storeBlob(
    dir,
    MEDIA_TYPE.config,
    json(configOf(base.config, node.folder, sha256Of(tar))),
  );
  const manifest = await storeBlob(
    dir,
    MEDIA_TYPE.manifest,
    json({
      schemaVersion: 2,
      mediaType: MEDIA_TYPE.manifest,
      config: descriptorOf(config),
      layers: layers.map(descriptorOf),
    }),
  );
  return { manifest, config, layers };
}

function configOf(base: ImageConfig, nodeFolder: string, layerDigest: string): object {
  const inherited = base.config?.Env ?? [];
  const valueOf = (name: string): string | undefined =>
    inherited.find((each) => each.startsWith(`${name}=`))?.slice(name.length + 1);
  const path = valueOf('PATH')?.split(':') ?? [];
  const own = {
    PATH: (path.includes(nodeFolder) ? path : [nodeFolder, ...path]).join(':'),
    NODE_ENV: 'production',
  };
  return {
    created: new Date(0).toISOString(),
    os: base.os,
    architecture: base.architecture,
    variant: base.variant,
    config: {
      User: IMAGE_USER,
      WorkingDir: IMAGE_ROOT,
      Env: [
        ...inherited.filter((each) => !Object.hasOwn(own, each.split('=')[0] ?? '')),
        ...Object.entries(own).map(([name, value]) => `${name}=${value}`),
      ],
      Cmd: ['node', `${IMAGE_ROOT}/${bundlePath('bridge')}`],
    },
    // Buildah refuses to build on an image whose history lacks an entry for a layer.
    history: [...base.rootfs.diff_ids.map(() => 'the base image'), 'switchyard image'].map(
      (step) => ({ created_by: step }),
    ),
    rootfs: { type: 'layers', diff_ids: [...base.rootfs.diff_ids, layerDigest] },
  };
}
