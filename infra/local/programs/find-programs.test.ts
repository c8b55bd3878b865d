import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { create as createTar } from 'tar';
import { findPrograms } from './find-programs.ts';
import { FILE_NAMES } from './programs.ts';

const NAMES = Object.values(FILE_NAMES);
const ETCD_FOLDER = `etcd-v3.6.5-linux-${process.arch === 'x64' ? 'amd64' : process.arch}`;

let root: string;
let mirror: Server;
let env: NodeJS.ProcessEnv;
let requests: string[];
let faults: Record<string, 'tampered' | 'truncated' | 'absent'>;

function script(path: string, body: string) {
  const file = join(root, path);
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, `#!/bin/sh\nPATH=/usr/bin:/bin\n${body}\n`, { mode: 0o755 });
  return file;
}

/** Stands in for an installer: records its arguments, fills the prefix, then runs `ending`. */
function installer(name: string, ending = '') {
  script(
    `bin/${name}`,
    `echo "$@" >> '${root}/installs'; mkdir "$5" "$5/bin" || exit 1
     for name in ${NAMES.join(' ')}; do cp "$0" "$5/bin/$name"; done; ${ending}`,
  );
  return () => fs.readFileSync(join(root, 'installs'), 'utf8').trim().split('\n');
}

const sha256 = (content: string | Buffer) => createHash('sha256').update(content).digest('hex');

function published(name: string): string | Buffer {
  const archive = `${ETCD_FOLDER}.tar.gz`;
  if (name === archive) return fs.readFileSync(join(root, archive));
  if (name === 'SHA256SUMS') {
    return `${sha256('')}  other.zip\n${sha256(published(archive))}  ${archive}\n`;
  }
  return name.endsWith('.sha256') ? sha256(published(basename(name, '.sha256'))) : `real ${name}`;
}

beforeEach(async () => {
  root = fs.mkdtempSync(join(tmpdir(), 'switchyard programs-'));
  requests = [];
  faults = {};
  script(`${ETCD_FOLDER}/etcd`, 'real etcd');
  const file = join(root, `${ETCD_FOLDER}.tar.gz`);
  await createTar({ file, cwd: root, gzip: true }, [ETCD_FOLDER]);

  mirror = createServer((request, response) => {
    const name = basename(request.url!);
    requests.push(request.url!);
    if (faults[name] === 'absent') response.writeHead(404).end();
    else if (faults[name] === 'truncated') response.write('re', () => response.destroy());
    else response.end(faults[name] === 'tampered' ? 'tampered' : published(name));
  });
  await once(mirror.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(mirror.address() as AddressInfo).port}`;
  env = {
    PATH: join(root, 'bin'),
    SWITCHYARD_CACHE_DIR: join(root, 'cache'),
    SWITCHYARD_KUBERNETES_MIRROR: `${url}/kubernetes/`,
    SWITCHYARD_ETCD_MIRROR: `${url}/etcd`,
  };
});

afterEach(() => {
  mirror.close().closeAllConnections();
  fs.rmSync(root, { recursive: true });
});

test('each program comes from the first place that has a new enough one', async () => {
  const etcd = script('assets/etcd', 'echo etcd Version: 3.5.21');
  const apiServer = script('assets/kube-apiserver', 'echo Kubernetes v1.35.0');
  script('bin/kube-apiserver', 'echo Kubernetes v1.34.0');
  script('assets/kubectl', 'echo Client Version: v1.9.0');
  const kubectl = script('bin/kubectl', 'echo Client Version: v1.34.0');
  script('bin/kube-scheduler', 'echo Kubernetes v1.33.9');
  script('bin/kube-controller-manager', 'exit 1');

  const programs = await findPrograms({ env: { ...env, KUBEBUILDER_ASSETS: dirname(etcd) } });

  expect(programs).toMatchObject({ etcd, apiServer, kubectl });
  expect(fs.readFileSync(programs.scheduler, 'utf8')).toBe('real kube-scheduler');
  expect(fs.readFileSync(programs.controllerManager, 'utf8')).toBe('real kube-controller-manager');
  expect(requests).toHaveLength(4);
});

test('callers that arrive together share one installation from conda-forge', async () => {
  const installs = installer('mamba', 'sleep 0.2');

  const [first, second] = await Promise.all([findPrograms({ env }), findPrograms({ env })]);

  expect(second).toEqual(first);
  expect(first.etcd).toMatch(/conda-forge\/bin\/etcd$/);
  expect(installs()).toEqual([expect.stringContaining('--override-channels -c conda-forge')]);
  expect(requests).toEqual([]);
});

test('an interrupted installation is never used, and is made again', async () => {
  installer('micromamba', 'echo solving; kill -9 $$');
  faults.SHA256SUMS = 'absent';
  await expect(findPrograms({ env })).rejects.toThrow(/micromamba was ended by SIGKILL.*\nsolving/);

  const installs = installer('micromamba');
  expect((await findPrograms({ env })).etcd).toMatch(/conda-forge\/bin\/etcd$/);
  expect(installs()).toHaveLength(2);
});

test('releases are downloaded once, into the user cache', async () => {
  const messages: string[] = [];
  const options = {
    env: { ...env, SWITCHYARD_CACHE_DIR: '', XDG_CACHE_HOME: join(root, 'xdg') },
    onProgress: (message: string) => messages.push(message),
  };

  const programs = await findPrograms(options);
  expect(await findPrograms(options)).toEqual(programs);

  expect(programs.etcd).toContain(join(root, 'xdg', 'switchyard'));
  expect(fs.readFileSync(programs.etcd, 'utf8')).toContain('real etcd');
  expect(fs.statSync(programs.kubectl).mode & 0o777).toBe(0o755);
  expect(requests).toHaveLength(10);
  expect(requests).toContain(`/etcd/v3.6.5/${ETCD_FOLDER}.tar.gz`);
  expect(requests.at(-1)).toMatch(/^\/kubernetes\/v1\.34\.\d+\/bin\/linux\/\w+\/kubectl$/);
  expect(messages).toHaveLength(5);
});

test.each([
  ['kubectl', 'tampered', /kubectl has SHA-256 \w+, but \w+ is published/],
  [`${ETCD_FOLDER}.tar.gz`, 'tampered', /tar\.gz has SHA-256/],
  ['kubectl.sha256', 'tampered', /has no SHA-256 for/],
  ['kubectl', 'truncated', /kubectl broke off/],
  ['kubectl', 'absent', /kubectl answered HTTP 404/],
] as const)('%s, when %s, is refused and not cached', async (name, fault, reason) => {
  faults[name] = fault;
  await expect(findPrograms({ env })).rejects.toThrow(reason);

  faults = {};
  const programs = await findPrograms({ env });
  expect(fs.readFileSync(programs.kubectl, 'utf8')).toBe('real kubectl');
  expect(fs.readFileSync(programs.etcd, 'utf8')).toContain('real etcd');
});

test('when no source can serve, the error says why and what to install', async () => {
  script('bin/etcd', 'echo etcd Version: 3.6.0');
  const withPassword = env.SWITCHYARD_KUBERNETES_MIRROR!.replace('//', '//me:hunter2@');
  env.SWITCHYARD_KUBERNETES_MIRROR = withPassword;

  const message = await findPrograms({ env }).catch(String);

  expect(message).toMatch(/needs kube-apiserver, kube-controller-manager, kube-scheduler, kubectl/);
  expect(message).toContain('none of micromamba, mamba, conda is on PATH');
  expect(message).toContain('remove the credentials');
  expect(message).toContain('Install micromamba');
  expect(message).not.toContain('hunter2');
});
