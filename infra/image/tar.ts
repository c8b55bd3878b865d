import { Header } from 'tar';

const BLOCK = 512;

export const END_OF_TAR = Buffer.alloc(2 * BLOCK);

/** Owned by root and dated 1970, so that only its content counts. A path ending in / is a folder. */
export function tarHeader(path: string, size = 0): Buffer {
  const isFolder = path.endsWith('/');
  const block = Buffer.alloc(BLOCK);
  const header = new Header({
    path,
    size,
    type: isFolder ? 'Directory' : 'File',
    mode: isFolder ? 0o755 : 0o644,
    uid: 0,
    gid: 0,
    mtime: new Date(0),
  });
  if (header.encode(block)) throw new Error(`${path} is too long for a tar header. Shorten it.`);
  return block;
}

export function tarPadding(size: number): Buffer {
  return Buffer.alloc((BLOCK - (size % BLOCK)) % BLOCK);
}

export function tarEntry(path: string, content: Buffer): Buffer {
  return Buffer.concat([tarHeader(path, content.length), content, tarPadding(content.length)]);
}

/** The files in order of their paths, with each folder above them. */
export function tarOf(files: ReadonlyMap<string, Buffer>): Buffer {
  const folders = [...files.keys()].flatMap((path) =>
    [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1)),
  );
  const paths = [...new Set([...folders, ...files.keys()])].sort();
  const entries = paths.map((path) => tarEntry(path, files.get(path) ?? Buffer.alloc(0)));
  return Buffer.concat([...entries, END_OF_TAR]);
}
