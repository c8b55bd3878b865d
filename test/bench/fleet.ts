import pLimit from 'p-limit';
import { parseConfig } from '../../infra/charts/config/load.ts';
import { SHAPES } from '../../infra/local/lab/cabling.ts';
import { cablingOf } from '../../shared/cabling/map.ts';
import { isTrue } from '../../shared/conditions/conditions.ts';
import { hasTaint } from '../../shared/fleet/binding.ts';
import { readMembers } from '../../shared/fleet/members.ts';
import { nodes } from '../../shared/kube/kinds.ts';
import { readinessOf } from '../../shared/readiness/record.ts';
import { devices, rollouts } from '../../shared/resources/kinds.ts';
import { ANNOTATION, TAINT } from '../../shared/resources/names.ts';
import { View } from '../../shared/runtime/view.ts';
import { eventually } from '../support/eventually.ts';
import type { TestLab } from '../support/lab.ts';
import type { TemporaryLabOptions } from '../support/temporary-lab.ts';
import { untilAll } from '../support/until-all.ts';

export const AT_ONCE = 32;

/** Functions stay up, so that none is measured while it starts. */
export const KEEP_WARM = { idleMs: 24 * 3_600_000 };

const SITE_SIZE = 10;

/** What a cluster runs with. The lab's own intervals are shorter. */
export const DEFAULTS = parseConfig({}, 'The defaults').config;

/** The sizes of the sites that this many switches fill. */
export const sitesFor = (switches: number) =>
  Array.from({ length: Math.ceil(switches / SITE_SIZE) }, (_, index) =>
    Math.min(SITE_SIZE, switches - index * SITE_SIZE),
  );

/**
 * The options of a lab with the product's probe intervals, and with sites `s1`, `s2`, … of these
 * sizes. Each has a pair of roots, and its other switches have a link to both. None is enrolled.
 */
export function cabledLab(
  siteSizes: readonly number[],
  { config, timings, ...options }: TemporaryLabOptions = {},
): TemporaryLabOptions {
  const sites = siteSizes.map((size, index) =>
    Array.from({ length: size }, (_, place) => {
      const [site, name] = [`s${index + 1}`, `s${index + 1}-${place + 1}`];
      return { name, serial: name.toUpperCase(), site, zone: 'one', region: 'one' };
    }),
  );
  const shapes = sites.map((site) => SHAPES.pair(site.map(({ name }) => name)));
  const { probeIntervalSeconds, networkReadSeconds } = DEFAULTS;
  return {
    fleet: sites.flat(),
    cabling: {
      roots: shapes.flatMap(({ roots }) => roots),
      links: shapes.flatMap(({ links }) => links),
    },
    enroll: false,
    config: { probeIntervalSeconds, networkReadSeconds, ...config },
    // The checks wait for access points and phones, which would lengthen every reboot.
    timings: { poweredBootMs: 0, ...timings },
    ...options,
  };
}

/** Creates the CiscoDevices, and waits until all are ready. A Node is unguarded before that. */
export async function enroll(bench: TestLab, names = bench.names) {
  const limit = pLimit(AT_ONCE);
  await Promise.all([
    untilAll(bench, devices, names, (device) => isTrue(device, 'Ready')),
    ...names.map((name) => limit(() => bench.client.create(devices, bench.manifestOf(name)))),
  ]);
}

/** Enrolls every switch, and waits for its first readiness check. */
export async function enrollAndCheck(bench: TestLab) {
  await enroll(bench);
  await untilAll(bench, nodes, bench.names, (node) => readinessOf(node) !== undefined);
}

/** Waits until each switch has its baseline and its readiness check, and the map gives each a path to a root. */
export async function untilMapped(bench: TestLab) {
  await untilAll(
    bench,
    nodes,
    bench.names,
    ({ metadata: { annotations = {} } }) =>
      ANNOTATION.health in annotations && ANNOTATION.readiness in annotations,
  );
  await eventually(async () => {
    const members = await readMembers(new View(bench.client), bench.lab.settings);
    const map = cablingOf(members);
    const lost = members.filter(
      ({ device }) => map.islandOf(device.metadata.uid)?.coverage !== 'Rooted',
    );
    if (lost.length > 0) throw new Error(`The map has no path for ${lost.length} switches.`);
  });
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

export async function assertRebootedOnce(bench: TestLab, names = bench.names) {
  const wrong = (await bench.reboots(names)).filter((count) => count !== 1);
  if (wrong.length > 0) throw new Error(`${wrong.length} switches did not reboot exactly once.`);
}
