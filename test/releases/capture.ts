// Writes this version's snapshot. Run it once for each release that changes what is stored.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import manifest from '../../package.json' with { type: 'json' };
import { PACKAGE_ROOT } from '../../shared/package/root.ts';
import { freezes } from '../../shared/resources/freeze.ts';
import { LABEL } from '../../shared/resources/names.ts';
import { eventually } from '../support/eventually.ts';
import { withLab } from '../support/lab.ts';
import { SNAPSHOT_SUFFIX, takeSnapshot } from './snapshot.ts';

const SWITCHES = 16;
/** The last four targets then lie on a page of the plan. */
const config = { planPageSize: SWITCHES - 4 };
const DAY_MS = 86_400_000;

/** Where the campaign is to stand still. */
const HELD = {
  'chicago-04': 'Pending',
  'denver-01': 'AwaitingReachability',
  'denver-02': 'AwaitingReachability',
  'denver-03': 'Staging',
  'denver-04': 'Transferring',
};

const timings = { transferMs: 0, installMs: 0, activateMs: 0, rebootMs: 500, poweredBootMs: 0 };
await withLab({ fleet: SWITCHES, config, timings }, async (bench) => {
  await eventually(async () => {
    await bench.kubectl('wait', 'ciscodevices', '--all', '--for=condition=Ready');
  });
  for (const name of ['denver-01', 'denver-02'])
    await bench.simulator(`/devices/${name}/timings`, { rebootMs: DAY_MS });
  await bench.simulator('/devices/denver-04/timings', { transferMs: DAY_MS });
  await bench.kubectl('apply', '-f', join(PACKAGE_ROOT, 'examples/standard.yaml'));
  await bench.client.create(freezes, {
    metadata: { name: 'stocktaking' },
    spec: {
      until: '2099-01-01T00:00:00Z',
      reason: 'A site that the campaign does not reach',
      requestedBy: await bench.username(),
      deviceSelector: { matchLabels: { [LABEL.site]: 'oslo' } },
    },
  });
  await bench.setFaults('chicago-04', 'offline');
  await bench.startCampaign('stored', bench.names.slice(0, 1), {
    targets: { selector: {}, allowAll: true, maxTargets: SWITCHES },
    budgets: {
      maxConcurrentTransfers: 4,
      maxUnavailable: 8,
      domains: [{ topologyKey: LABEL.site, maxUnavailable: 2 }],
    },
  });

  const held = Object.keys(HELD).length;
  await eventually(
    async () => {
      const { status } = await bench.rollout('stored');
      if (status?.counts?.succeeded !== SWITCHES - held) throw new Error(status?.message);
      const phases = (await bench.upgradesOf('stored'))
        .map((upgrade) => [upgrade.spec.deviceRef.name, upgrade.status?.phase] as const)
        .filter(([name]) => name in HELD);
      if (phases.some(([name, phase]) => HELD[name as keyof typeof HELD] !== phase))
        throw new Error(`The campaign stands at ${JSON.stringify(phases)}.`);
    },
    { timeoutMs: 900_000 },
  );

  // The snapshot is then that of a crash: nothing gets to record that it was stopped.
  const { runner } = bench.lab;
  runner.holdPods(bench.namespace, 'upgrade-step');
  for (const app of ['upgrade-step', 'transfer'])
    for (const pid of runner.pidsOf(bench.namespace, app)) process.kill(pid, 'SIGKILL');
  await runner.stop();

  const file = join(import.meta.dirname, manifest.version + SNAPSHOT_SUFFIX);
  await writeFile(file, gzipSync(JSON.stringify(await takeSnapshot(bench.lab)), { level: 9 }), {
    flag: 'wx',
  });
  console.log(`Wrote ${file}`);
});
