import { readdirSync, readFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { startLab } from '../infra/local/lab/lab.ts';
import { PACKAGE_ROOT } from '../shared/package/root.ts';
import { freezes } from '../shared/resources/freeze.ts';
import { devices, rollouts, upgrades } from '../shared/resources/kinds.ts';
import { standards } from '../shared/resources/standard.ts';
import {
  journalIds,
  restoreSnapshot,
  SNAPSHOT_SUFFIX,
  type Snapshot,
} from './releases/snapshot.ts';
import { useCleanup } from './support/cleanup.ts';
import { INSTALL_TIMEOUT_MS } from './support/control-plane.ts';
import { TestLab } from './support/lab.ts';

const FOLDER = join(PACKAGE_ROOT, 'test/releases');
const TIMINGS = { transferMs: 0, installMs: 0, activateMs: 0, rebootMs: 500, poweredBootMs: 0 };
const cleanup = useCleanup();

/** A schema drops the fields that it does not know when an object is read, and says nothing. */
async function expectReadWhole({ client }: TestLab, { objects }: Snapshot) {
  for (const resource of [devices, rollouts, upgrades, freezes, standards]) {
    const stored = Object.values(objects).filter(({ kind }) => kind === resource.kind);
    const { items } = await client.list<Snapshot['objects'][string]>(resource);
    const withoutPorts = (object: object) =>
      JSON.parse(JSON.stringify(object).replace(/(?<="port":|127\.0\.0\.1:)\d+/g, '0'));
    expect(withoutPorts(items)).toMatchObject(withoutPorts(stored));
  }
}

test.each(readdirSync(FOLDER).filter((name) => name.endsWith(SNAPSHOT_SUFFIX)))(
  'what %s holds is read whole, and its campaign is finished',
  async (file) => {
    const snapshot: Snapshot = JSON.parse(String(gunzipSync(readFileSync(join(FOLDER, file)))));
    const dir = await mkdtemp(join(tmpdir(), 'switchyard-test-'));
    const bench = new TestLab();
    const options = { dir, fleet: snapshot.switches.length, enroll: false, timings: TIMINGS };
    cleanup.defer(() => rm(dir, { recursive: true, force: true }));
    bench.lab = await startLab(options);
    cleanup.defer(() => bench.lab.stop());

    await restoreSnapshot(bench.lab, snapshot, () => expectReadWhole(bench, snapshot));
    bench.lab = await startLab(options);

    const { status } = await bench.untilPhase('stored', 'Succeeded');
    const progress = `${options.fleet}/${options.fleet}`;
    expect(status).toMatchObject({ progress, frozenPlan: { pages: [{ targets: 4 }] } });
    const switches = Object.values(await bench.switches());
    expect(
      switches.filter(({ reboots, version }) => reboots !== 1 || !version.startsWith('17.15.04')),
    ).toEqual([]);
    expect(await bench.reservations()).toEqual([]);
    const { journal = [] } = snapshot;
    expect((await journalIds(bench.lab)).slice(0, journal.length)).toEqual(journal);
  },
  INSTALL_TIMEOUT_MS,
);
