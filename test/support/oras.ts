import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cacheRoot } from '../../infra/local/programs/find-programs.ts';
import { executablesNamed } from '../../infra/local/programs/search-path.ts';
import { lockDirectory } from '../../infra/local/processes/directory-lock.ts';
import { eventually } from './eventually.ts';
import { REGISTRY_LOGIN } from './registry.ts';

const run = promisify(execFile);
const onPath = (...names: string[]) =>
  names.flatMap((name) => executablesNamed(name, process.env.PATH))[0];

/** Pushes paths under `cwd` to a plain-HTTP registry, and gives the manifest's digest. */
export async function orasPush(reference: string, cwd: string, paths: string[]) {
  const { username, password } = REGISTRY_LOGIN;
  const flags = ['--plain-http', '--username', username, '--password', password];
  const { stdout } = await run(await findOras(), ['push', ...flags, reference, ...paths], { cwd });
  return /Digest: (sha256:\w+)/.exec(stdout)![1]!;
}

/** From PATH, or else installed from conda-forge into the cache. */
async function findOras() {
  const found = onPath('oras');
  if (found) return found;
  const dir = join(cacheRoot(process.env), `oras-${process.platform}-${process.arch}`);
  const [prefix, marker] = [join(dir, 'conda-forge'), join(dir, '.complete')];
  const lock = await eventually(() => lockDirectory(dir, 'install'), { timeoutMs: 200_000 });
  try {
    if (!existsSync(marker)) {
      const installer = onPath('micromamba', 'mamba', 'conda');
      if (!installer)
        throw new Error('This test needs oras, or micromamba to install it, on PATH.');
      await rm(prefix, { recursive: true, force: true });
      const channel = ['--override-channels', '-c', 'conda-forge'];
      await run(installer, ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, 'oras']);
      await writeFile(marker, '');
    }
    return join(prefix, 'bin', 'oras');
  } finally {
    await lock.release();
  }
}
