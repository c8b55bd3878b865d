import { jest } from '@jest/globals';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { brokers, deployments, jobSinks, services, triggers } from '../infra/local/runner/kinds.ts';
import { Volumes } from '../infra/local/runner/kubelet/volumes.ts';
import { startRunner, type Runner } from '../infra/local/runner/runner.ts';
import { KubeClient } from '../shared/kube/client.ts';
import { inClusterConnection, SERVICE_ACCOUNT_DIR } from '../shared/kube/connection.ts';
import { jobs, namespaces, nodes, pods, secrets, serviceAccounts } from '../shared/kube/kinds.ts';
import { PACKAGE_ROOT } from '../shared/package/root.ts';
import { useControlPlane } from './support/control-plane.ts';
import { eventually } from './support/eventually.ts';

const IMAGE = 'dev.local/fixture';
const IDLE_MS = 1_000;
const namespace = 'shop';

const cluster = useControlPlane();
const dir = mkdtempSync(join(tmpdir(), 'switchyard-runner-'));
let runner: Runner;

async function start() {
  const image = { reference: IMAGE, mounts: { '/app': PACKAGE_ROOT } };
  runner = await startRunner({ dir, plane: cluster.plane, image, idleMs: IDLE_MS });
}

function template(app: string, spec = {}, container = {}) {
  const command = ['node', '/app/test/fixtures/runner-server.js'];
  return {
    metadata: { labels: { 'app.kubernetes.io/name': app } },
    spec: {
      serviceAccountName: 'fixture',
      containers: [{ name: 'main', image: IMAGE, command, ...container }],
      ...spec,
    },
  };
}

function create(resource, name: string, spec) {
  return cluster.client.create(resource, { metadata: { namespace, name }, spec });
}

function createPod(name: string, spec = {}, container = {}) {
  const { metadata, ...pod } = template(name, spec, container);
  return cluster.client.create(pods, { metadata: { ...metadata, namespace, name }, ...pod });
}

function statusOf(resource, name: string, ready: object = { status: 'True' }) {
  return eventually(async () => {
    const { metadata, status } = await cluster.client.get(resource, { namespace, name });
    expect(status).toMatchObject({ observedGeneration: metadata.generation, conditions: [ready] });
    return status;
  });
}

async function serve(name: string, spec = {}, container = {}): Promise<string> {
  await create(services, name, { template: template(name, spec, container) });
  return (await statusOf(services, name)).address.url;
}

async function publish(url: string, id: string, type = 'order') {
  const headers = { 'content-type': 'application/cloudevents+json' };
  const body = JSON.stringify({ specversion: '1.0', source: '/test', id, type, data: { id } });
  return (await fetch(url, { method: 'POST', headers, body })).status;
}

const ask = async (url: string) => (await fetch(url)).json();
const podNamed = (name: string) => cluster.client.get(pods, { namespace, name });
const logOf = (app: string) => readFileSync(join(dir, 'logs', `${namespace}.${app}.log`), 'utf8');
const isAlive = (pid: number) => {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
};
const running = (name: string) =>
  eventually(async () => {
    expect((await podNamed(name))?.status?.containerStatuses?.[0]?.ready).toBe(true);
    expect(runner.pidsOf(namespace, name)).toHaveLength(1);
    return runner.pidsOf(namespace, name)[0]!;
  });

/** Every test then also proves who creates what. */
async function admitOnlyKnativeCreators() {
  const creators = {
    deployments: ['knative-serving:controller'],
    jobs: ['knative-eventing:job-sink', 'knative-eventing:eventing-webhook'],
  };
  const resources = Object.keys(creators);
  const rule = { apiGroups: ['*'], apiVersions: ['*'], operations: ['CREATE'], resources };
  const expression = `${JSON.stringify(creators)}[request.resource.resource].exists(account,
    request.userInfo.username == 'system:serviceaccount:' + account)`;
  const specs = {
    validatingadmissionpolicies: {
      matchConstraints: { resourceRules: [rule] },
      validations: [{ expression, message: 'not Knative' }],
    },
    validatingadmissionpolicybindings: { policyName: 'creators', validationActions: ['Deny'] },
  };
  for (const [plural, spec] of Object.entries(specs)) {
    const path = `/apis/admissionregistration.k8s.io/v1/${plural}`;
    const body = { metadata: { name: 'creators' }, spec };
    await cluster.client.call({ method: 'POST', path, body });
  }
  const spec = { template: template('probe', { restartPolicy: 'Never' }) };
  const probe = {
    method: 'POST',
    path: '/apis/batch/v1/namespaces/default/jobs',
    query: { dryRun: 'All' },
    body: { metadata: { name: 'probe' }, spec },
  } as const;
  await eventually(() => expect(cluster.client.call(probe)).rejects.toThrow('not Knative'));
}

