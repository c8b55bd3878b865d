import { createWriteStream, existsSync, openSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { finished } from 'node:stream/promises';
import { list, type ReadEntry } from 'tar';
import type { Base } from './oci.ts';

export interface BaseNode {
  /** Its folder in the image. */
  readonly folder: string;
  /** Starts it on this machine, with the base's own libraries. */
  readonly command: readonly [string, ...string[]];
}

const NODE = /\/bin\/node$/;
const LIBRARY = /\/lib(64)?(\/[\w-]+-linux-\w+)?\/[^/]+\.so(\.[\d.]+)?$/;
const LOADER = /^ld-(linux|musl)/;

/**
 * Copies the base's Node and its shared libraries into one flat folder. Its own loader can run it
 * from there, with no root and no container; and no path or link in a layer can lead outside.
 */
export async function unpackNode({ layers }: Base, dir: string): Promise<BaseNode | undefined> {
  await mkdir(dir);
  const found = { folder: '' };
  const writes: Promise<void>[] = [];
  const take = (entry: ReadEntry): void => {
    const path = posix.join('/', entry.path);
    const isNode = NODE.test(path) && entry.type === 'File';
    if (!isNode && !LIBRARY.test(path)) return;
    if (isNode) found.folder = posix.dirname(path);
    const [name, linked] = [posix.basename(path), posix.basename(entry.linkpath ?? '')];
    if (linked === name || (entry.type !== 'File' && !linked)) return;
    rmSync(join(dir, name), { force: true });
    if (linked) {
      symlinkSync(linked, join(dir, name));
      return;
    }
    const file = createWriteStream('', { fd: openSync(join(dir, name), 'wx', 0o700) });
    writes.push(finished(entry.pipe(file)));
  };
  for (const { path } of layers) {
    await list({ file: path, onReadEntry: take });
    await Promise.all(writes);
  }
  if (!found.folder) return undefined;
  const node = join(dir, 'node');
  const loader = readdirSync(dir).find((name) => LOADER.test(name) && existsSync(join(dir, name)));
  return { ...found, command: loader ? [join(dir, loader), '--library-path', dir, node] : [node] };
}
