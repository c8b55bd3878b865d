import { FUNCTIONS } from '../../functions/index.ts';
import { jobs, namespaces, pods } from '../../shared/kube/kinds.ts';
import { LABEL } from '../../shared/resources/names.ts';
import { traceOf } from '../../shared/runtime/trace.ts';
import { eventually } from '../support/eventually.ts';
import { forgedTransferRequest } from '../support/forged-event.ts';
import { CONFIG, OURS, PATIENTLY, RealCluster } from './cluster.ts';
import { checkOnboarding, onboardingConfig } from './onboarding.ts';
import { OUTSIDER_URL } from './outsider.ts';
import { checkSenders } from './senders.ts';
import { checkSites } from './sites.ts';

const cluster = new RealCluster();
const config = { ...CONFIG, modules: { onboarding: onboardingConfig(), sites: { enabled: true } } };
const ourPods = async () => (await cluster.client.list(pods, { labelSelector: OURS })).items;
const ourJobs = async () => (await cluster.client.list(jobs, { labelSelector: OURS })).items;

// The tests run in order, and tell one story.
beforeAll(() => cluster.connect(config));
afterAll(() => cluster.cleanUp());

test('preflight passes, and one apply installs everything under the restricted level', async () => {
  await cluster.switchyard('preflight');
  await cluster.startOutsider(4);
  for (const name of [cluster.system, cluster.namespace]) {
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await cluster.client.create(namespaces, { metadata: { name, labels } });
  }
  await cluster.install();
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
    await cluster.run('exec', '-n', cluster.system, bridge, '--', 'node', '--eval', script),
  );
  expect(seen).toMatchObject({ code: 'EROFS', uid: 65532 });
  expect(seen.entries).toBeGreaterThan(FUNCTIONS.length);
});

test('switches enroll', async () => {
  await cluster.apply({
    apiVersion: 'eventing.knative.dev/v1',
    kind: 'Trigger',
    metadata: { namespace: cluster.system, name: 'plain' },
    spec: {
      broker: cluster.lab.settings.name,
      filters: [{ prefix: { type: 'dev.switchyard.campaign.' } }],
      subscriber: { uri: `${OUTSIDER_URL}/plain` },
    },
  });
  await cluster.untilReady(cluster.system, 'trigger/plain');
  await cluster.enrollFleet();
});

test('a campaign finishes through the JobSink, and a forged event starts no transfer', async () => {
  await cluster.startCampaign('spring', cluster.names.slice(0, 2));
  await cluster.untilPhase('spring', 'Succeeded', PATIENTLY.timeoutMs);
  const upgrades = await cluster.upgradesOf('spring');
  for (const { status } of upgrades) expect(status!.transfer!.pod!.name).toMatch(/-transfer/);

  const earlier = (await ourJobs()).map(({ metadata }) => metadata.uid);
  const url = await cluster.kubectl('get', 'jobsink', '-o', 'jsonpath={..status.address.url}');
  expect(await cluster.outsider.post(url, forgedTransferRequest(upgrades[0]!))).toBe(202);
  await eventually(async () => {
    const started = (await ourJobs()).filter(({ metadata }) => !earlier.includes(metadata.uid));
    expect(started).toMatchObject([{ status: { succeeded: 1 } }]);
  }, PATIENTLY);

  const upgraded = { reboots: 1, transfers: 1, version: expect.stringMatching(/^17\.15\.04/) };
  const untouched = { reboots: 0, transfers: 0 };
  const switches = await cluster.switches();
  const seen = cluster.names.map((name) => switches[name]);
  expect(seen).toMatchObject([upgraded, upgraded, untouched, untouched]);
});

test('both subscribers have their facts, with no gap in any sequence', async () => {
  const devices = await Promise.all(cluster.names.map((name) => cluster.device(name)));
  await cluster.untilReceived('/configured', [...devices, ...(await cluster.objectsOf('spring'))]);
  await cluster.untilReceived('/plain', [await cluster.rollout('spring')]);
});

test("a fact keeps its campaign's trace on its way through Knative", async () => {
  const trace = traceOf((await cluster.rollout('spring')).metadata);
  for (const { traceparent } of (await cluster.outsider.received())['/plain']!)
    expect(traceparent).toContain(trace.id);
});

test('a restart of the dispatcher stops no campaign, and a subscriber that is down misses nothing', async () => {
  const target = cluster.names[2]!;
  await cluster.outsider.subscriber({ isDown: true });
  await cluster.setFaults(target, 'never-returns');
  await cluster.startCampaign('summer', [target]);
  await eventually(async () => {
    expect((await cluster.switches())[target]!.up).toBe(false);
    expect((await cluster.outsider.subscriber()).refused).toBeGreaterThan(0);
  }, PATIENTLY);

  const kill = (namespace: string, label: string) =>
    cluster.run('delete', 'pod', '-n', namespace, '-l', label, '--grace-period=1', '-o', 'name');
  expect(await kill('knative-eventing', 'messaging.knative.dev/role=dispatcher')).toContain(
    'dispatcher',
  );
  await eventually(async () =>
    expect(await kill(cluster.system, `${LABEL.appName}=delivery`)).toContain('delivery'),
  );
  await cluster.setFaults(target);
  await cluster.untilPhase('summer', 'Succeeded', PATIENTLY.timeoutMs);
  expect(await cluster.reboots([target])).toEqual([1]);

  await cluster.outsider.subscriber({ isDown: false });
  await cluster.untilReceived('/configured', await cluster.objectsOf('summer'));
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

describe('the onboarding module', () => checkOnboarding(cluster));
describe('the sites module', () => checkSites(cluster));
describe('with sender authentication', () => checkSenders(cluster, config));
