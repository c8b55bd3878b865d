import { FUNCTIONS } from '../../functions/index.ts';
import { jobs, namespaces, pods } from '../../shared/kube/kinds.ts';
import { LABEL } from '../../shared/resources/names.ts';
import { eventually } from '../support/eventually.ts';
import { forgedTransferRequest } from '../support/forged-event.ts';
import { OUTSIDE, OUTSIDER_URL, RealCluster } from './cluster.ts';

const PATIENTLY = { timeoutMs: 600_000 };
const OURS = `${LABEL.partOf}=switchyard`;
const TOPOLOGY = [LABEL.region, LABEL.zone, LABEL.site];

const cluster = new RealCluster();
const system = () => cluster.lab.settings.systemNamespace;
const ourPods = async () => (await cluster.client.list(pods, { labelSelector: OURS })).items;
const ourJobs = async () => (await cluster.client.list(jobs, { labelSelector: OURS })).items;

// The tests run in order, and tell one story.
beforeAll(() =>
  cluster.connect({
    gnoi: { enableSoftwareUpgrade: true, pollIntervalSeconds: 2 },
    topology: {
      workerAccounts: { networkManagement: { accessMode: 'readWrite' } },
      policy: {
        requiredTopologyKeys: TOPOLOGY,
        projectedTopologyKeys: TOPOLOGY,
        domainMaxUnavailable: { [LABEL.site]: 1 },
      },
    },
    workloads: { defaults: { scaleDownDelaySeconds: 0, resources: { requests: { cpu: '10m' } } } },
    subscriptions: [
      { name: 'all', service: { namespace: OUTSIDE, name: 'outsider', path: '/configured' } },
    ],
  }),
);
afterAll(() => cluster.cleanUp());

test('preflight passes, and one apply installs everything under the restricted level', async () => {
  await cluster.switchyard('preflight');
  await cluster.startOutsider();
  await cluster.switchyard('synth');
  for (const name of [system(), cluster.namespace]) {
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await cluster.client.create(namespaces, { metadata: { name, labels } });
  }

  await cluster.run('apply', '--validate=strict', '-f', cluster.manifests);
  await cluster.untilReady(system(), 'ksvc,broker,trigger', '--all');
  await cluster.untilReady(cluster.namespace, 'ksvc,jobsink', '--all');
  await eventually(() => cluster.switchyard('preflight'), PATIENTLY);
});

test('a second apply has no diff, client-side or server-side', async () => {
  expect(await cluster.run('diff', '-f', cluster.manifests)).toBe('');
  const revisions = () => cluster.run('get', 'revisions', '-A', '-l', OURS, '-o', 'name');
  const before = await revisions();
  const lines = (await cluster.run('apply', '-f', cluster.manifests)).trim().split('\n');
  // kubectl calls every PodDisruptionBudget configured, changed or not.
  expect(lines.filter((line) => !/^poddisruptionbudget| unchanged$/.test(line))).toEqual([]);
  // The first server-side apply rewrites kubectl's own annotation.
  await cluster.run('apply', '--server-side', '-f', cluster.manifests);
  expect(await cluster.run('diff', '--server-side', '-f', cluster.manifests)).toBe('');
  expect(await revisions()).toBe(before);
});

test('a process is not root, cannot write, and finds its compile cache', async () => {
  const script = `
    const caches = fs.readdirSync('/app/build/functions').filter((name) => name.endsWith('.cache'));
    try { fs.writeFileSync('/app/new', '') } catch ({ code }) {
      console.log(JSON.stringify({ code, uid: process.getuid(), entries: caches.length }));
    }`;
  const bridge = `deployment/${cluster.lab.settings.name}-bridge`;
  const seen = JSON.parse(
    await cluster.run('exec', '-n', system(), bridge, '--', 'node', '--eval', script),
  );
  expect(seen).toMatchObject({ code: 'EROFS', uid: 65532 });
  expect(seen.entries).toBeGreaterThan(FUNCTIONS.length);
});

