import { execFile } from 'node:child_process';
import { cp, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join, posix, relative, sep } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '../../shared/package/root.ts';
import type { BaseNode } from './base-node.ts';
import { FILL_CACHE_BUNDLE, FUNCTION_BUNDLES, IMAGE_ROOT } from './layout.ts';
import { CACHE_SUFFIX } from './runtime/compile-cache.ts';

/** What the Containerfile copies too. */
export const IMAGE_CONTENT = [FUNCTION_BUNDLES, 'protos'];

/**
 * The cache would otherwise hold traces of a random seed, and of when garbage was collected, which
 * depends on the machine's load. V8 accepts the result without these.
 */
export const SAME_CACHE_EACH_TIME = [
  '--random-seed=1',
  '--predictable',
  '--initial-old-space-size=1024',
];

/** Lays out in `dir` what IMAGE_ROOT will hold, less the caches of this machine's Node. */
export async function stageApp(dir: string): Promise<void> {
  await mkdir(dir);
  await writeFile(join(dir, 'package.json'), '{"type":"module"}\n');
  for (const path of IMAGE_CONTENT)
    await cp(join(PACKAGE_ROOT, path), join(dir, path), {
      recursive: true,
      filter: (file) => !file.endsWith(CACHE_SUFFIX),
    });
}

/** Only the Node that will read the cache can write it. Returns why it could not, if so. */
export async function fillCompileCache(
  dir: string,
  { command: [program, ...loaderArguments] }: BaseNode,
): Promise<string | undefined> {
  const script = join(PACKAGE_ROOT, FILL_CACHE_BUNDLE);
  try {
    await promisify(execFile)(
      program,
      [...loaderArguments, ...SAME_CACHE_EACH_TIME, script, join(dir, FUNCTION_BUNDLES)],
      {
        env: {},
      },
    );
    return undefined;
  } catch (error) {
    const { stderr = '', code } = error as { stderr?: string; code?: unknown };
    return stderr.trim().slice(0, 300) || `it does not run here (${String(code)})`;
  }
}

/** By their paths in a layer. */
export async function readApp(dir: string): Promise<Map<string, Buffer>> {
  const files = new Map<string, Buffer>();
  for (const entry of await readdir(dir, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const path = join(entry.parentPath, entry.name);
    const inImage = posix.join(IMAGE_ROOT, ...relative(dir, path).split(sep));
    files.set(inImage.slice(1), await readFile(path));
  }
  return files;
}
