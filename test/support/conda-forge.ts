import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { lockDirectory } from '../../infra/local/processes/directory-lock.ts';
import { cacheRoot } from '../../infra/local/programs/find-programs.ts';
import { executablesNamed } from '../../infra/local/programs/search-path.ts';
import { eventually } from './eventually.ts';

export const onPath = (...names: string[]) =>
  names.flatMap((name) => executablesNamed(name, process.env.PATH))[0];

/** The path of a package's program, which is installed into the cache at its first use. */
export async function fromCondaForge(spec: string, program: string) {
  const folder = `${spec.replace('=', '-')}-${process.platform}-${process.arch}`;
  const dir = join(cacheRoot(process.env), folder);
  const [prefix, marker] = [join(dir, 'conda-forge'), join(dir, '.complete')];
  const lock = await eventually(() => lockDirectory(dir, 'install'), { timeoutMs: 200_000 });
  try {
    if (!existsSync(marker)) {
      const installer = onPath('micromamba', 'mamba', 'conda');
      if (!installer)
        throw new Error(`This test needs ${spec}, or micromamba to install it, on PATH.`);
      await rm(prefix, { recursive: true, force: true });
      const flags = ['--yes', '--quiet', '--override-channels', '-c', 'conda-forge'];
      await promisify(execFile)(installer, ['create', ...flags, '--prefix', prefix, spec]);
      await writeFile(marker, '');
    }
    return join(prefix, 'bin', program);
  } finally {
    await lock.release();
  }
}