test('switches enroll', async () => {
  await cluster.apply({
    apiVersion: 'eventing.knative.dev/v1',
    kind: 'Trigger',
    metadata: { namespace: system(), name: 'plain' },
    spec: {
      broker: cluster.lab.settings.name,
      filters: [{ prefix: { type: 'dev.switchyard.campaign.' } }],
      subscriber: { uri: `${OUTSIDER_URL}/plain` },
    },
  });
  await cluster.untilReady(system(), 'trigger/plain');
  await cluster.applyFleet();
  await eventually(() => cluster.untilEnrolled(), PATIENTLY);
});

test('a campaign finishes through the JobSink, and a forged event starts no transfer', async () => {
  const [canary, second, bystander] = cluster.names;
  await cluster.apply(await cluster.rolloutManifest('spring', [canary!, second!]));
  await cluster.untilPhase('spring', 'AwaitingApproval', PATIENTLY.timeoutMs);
  await cluster.approve('spring');
  await cluster.untilPhase('spring', 'Succeeded', PATIENTLY.timeoutMs);
  const upgrades = await cluster.upgradesOf('spring');
  for (const { status } of upgrades) expect(status!.transfer!.pod!.name).toMatch(/-transfer/);

  const earlier = (await ourJobs()).map(({ metadata }) => metadata.uid);
  const url = await cluster.kubectl('get', 'jobsink', '-o', 'jsonpath={..status.address.url}');
  const event = forgedTransferRequest(upgrades[0]!);
  expect(await cluster.outsider('/post', { url, event })).toBe(202);
  await eventually(async () => {
    const started = (await ourJobs()).filter(({ metadata }) => !earlier.includes(metadata.uid));
    expect(started).toMatchObject([{ status: { succeeded: 1 } }]);
  }, PATIENTLY);

  const upgraded = { reboots: 1, transfers: 1, version: expect.stringMatching(/^17\.15\.04/) };
  expect(await cluster.switches()).toMatchObject({
    [canary!]: upgraded,
    [second!]: upgraded,
    [bystander!]: { reboots: 0, transfers: 0 },
  });
});

test('both subscribers have their facts, with no gap in any sequence', async () => {
  const rollout = await cluster.rollout('spring');
  const devices = await Promise.all(cluster.names.map((name) => cluster.device(name)));
  const expected = {
    '/configured': [rollout, ...devices, ...(await cluster.upgradesOf('spring'))],
    '/plain': [rollout],
  };
  await eventually(async () => {
    const received = await cluster.outsider<Record<string, { id: string }[]>>('/');
    for (const [path, objects] of Object.entries(expected)) {
      const ids = objects.flatMap(({ metadata, status }) =>
        Array.from(
          { length: status!.facts!.at(-1)!.sequence },
          (_, n) => `${metadata.uid}-${n + 1}`,
        ),
      );
      expect(ids.length).toBeGreaterThan(3);
      expect(received[path]!.map(({ id }) => id)).toEqual(expect.arrayContaining(ids));
    }
  });
});

test('functions go to zero, and come back for a change', async () => {
  const running = async () =>
    (await ourPods())
      .filter(({ status }) => status?.phase !== 'Succeeded')
      .map(({ metadata }) => metadata.labels![LABEL.appName])
      .sort();
  await eventually(
    async () => expect(await running()).toEqual(['bridge', 'bridge', 'observe']),
    PATIENTLY,
  );

  const [name] = cluster.names;
  await cluster.kubectl('patch', 'cvk', name!, '--type=merge', '-p', 'spec: {labels: {rack: a7}}');
  await eventually(async () =>
    expect((await cluster.node(name!))!.metadata.labels).toMatchObject({ rack: 'a7' }),
  );
  expect(await running()).toContain('projection');
  for (const { spec, status } of await ourPods()) {
    expect(cluster.names).not.toContain(spec!.nodeName);
    for (const container of status?.containerStatuses ?? []) expect(container.restartCount).toBe(0);
  }
});
