import { findCondition } from '../../shared/conditions/conditions.ts';
import { leases } from '../../shared/kube/kinds.ts';
import { Informer } from '../../shared/kube/informer.ts';
import { devices } from '../../shared/resources/kinds.ts';
import { NODE_LEASE_NAMESPACE } from '../../shared/resources/names.ts';
import { useCleanup } from '../support/cleanup.ts';
import { eventually } from '../support/eventually.ts';
import type { TestLab } from '../support/lab.ts';
import { switchesNumbered, type LabSuite } from '../support/shared-lab.ts';
import { startTcpProxy, type TcpProxy } from '../support/tcp-proxy.ts';

const LEASE_MS = 40_000;

export const observeReplicasSuite: LabSuite = {
  title: 'two replicas of observe',
  // Shares are dealt by a hash. With fewer switches, one replica would now and then get none.
  fleet: switchesNumbered(4, 7),
  enroll: false,
  declare,
};

function declare(bench: TestLab) {
  const cleanup = useCleanup();

  /** One in front of each switch, which shows how many replicas are connected to it. */
  const links = new Map<string, TcpProxy>();
  const connections = () => [...links.values()].map(({ openConnections }) => openConnections);
  const replicas = () => bench.lab.runner.pidsOf(bench.namespace, 'observe');
  const untilShared = () =>
    eventually(() => {
      expect(replicas()).toHaveLength(2);
      expect(connections()).toEqual(bench.names.map(() => 1));
    });

  beforeAll(async () => {
    for (const name of bench.names) {
      const manifest = bench.manifestOf(name);
      links.set(name, await startTcpProxy(manifest.spec.port!));
      await bench.client.create(devices, {
        ...manifest,
        spec: { ...manifest.spec, port: links.get(name)!.port },
      });
    }
    await bench.untilEnrolled();
  });
  afterAll(() => Promise.all([...links.values()].map((link) => link.close())));

  /** From now on: each switch's renewals, by the times that they carry. */
  async function recordRenewals() {
    const times = new Map<string, number[]>();
    await new Informer(bench.client, leases, {
      selection: { namespace: NODE_LEASE_NAMESPACE },
      onChange({ metadata: { name }, spec }) {
        times.set(name, [...(times.get(name) ?? []), Date.parse(spec!.renewTime!)]);
      },
    }).start(cleanup.signal);
    return (name: string) => times.get(name)!;
  }

  async function expectNoLeaseLapses(disturb: () => void) {
    const renewals = await recordRenewals();
    disturb();
    const since = Date.now();
    await eventually(() => {
      for (const name of bench.names) expect(renewals(name).at(-1)).toBeGreaterThan(since + 1000);
    });
    const gaps = bench.names.flatMap((name) =>
      renewals(name).map((time, index, all) => time - (all[index - 1] ?? time)),
    );
    expect(Math.max(...gaps)).toBeLessThan(LEASE_MS);
    for (const name of bench.names)
      expect(findCondition(await bench.node(name), 'Ready')?.status).toBe('True');
    return Math.max(...gaps);
  }

  test('each switch is probed by one of the two', untilShared);

  /** A change of hands takes two new connections. A reading of the network alone takes one. */
  const hasMoved = (link: TcpProxy, before: number) => link.connections >= before + 2;

  async function untilMoved(move: () => unknown) {
    const all = [...links.values()];
    const before = all.map((link) => link.connections);
    await move();
    await eventually(() =>
      expect(all.some((link, index) => hasMoved(link, before[index]!))).toBe(true),
    );
  }

  test('when one dies, the other renews its Leases in time, and hands them back', async () => {
    const restart = bench.lab.runner.holdPods(bench.namespace, 'observe');
    await untilMoved(() => expectNoLeaseLapses(() => process.kill(replicas()[0]!, 'SIGKILL')));
    await untilMoved(restart);
    await untilShared();
  });

  test('so it does when one freezes, and stays a Ready Pod', async () => {
    const [frozen] = replicas();
    const before = [...links.values()].map((link) => link.connections);
    let survivors: TcpProxy[] = [];
    let opened: number[] = [];
    const longestGap = await expectNoLeaseLapses(() => process.kill(frozen!, 'SIGSTOP')).finally(
      () => {
        survivors = [...links.values()].filter((link, index) => !hasMoved(link, before[index]!));
        opened = survivors.map((link) => link.connections);
        process.kill(frozen!, 'SIGCONT');
      },
    );
    // Some switches were the frozen one's, and had to wait for a stand-in.
    expect(longestGap).toBeGreaterThan(LEASE_MS / 2);
    await untilShared();
    // On waking it took none of the other's switches for abandoned.
    expect(opened.length).toBeGreaterThan(0);
    expect(survivors.filter((link, index) => hasMoved(link, opened[index]!))).toEqual([]);
  });

  test('switches that never answer hold up no other', async () => {
    const [sound = '', ...silent] = bench.names;
    for (const name of silent) {
      links.get(name)!.hang(true);
      links.get(name)!.stall();
    }
    const renewals = await recordRenewals();
    const before = links.get(sound)!.bursts;
    // The first two times may predate the silence. Two timeouts more are five intervals, which a probe
    // that queued behind the others would miss.
    await eventually(async () => {
      for (const name of silent) {
        expect(findCondition(await bench.node(name), 'Ready')?.status).toBe('False');
        expect(renewals(name).length).toBeGreaterThan(3);
      }
    });
    expect(links.get(sound)!.bursts - before).toBeGreaterThan(4);
  });
}
