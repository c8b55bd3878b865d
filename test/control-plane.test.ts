import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  startControlPlane,
  type ControlPlane,
} from '../infra/local/control-plane/control-plane.ts';
import { kubectl } from '../infra/local/control-plane/kubectl.ts';
import { findPrograms, type Programs } from '../infra/local/programs/find-programs.ts';
import { KubeClient } from '../shared/kube/client.ts';
import { configMaps, nodes, pods } from '../shared/kube/kinds.ts';
import { INSTALL_TIMEOUT_MS } from './support/control-plane.ts';
import { eventually } from './support/eventually.ts';
import { processTable } from './support/process-table.ts';

const root = mkdtempSync(join(tmpdir(), 'switchyard plane-'));
let programs: Programs;
let plane: ControlPlane | undefined;

beforeAll(async () => {
  programs = await findPrograms();
}, INSTALL_TIMEOUT_MS);

afterAll(async () => {
  await plane?.stop();
  rmSync(root, { recursive: true });
});

const processesOf = (dir: string) => processTable().filter(({ command }) => command.includes(dir));
const note = (name: string) => ({ namespace: 'default', name });

describe('one lab folder, from its first start to its third', () => {
  const dir = join(root, 'lab');

  beforeAll(async () => {
    plane = await startControlPlane({ dir, programs });
  });

  test('a Deployment gets a scheduled Pod, which is collected with it', async () => {
    const { client } = plane!;
    const node = await client.create(nodes, {
      metadata: { name: 'worker' },
      status: {
        allocatable: { pods: '10' },
        conditions: [{ type: 'Ready', status: 'True' }],
      },
    });
    await kubectl(plane!, ['create', 'deployment', 'web', '--image=web']);

    await eventually(async () => {
      const { items } = await client.list(pods);
      expect(items.map((pod) => pod.spec?.nodeName)).toEqual([node.metadata.name]);
    });
    await kubectl(plane!, ['delete', 'deployment', 'web']);
    await eventually(async () => {
      expect((await client.list(pods)).items[0]?.metadata.deletionTimestamp).toBeDefined();
    });
    expect(await kubectl(plane!, ['get', 'serviceaccounts', '-n', 'kube-system'])).toContain(
      'replicaset-controller',
    );
  });

  test('RBAC and NodeRestriction hold', async () => {
    const stranger = new KubeClient(await plane!.connectionFor('stranger'));
    await expect(stranger.list(nodes)).rejects.toThrow('User "stranger" cannot list');

    const kubelet = new KubeClient(await plane!.connectionFor('system:node:a', ['system:nodes']));
    await kubelet.create(nodes, { metadata: { name: 'a' } });
    await expect(kubelet.create(nodes, { metadata: { name: 'b' } })).rejects.toThrow(
      'is not allowed to modify node "b"',
    );
  });

  test('kubectl reads its input, reports its errors and caches in the folder', async () => {
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: note('kept') });
    expect(await kubectl(plane!, ['create', '-f', '-'], { input })).toContain('kept created');
    await expect(kubectl(plane!, ['get', 'node', 'absent'])).rejects.toThrow('"absent" not found');
    expect(readdirSync(join(dir, 'control-plane', 'kubectl-cache'))).toContain('discovery');
  });

  test('everything listens on loopback, and no cluster user can reach etcd', async () => {
    const sockets = execFileSync('ss', ['-Hltunp'], { encoding: 'utf8' }).split('\n');
    const addresses = processesOf(dir)
      .flatMap(({ pid }) => sockets.filter((line) => line.includes(`pid=${pid},`)))
      .map((line) => line.split(/\s+/)[4]!);
    expect(addresses).toEqual(Array(3).fill(expect.stringMatching(/^127\.0\.0\.1:/)));

    const admin = await plane!.connectionFor('admin', ['system:masters']);
    const ca = readFileSync(join(dir, 'control-plane', 'credentials', 'etcd-ca.crt'));
    for (const address of addresses.filter((each) => !plane!.server.endsWith(each))) {
      for (const tls of [{ ca }, { ...admin.tls, ca }]) {
        const client = new KubeClient({ ...admin, server: `https://${address}`, tls });
        await expect(client.call({ method: 'GET', path: '/version' })).rejects.toMatchObject({
          code: expect.stringMatching(/^ERR_SSL_.*ALERT|^ECONNRESET|^EPIPE/),
        });
      }
    }
    expect(statSync(plane!.kubeconfig).mode & 0o777).toBe(0o600);
    expect(statSync(join(dir, 'control-plane')).mode & 0o777).toBe(0o700);
  });

  test('a watch of a quiet kind opens without a resourceVersion', async () => {
    await plane!.client.create(configMaps, { metadata: note('moves-the-revision') });
    const path = '/apis/scheduling.k8s.io/v1/priorityclasses';
    const watch = await plane!.client.open({ method: 'GET', path, query: { watch: 'true' } });

    const [first] = await once(watch, 'data');
    watch.destroy();

    expect(String(first)).toMatch(/^{"type":"ADDED"/);
  });

  test('a second control plane on the folder is refused', async () => {
    await expect(startControlPlane({ dir, programs })).rejects.toThrow(`${dir} is in use`);
  });

  test('a restart of etcd loses nothing', async () => {
    await plane!.restartEtcd();
    expect(await plane!.client.get(configMaps, note('kept'))).toBeDefined();
  });

  test('a stop with a watch open leaves no process, and is no failure', async () => {
    const path = '/api/v1/nodes';
    const watch = await plane!.client.open({ method: 'GET', path, query: { watch: 'true' } });
    watch.on('error', () => undefined).resume();
    expect(processesOf(dir)).toHaveLength(4);

    await plane!.stop();

    expect(processesOf(dir)).toEqual([]);
    const children = processTable().filter(({ parent }) => parent === process.pid);
    expect(children.filter(({ command }) => command.includes('watchdog'))).toEqual([]);
    expect(await Promise.race([plane!.failed, Promise.resolve('no failure')])).toBe('no failure');
  });

  test('SIGKILL of the parent leaves no process', async () => {
    const module = new URL('../infra/local/control-plane/control-plane.ts', import.meta.url);
    const source = `
      import { startControlPlane } from ${JSON.stringify(module)};
      const { client } = await startControlPlane(${JSON.stringify({ dir, programs })});
      await client.create(${JSON.stringify(configMaps)}, ${JSON.stringify({ metadata: note('last') })});
      console.log('ready');`;
    const parent = spawn(process.execPath, ['--import', 'tsx', '--input-type=module'], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    parent.stdin.end(source);
    await Promise.race([once(parent.stdout, 'data'), once(parent, 'exit')]);
    const children = processTable().filter((each) => each.parent === parent.pid);
    const components = processesOf(dir);

    parent.kill('SIGKILL');

    expect(components).toHaveLength(4);
    await eventually(
      () => {
        const left = processTable().filter(({ pid }) => children.some((each) => each.pid === pid));
        expect(left).toEqual([]);
      },
      { timeoutMs: 10_000 },
    );
  });

  test('it resumes with its data, its port and its authority', async () => {
    const firstRun = plane!;
    plane = await startControlPlane({ dir, programs, controllers: false });

    expect(plane.server).toBe(firstRun.server);
    expect(await firstRun.client.get(configMaps, note('kept'))).toBeDefined();
    expect(await firstRun.client.get(configMaps, note('last'))).toBeDefined();
  });

  test('a component that dies is reported', async () => {
    const etcd = processesOf(dir).find(({ command }) => command.includes('--data-dir'))!;
    process.kill(etcd.pid, 'SIGKILL');

    expect((await plane!.failed).message).toMatch(/^etcd was ended by SIGKILL/);
  });
});

test('a failed start quotes the log, and leaves neither process nor lock', async () => {
  const dir = join(root, 'broken');
  const apiServer = join(root, 'broken-server');
  writeFileSync(apiServer, '#!/bin/sh\necho unknown flag >&2\nexit 2\n', { mode: 0o755 });
  const start = () => startControlPlane({ dir, programs: { ...programs, apiServer } });

  await expect(start()).rejects.toThrow(/kube-apiserver exited with code 2.*\nunknown flag$/);
  expect(processesOf(dir)).toEqual([]);

  writeFileSync(join(dir, 'control-plane', 'authorities.json'), '{"cluster":');
  await expect(start()).rejects.toThrow('authorities.json is damaged. Delete it');
});
