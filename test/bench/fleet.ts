import pLimit from 'p-limit';
import { isTrue } from '../../shared/conditions/conditions.ts';
import { hasTaint } from '../../shared/fleet/binding.ts';
import { nodes } from '../../shared/kube/kinds.ts';
import { devices, rollouts } from '../../shared/resources/kinds.ts';
import { TAINT } from '../../shared/resources/names.ts';
import type { TestLab } from '../support/lab.ts';
import { untilAll } from '../support/until-all.ts';

export const FLEET_SIZE = 1000;
export const AT_ONCE = 32;

/** Functions stay up, so that none is measured while it starts. */
export const KEEP_WARM = { idleMs: 24 * 3_600_000 };

/** Creates the CiscoDevices, and waits until all are ready. A Node is unguarded before that. */
export async function enroll(bench: TestLab, names = bench.names) {
  const limit = pLimit(AT_ONCE);
  await Promise.all([
    untilAll(bench, devices, names, (device) => isTrue(device, 'Ready')),
    ...names.map((name) => limit(() => bench.client.create(devices, bench.manifestOf(name)))),
  ]);
}

export async function assertUnguarded({ client }: TestLab) {
  const guarded = (await client.list(nodes)).items.filter((node) => hasTaint(node, TAINT.guard));
  if (guarded.length > 0) throw new Error(`${guarded.length} Nodes are still guarded.`);
}

/** Plans a campaign of every enrolled switch. The result approves it, and waits for its success. */
export async function planCampaign(bench: TestLab, name: string, plan: object) {
  const targets = { selector: {}, allowAll: true, maxTargets: bench.names.length };
  const manifest = await bench.rolloutManifest(name, [], { targets, ...plan });
  await bench.client.create(rollouts, manifest as never);
  await bench.untilPhase(name, 'AwaitingApproval');
  return async () => {
    await bench.approve(name);
    await untilAll(bench, rollouts, [name], ({ status }) =>
      ['Succeeded', 'Failed'].includes(status?.phase ?? ''),
    );
    await bench.untilPhase(name, 'Succeeded', 0);
  };
}

export const canary = (device: string) => ({ canaries: [{ name: 'c9300', devices: [device] }] });

export async function assertRebootedOnce(bench: TestLab) {
  const wrong = (await bench.reboots()).filter((count) => count !== 1);
  if (wrong.length > 0) throw new Error(`${wrong.length} switches did not reboot exactly once.`);
}
