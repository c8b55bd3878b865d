import { configMaps } from '../shared/kube/kinds.ts';
import { eventually } from './support/eventually.ts';
import { useLab } from './support/lab.ts';

const bench = useLab({ fleet: 104 });

it('runs a canary that lies on a page of the plan, and collects the page with the rollout', async () => {
  const canary = bench.names.toSorted().at(-1)!;
  const targets = { selector: {}, allowAll: true, maxTargets: 104 };
  await bench.startCampaign('large', [canary], { targets, pauseAfterCanary: true });
  const { status } = await bench.untilPhase('large', 'Paused');

  expect(status).toMatchObject({ progress: '1/104', frozenPlan: { pages: [{ targets: 4 }] } });
  expect([status!.frozenPlan!.targets.length, status!.targets!.length]).toEqual([100, 100]);
  expect(await bench.reboots([canary])).toEqual([1]);

  const page = { namespace: bench.namespace, name: status!.frozenPlan!.pages![0]!.name };
  await expect(
    bench.client.patch(configMaps, page, { data: { 'targets.json': '[]' } }, { type: 'merge' }),
  ).rejects.toThrow();
  await bench.kubectl('delete', 'xerollout', 'large', '--timeout=120s');
  await eventually(async () => expect(await bench.client.get(configMaps, page)).toBeUndefined());
});
