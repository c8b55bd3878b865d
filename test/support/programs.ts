import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { lockDirectory } from '../../infra/local/processes/directory-lock.ts';
import { cacheRoot } from '../../infra/local/programs/find-programs.ts';
import { executablesNamed } from '../../infra/local/programs/search-path.ts';
import { eventually } from './eventually.ts';

const run = promisify(execFile);

export const onPath = (...names: string[]) =>
  names.flatMap((name) => executablesNamed(name, process.env.PATH))[0];

/** A folder of the cache, which `install` fills at its first use. */
async function cached(name: string, source: string, install: (prefix: string) => Promise<unknown>) {
  const dir = join(cacheRoot(process.env), `${name}-${process.platform}-${process.arch}`);
  const [prefix, marker] = [join(dir, source), join(dir, '.complete')];
  const lock = await eventually(() => lockDirectory(dir, 'install'), { timeoutMs: 200_000 });
  try {
    if (!existsSync(marker)) {
      await rm(prefix, { recursive: true, force: true });
      await install(prefix);
      await writeFile(marker, '');
    }
    return prefix;
  } finally {
    await lock.release();
  }
}

export async function fromCondaForge(spec: string, program: string) {
  const folder = await cached(spec.replace('=', '-'), 'conda-forge', (prefix) => {
    const installer = onPath('micromamba', 'mamba', 'conda');
    if (!installer)
      throw new Error(`This test needs ${spec}, or micromamba to install it, on PATH.`);
    const flags = ['--yes', '--quiet', '--override-channels', '-c', 'conda-forge'];
    return run(installer, ['create', ...flags, '--prefix', prefix, spec]);
  });
  return join(folder, 'bin', program);
}

/** The package is unpacked and not installed, which needs no root and starts no service. */
export async function fromDebian(name: string, program: string) {
  const folder = await cached(name, 'debian', async (prefix) => {
    if (!onPath('apt-get')) throw new Error(`This test needs ${program}, or apt-get, on PATH.`);
    const work = join(prefix, 'apt');
    await mkdir(join(work, 'lists', 'partial'), { recursive: true });
    const places = ['-o', `Dir::State::Lists=${work}/lists`, '-o', `Dir::Cache=${work}`];
    await run('apt-get', [...places, '-qq', 'update']);
    await run('apt-get', [...places, '-qq', 'download', name], { cwd: work });
    const archive = (await readdir(work)).find((file) => file.endsWith('.deb'))!;
    await run('dpkg-deb', ['--extract', join(work, archive), prefix]);
    await rm(work, { recursive: true });
  });
  return join(folder, 'usr', 'bin', program);
}
