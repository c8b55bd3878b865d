import { join } from 'node:path';
import { SWITCHYARD } from '../support/cli-process.ts';
import { CONFIG, PATIENTLY, RealCluster, required } from './cluster.ts';

const cluster = new RealCluster();
const nodeUids = () =>
  Promise.all(cluster.names.map(async (name) => (await cluster.node(name))!.metadata.uid));
let uidsBefore: string[];

// The tests run in order, and take only the steps of the manual and the changelog.
beforeAll(() => cluster.connect(CONFIG));
afterAll(() => cluster.cleanUp());

test('the earlier release upgrades a canary, and is paused before the next switch', async () => {
  cluster.command = join(required('SWITCHYARD_TEST_EARLIER_CHECKOUT'), 'bin/switchyard.js');
  await cluster.configure({ ...CONFIG, image: required('SWITCHYARD_TEST_EARLIER_IMAGE') });
  await cluster.startOutsider(3);
  await cluster.install();
  await cluster.enrollFleet();
  uidsBefore = await nodeUids();

  // Some desks stay dark after a reboot, and 0.1.0 fails a switch for any port that does.
  const checks = { tolerance: { interfaces: 10, lldpNeighbors: 10 } };
  const plan = { pauseAfterCanary: true, checks };
  await cluster.startCampaign('spring', cluster.names.slice(0, 2), plan);
  await cluster.untilPhase('spring', 'Paused', PATIENTLY.timeoutMs);
  expect(await cluster.reboots()).toEqual([1, 0, 0]);
});

test('this release installs over it, and keeps every Node', async () => {
  cluster.command = SWITCHYARD;
  await cluster.configure(CONFIG);
  await cluster.switchyard('preflight', '--config', 'switchyard.yaml');
  await cluster.install();
  await cluster.run('delete', 'trigger', '-n', cluster.system, 'switchyard-subscription-all');

  await cluster.untilEnrolled();
  expect(await nodeUids()).toEqual(uidsBefore);
  expect(await cluster.reboots()).toEqual([1, 0, 0]);
});

test('the paused campaign ends, a new one runs, and the subscriber has the facts of both', async () => {
  await cluster.switchyard('campaign', 'resume', 'spring', '-n', cluster.namespace);
  await cluster.untilPhase('spring', 'Succeeded', PATIENTLY.timeoutMs);
  await cluster.startCampaign('summer', cluster.names.slice(2));
  await cluster.untilPhase('summer', 'Succeeded', PATIENTLY.timeoutMs);

  expect(await cluster.reboots()).toEqual([1, 1, 1]);
  for (const campaign of ['spring', 'summer'])
    await cluster.untilReceived('/configured', await cluster.objectsOf(campaign));
});
