import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { describeExit, startProcess } from '../processes/start-process.ts';
import { FILE_NAMES, KUBERNETES_MINOR, PROGRAMS, type Program, type Source } from './programs.ts';
import { executablesNamed, isExecutable } from './search-path.ts';

const INSTALLERS = ['micromamba', 'mamba', 'conda'];
const CHANNEL = ['--override-channels', '-c', 'conda-forge'];
const PACKAGES = [
  `kubernetes-server=${KUBERNETES_MINOR}`,
  `kubernetes-client=${KUBERNETES_MINOR}`,
  'etcd',
];

const prefixIn = (dir: string): string => join(dir, 'conda-forge');
const pathIn = (dir: string, program: Program): string =>
  join(prefixIn(dir), 'bin', FILE_NAMES[program]);
/** A conda environment cannot be moved into place, so this file marks a finished one. */
const markerIn = (dir: string): string => join(prefixIn(dir), '.complete');

export const condaForge: Source = {
  name: 'conda-forge',

  cached(dir, program) {
    const path = pathIn(dir, program);
    return existsSync(markerIn(dir)) && isExecutable(path) ? path : undefined;
  },

  async install({ dir, env, onProgress }) {
    const [command] = INSTALLERS.flatMap((name) => executablesNamed(name, env.PATH));
    if (!command) throw new Error(`none of ${INSTALLERS.join(', ')} is on PATH.`);
    const name = basename(command);
    onProgress(`Installing Kubernetes ${KUBERNETES_MINOR} and etcd from conda-forge with ${name}`);

    await rm(markerIn(dir), { force: true });
    await rm(prefixIn(dir), { recursive: true, force: true });
    const installer = startProcess({
      name,
      command,
      args: ['create', '--yes', '--quiet', '--prefix', prefixIn(dir), ...CHANNEL, ...PACKAGES],
      env,
      logFile: join(dir, 'conda-forge.log'),
    });
    const exit = await installer.exited;
    if (exit.code !== 0) throw installer.failure(describeExit(exit));
    const absent = PROGRAMS.find((program) => !isExecutable(pathIn(dir, program)));
    if (absent) throw installer.failure(`did not install ${FILE_NAMES[absent]}`);
    await writeFile(markerIn(dir), '');
  },
};