beforeAll(async () => {
  await Promise.all([start(), admitOnlyKnativeCreators()]);
  await cluster.client.create(namespaces, { metadata: { name: namespace } });
  await cluster.client.create(serviceAccounts, { metadata: { namespace, name: 'fixture' } });
  await create(brokers, 'default', {});
  await statusOf(brokers, 'default');
});

// Suite hooks run in the order of their definition, so the control plane has stopped by now.
afterAll(async () => {
  await runner.stop();
  rmSync(dir, { recursive: true, force: true });
});

describe('serving', () => {
  test('a Service starts on demand, outlasts a slow request, and returns to zero', async () => {
    const url = await serve('lazy');
    expect(runner.stats()['shop/lazy']).toEqual({ requests: 0, starts: 0, replicas: 0 });

    const first = await ask(`${url}/?sleepMs=${IDLE_MS * 2}`);
    await eventually(async () => expect(await podNamed(first.env.HOSTNAME)).toBeUndefined());
    expect(isAlive(first.pid)).toBe(false);

    expect((await ask(url)).pid).not.toBe(first.pid);
    expect(runner.stats()['shop/lazy']).toEqual({ requests: 2, starts: 2, replicas: 1 });
  });

  test('a process gets only its own environment, and a token that ends with its Pod', async () => {
    const broker = 'http://broker-ingress.knative-eventing.svc.cluster.local/shop/default';
    const env = [
      { name: 'SERVICE_ACCOUNT_DIR', value: SERVICE_ACCOUNT_DIR },
      { name: 'K_SINK', value: broker },
      { name: 'POD_UID', valueFrom: { fieldRef: { fieldPath: 'metadata.uid' } } },
    ];
    const url = await serve('whoami', {}, { env });
    const keepUp = new AbortController();
    const held = fetch(`${url}/?sleepMs=60000`, { signal: keepUp.signal }).catch(() => undefined);
    const { env: seen } = await ask(url);
    expect(seen).toMatchObject({
      K_SINK: runner.brokerUrl(namespace, 'default'),
      K_REVISION: 'whoami-00001',
      HOST: '127.0.0.1',
    });
    expect(seen.PATH).toBeUndefined();

    const connection = inClusterConnection(seen);
    const headers = await connection.headers(false);
    const client = new KubeClient({ ...connection, headers: () => Promise.resolve(headers) });
    const review = () =>
      client.call<{ status: { userInfo: object } }>({
        method: 'POST',
        path: '/apis/authentication.k8s.io/v1/selfsubjectreviews',
        body: { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' },
      });
    expect((await review()).status.userInfo).toMatchObject({
      username: 'system:serviceaccount:shop:fixture',
      extra: {
        'authentication.kubernetes.io/pod-uid': [seen.POD_UID],
        'authentication.kubernetes.io/node-name': ['lab'],
      },
    });

    keepUp.abort();
    await held;
    await eventually(() => expect(review()).rejects.toMatchObject({ status: 401 }));
    expect(existsSync(seen.SERVICE_ACCOUNT_DIR)).toBe(false);
    client.close();
  });

  test('a request past the timeout gets 504', async () => {
    const url = await serve('slow', { timeoutSeconds: 2 });
    expect((await fetch(`${url}/?sleepMs=60000`)).status).toBe(504);
  });

  test('a deleted Pod finishes its open request, and is replaced', async () => {
    const url = await serve('phoenix');
    const first = await ask(url);
    const open = fetch(`${url}/?sleepMs=2000`);
    await eventually(() => expect(logOf('phoenix')).toContain('sleepMs=2000'));
    await cluster.client.delete(pods, (await podNamed(first.env.HOSTNAME))!);

    await eventually(async () => expect((await ask(url)).pid).not.toBe(first.pid));
    expect((await open).status).toBe(200);
  });

  test('a new template retires the old revision, and min-scale needs no request', async () => {
    const url = await serve('rolling');
    const metadata = { annotations: { 'autoscaling.knative.dev/min-scale': '2' } };
    const key = { namespace, name: 'rolling' };
    const patch = { spec: { template: { metadata } } };
    await cluster.client.patch(services, key, patch, { type: 'merge' });

    await eventually(() => expect(runner.pidsOf(namespace, 'rolling')).toHaveLength(2));
    expect((await ask(url)).env.K_REVISION).toBe('rolling-00002');
    const names = async () => {
      const labelSelector = 'serving.knative.dev/service=rolling';
      const { items } = await cluster.client.list(deployments, { labelSelector });
      return items.map((deployment) => deployment.metadata.name);
    };
    await eventually(async () => expect(await names()).toEqual(['rolling-00002-deployment']));

    await cluster.client.delete(services, (await cluster.client.get(services, key))!);
    await eventually(() => expect(runner.pidsOf(namespace, 'rolling')).toEqual([]));
    expect((await fetch(url)).status).toBe(404);
  });

  test('a Service that sets a reserved variable is not Ready', async () => {
    const env = [{ name: 'PORT', value: '1' }];
    await create(services, 'greedy', { template: template('greedy', {}, { env }) });
    const { conditions } = await statusOf(services, 'greedy', { status: 'False' });
    expect(conditions[0].message).toContain('PORT');
  });
});

describe('eventing', () => {
  const ref = ({ apiVersion, kind }, name: string) => ({ ref: { apiVersion, kind, name } });

  test('a Trigger waits for its Service, then wakes it for matching events only', async () => {
    const filters = [{ exact: { type: 'wake' } }];
    await create(triggers, 'sleeper', { filters, subscriber: ref(services, 'sleeper') });
    await statusOf(triggers, 'sleeper', { reason: 'DestinationNotFound' });
    await serve('sleeper');
    await statusOf(triggers, 'sleeper');

    const url = runner.brokerUrl(namespace, 'default');
    expect(await publish(url, 'ignored', 'other')).toBe(202);
    expect(await publish(url, 'wanted', 'wake')).toBe(202);
    expect(logOf('sleeper')).toBe('POST wanted\n');
  });

  test('a JobSink runs one Job for each distinct event', async () => {
    const job = { spec: { template: template('batch', { restartPolicy: 'Never' }) } };
    await create(jobSinks, 'batch', { job });
    const filter = { attributes: { type: 'order' } };
    await create(triggers, 'batch', { filter, subscriber: ref(jobSinks, 'batch') });
    await Promise.all([statusOf(jobSinks, 'batch'), statusOf(triggers, 'batch')]);

    for (const id of ['a', 'b', 'a']) {
      expect(await publish(runner.brokerUrl(namespace, 'default'), id)).toBe(202);
    }
    await eventually(async () => {
      const { items } = await cluster.client.list(jobs, { namespace });
      expect(items.map(({ status }) => status?.succeeded)).toEqual([1, 1]);
    });
    const events = logOf('batch').trim().split('\n');
    expect(events.map((line) => JSON.parse(line).data.id).sort()).toEqual(['a', 'b']);
  });
});

describe('the kubelet', () => {
  const readinessProbe = { tcpSocket: { port: 8080 } };

  test('a Pod stays until its process is gone, even one that ignores SIGTERM', async () => {
    const env = [{ name: 'IGNORE_SIGTERM', value: '1' }];
    const grace = { terminationGracePeriodSeconds: 600 };
    const pod = await createPod('stubborn', grace, { env, readinessProbe });
    const pid = await running('stubborn');

    await cluster.client.delete(pods, pod);
    await eventually(() => expect(logOf('stubborn')).toBe('ignored SIGTERM\n'));
    await sleep(500);
    expect((await podNamed('stubborn'))?.status?.phase).toBe('Running');
    expect(isAlive(pid)).toBe(true);

    await cluster.client.delete(pods, pod, { gracePeriodSeconds: 1 });
    await eventually(async () => {
      expect((await podNamed('stubborn'))?.status?.phase).not.toBe('Running');
    });
    expect(isAlive(pid)).toBe(false);
    await eventually(async () => expect(await podNamed('stubborn')).toBeUndefined());
  });

  test('a killed process restarts, but not while it is held', async () => {
    await createPod('held');
    const pid = await running('held');
    const release = runner.holdPods(namespace, 'held');
    process.kill(pid, 'SIGKILL');
    const container = async () => (await podNamed('held'))?.status?.containerStatuses?.[0];
    await eventually(async () => {
      expect((await container())?.lastState?.terminated?.exitCode).toBe(137);
    });
    await sleep(500);
    expect(runner.pidsOf(namespace, 'held')).toEqual([]);

    release();
    expect(await running('held')).not.toBe(pid);
    expect((await container())?.restartCount).toBe(1);
  });

  test('a Pod waits for its Secret, and then finds it as files', async () => {
    const volumes = [{ name: 'key', secret: { secretName: 'late' } }];
    const command = ['node', '-p', 'fs.readFileSync(process.argv[1], "utf8")', '/etc/key/word'];
    const volumeMounts = [{ name: 'key', mountPath: '/etc/key' }];
    await createPod('reader', { volumes, restartPolicy: 'Never' }, { command, volumeMounts });
    await eventually(async () => {
      const state = (await podNamed('reader'))?.status?.containerStatuses?.[0]?.state;
      expect(state?.waiting?.message).toContain('Secret "late" does not exist');
    });

    const metadata = { namespace, name: 'late' };
    await cluster.client.create(secrets, { metadata, stringData: { word: 'found' } });
    await eventually(async () =>
      expect((await podNamed('reader'))?.status?.phase).toBe('Succeeded'),
    );
    expect(logOf('reader')).toBe('found\n');
  });

  test('a token is renewed when it nears its end, and not before', async () => {
    const pod = await createPod('renewed');
    await running('renewed');
    const node = new KubeClient(
      await cluster.plane.connectionFor('system:node:lab', ['system:nodes']),
    );
    const volumes = new Volumes(join(dir, 'renewed'), node, cluster.plane.caCertificate);
    const folder = volumes.mountsOf(pod.spec!.containers[0]!)[SERVICE_ACCOUNT_DIR]!;
    const tokenAfter = async (minutes: number) => {
      const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + minutes * 60_000);
      await volumes.sync(pod).finally(() => clock.mockRestore());
      return readFileSync(join(folder, 'token'), 'utf8');
    };
    const first = await tokenAfter(0);
    expect(await tokenAfter(40)).toBe(first);
    expect(await tokenAfter(50)).not.toBe(first);
    node.close();
  });

  test('a Pod of another image stays Pending, and says why', async () => {
    await createPod('foreign', { nodeName: 'lab' }, { image: 'nginx' });
    await eventually(async () => {
      expect((await podNamed('foreign'))?.status).toMatchObject({
        phase: 'Pending',
        containerStatuses: [{ state: { waiting: { reason: 'ErrImageNeverPull' } } }],
      });
    });
    const node = await cluster.client.get(nodes, { name: 'lab' });
    expect(node?.spec?.taints?.map(({ key }) => key)).toEqual(['switchyard.dev/lab']);
  });

  test('a stop leaves no process; a resume keeps addresses and restarts what may restart', async () => {
    await createPod('daemon');
    await createPod('once', { restartPolicy: 'Never' });
    const pids = [await running('daemon'), await running('once')];
    const url = await serve('survivor');
    const brokerUrl = runner.brokerUrl(namespace, 'default');

    await runner.stop();
    expect(pids.filter(isAlive)).toEqual([]);
    await start();

    expect(runner.brokerUrl(namespace, 'default')).toBe(brokerUrl);
    await eventually(async () => expect((await fetch(url)).status).toBe(200));
    await running('daemon');
    await eventually(async () => expect((await podNamed('once'))?.status?.phase).toBe('Failed'));
    expect(runner.pidsOf(namespace, 'once')).toEqual([]);
  });
});
