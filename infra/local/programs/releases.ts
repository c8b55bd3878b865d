import { chmod, mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { downloadVerified } from './download.ts';
import { FILE_NAMES, KUBERNETES_MINOR, type Program, type Source } from './programs.ts';
import { isExecutable } from './search-path.ts';

const KUBERNETES_RELEASE = `v${KUBERNETES_MINOR}.3`;
const ETCD_RELEASE = 'v3.6.5';
const KUBERNETES_URL = 'https://dl.k8s.io/release';
const ETCD_URL = 'https://github.com/etcd-io/etcd/releases/download';

const GO_ARCHITECTURES: Partial<Record<string, string>> = { x64: 'amd64', ppc64: 'ppc64le' };
const ARCHITECTURE = GO_ARCHITECTURES[process.arch] ?? process.arch;

const pathIn = (dir: string, program: Program): string =>
  join(dir, 'releases', FILE_NAMES[program]);

/** A program is moved into place only once verified, so whatever is there is whole. */
export const releases: Source = {
  name: 'release downloads',

  cached: (dir, program) => (isExecutable(pathIn(dir, program)) ? pathIn(dir, program) : undefined),

  async install({ dir, env, onProgress }, programs) {
    if (process.platform !== 'linux' && programs.some((program) => program !== 'kubectl')) {
      throw new Error('Kubernetes publishes its servers for Linux only.');
    }
    const staging = join(dir, 'releases', 'partial');
    await mkdir(staging, { recursive: true });
    try {
      for (const [index, program] of programs.entries()) {
        const name = FILE_NAMES[program];
        onProgress(`Downloading ${name} (${index + 1} of ${programs.length})`);
        if (program === 'etcd') await fetchEtcd(staging, env);
        else await fetchKubernetesProgram(name, staging, env);
        await chmod(join(staging, name), 0o755);
        await rename(join(staging, name), pathIn(dir, program));
      }
    } finally {
      await rm(staging, { recursive: true, force: true });
    }
  },
};

function fetchKubernetesProgram(name: string, into: string, env: NodeJS.ProcessEnv): Promise<void> {
  const base = baseUrl(env.SWITCHYARD_KUBERNETES_MIRROR, KUBERNETES_URL);
  const url = `${base}/${KUBERNETES_RELEASE}/bin/${process.platform}/${ARCHITECTURE}/${name}`;
  return downloadVerified({ url, checksumUrl: `${url}.sha256`, destination: join(into, name) });
}

async function fetchEtcd(into: string, env: NodeJS.ProcessEnv): Promise<void> {
  const release = `${baseUrl(env.SWITCHYARD_ETCD_MIRROR, ETCD_URL)}/${ETCD_RELEASE}`;
  const folder = `etcd-${ETCD_RELEASE}-linux-${ARCHITECTURE}`;
  const archive = join(into, 'etcd.tar.gz');
  await downloadVerified({
    url: `${release}/${folder}.tar.gz`,
    checksumUrl: `${release}/SHA256SUMS`,
    destination: archive,
  });
  const { extract } = await import('tar');
  await extract({ file: archive, cwd: into, strip: 1, preserveOwner: false }, [`${folder}/etcd`]);
}

function baseUrl(mirror: string | undefined, official: string): string {
  return mirror ? mirror.replace(/\/+$/, '') : official;
}
