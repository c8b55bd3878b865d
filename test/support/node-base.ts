import { execFileSync } from 'node:child_process';
import { copyFile, mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { create } from 'tar';
import { layerAt } from '../../infra/image/oci.ts';

/** Writes `docker save`'s format around one layer, which holds the folder `root`. */
export async function dockerArchive(root: string, file: string, platform: object = {}) {
  const dir = `${file}.parts`;
  await mkdir(dir);
  await create({ file: join(dir, 'layer.tar'), cwd: root, portable: true, noMtime: true }, ['.']);
  const config = {
    os: 'linux',
    architecture: process.arch === 'x64' ? 'amd64' : process.arch,
    ...platform,
    config: { Env: ['PATH=/bin', 'INHERITED=yes'], Entrypoint: ['absent'] },
    history: [{ created_by: 'the test' }],
    rootfs: { type: 'layers', diff_ids: [(await layerAt(join(dir, 'layer.tar'))).digest] },
  };
  await writeFile(join(dir, 'config.json'), JSON.stringify(config));
  const manifest = [{ Config: 'config.json', Layers: ['layer.tar'], RepoTags: ['base:1'] }];
  await writeFile(join(dir, 'manifest.json'), JSON.stringify(manifest));
  await create({ file, cwd: dir }, ['manifest.json', 'config.json', 'layer.tar']);
  await rm(dir, { recursive: true });
}

/** Lays out in `root` a Node of this machine, under /usr/local, with the libraries that it loads. */
export async function copyNode(node: string, root: string) {
  const prefix = resolve(node, '../..');
  const libraries = execFileSync('ldd', [node], { encoding: 'utf8' }).match(/\/\S+(?= \()/g) ?? [];
  for (const path of [node, ...libraries.map((each) => resolve(each))]) {
    const isOwn = path === node || (prefix !== '/usr' && path.startsWith(`${prefix}/`));
    const target = join(root, isOwn ? join('usr/local', relative(prefix, path)) : path);
    await mkdir(dirname(target), { recursive: true });
    await copyFile(path, target);
  }
}
