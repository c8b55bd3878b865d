import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  startControlPlane,
  type ControlPlane,
} from '../../infra/local/control-plane/control-plane.ts';
import { kubectl } from '../../infra/local/control-plane/kubectl.ts';
import { findPrograms } from '../../infra/local/programs/find-programs.ts';
import {
  leases,
  nodes,
  roleBindings,
  roles,
  serviceAccounts,
  type Lease,
} from '../../shared/kube/kinds.ts';
import { microTime } from '../../shared/kube/objects.ts';
import { readinessOf } from '../../shared/readiness/record.ts';
import { NODE_LEASE_NAMESPACE } from '../../shared/resources/names.ts';
import { serviceAccountClient } from '../support/control-plane.ts';
import { eventually } from '../support/eventually.ts';
import { withLab, type TestLab } from '../support/lab.ts';
import { untilAll } from '../support/until-all.ts';
import { repeat, type Benchmark } from './benchmark.ts';
import { cabledLab, DEFAULTS, enroll, sitesFor } from './fleet.ts';
import { startCpuClock } from './processes.ts';

const HEARTBEAT_SECONDS = DEFAULTS.probeIntervalSeconds;
/** They make 50 heartbeats a second. */
const HEARTBEAT_SWITCHES = 50 * HEARTBEAT_SECONDS;

async function enrollAndCheck(bench: TestLab) {
  await enroll(bench);
  await untilAll(bench, nodes, bench.names, (node) => readinessOf(node) !== undefined);
}

export const logins: Benchmark = {
  keys: ['loginsPerSwitchHour'],
  run: ({ tiny, runs = 1, note }) =>
    withLab(cabledLab(sitesFor(tiny ? 4 : 100)), async (bench) => {
      // Each switch logs in once in this time, and one in six is read in full.
      const seconds = tiny ? 20 : DEFAULTS.networkReadSeconds / 6;
      const total = async () =>
        Object.values(await bench.switches()).reduce((sum, each) => sum + each.logins, 0);
      await enrollAndCheck(bench);
      return repeat(runs, async () => {
        const before = await total();
        await sleep(seconds * 1000);
        const count = (await total()) - before;
        note(`${count} logins at ${bench.names.length} switches in ${seconds} s`);
        return { loginsPerSwitchHour: (count / bench.names.length) * (3600 / seconds) };
      });
    }),
};

/** By the API server's own count, since a watch would add to the cost. */
async function leaseWrites(plane: ControlPlane) {
  const metrics = await kubectl(plane, ['get', '--raw', '/metrics']);
  const lines = metrics.matchAll(
    /^apiserver_request_total\{code="200".*resource="leases".*verb="(?:PUT|PATCH)".*\} (\S+)$/gm,
  );
  return [...lines].reduce((sum, [, count]) => sum + Number(count), 0);
}

async function usageOver(plane: ControlPlane, seconds: number) {
  const before = await leaseWrites(plane);
  const cpu = startCpuClock();
  await sleep(seconds * 1000);
  const { 'kube-apiserver': server, etcd } = cpu().lab;
  if (server === undefined || etcd === undefined)
    throw new Error('The control plane was not found.');
  return { cpuMs: 1000 * (server + etcd), writes: (await leaseWrites(plane)) - before };
}

/** The CPU milliseconds for each write of a Lease that `begin` sets going, less what the idle server takes. */
async function costOf(plane: ControlPlane, seconds: number, begin: () => Promise<unknown>) {
  await sleep(seconds * 500);
  const idle = await usageOver(plane, seconds);
  await begin();
  await sleep(seconds * 500);
  const busy = await usageOver(plane, seconds);
  return (busy.cpuMs - idle.cpuMs) / (busy.writes - idle.writes);
}

/** Updates Leases under a ServiceAccount, as a kubelet renews its own, until the signal aborts. */
async function renewBareLeases(plane: ControlPlane, count: number, signal: AbortSignal) {
  const metadata = { namespace: NODE_LEASE_NAMESPACE, name: 'renewer' };
  const rules = [
    { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['create', 'update'] },
  ];
  await plane.client.create(serviceAccounts, { metadata });
  await plane.client.create(roles, { metadata, rules });
  await plane.client.create(roleBindings, {
    metadata,
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: metadata.name },
    subjects: [{ kind: 'ServiceAccount', ...metadata }],
  });
  const client = await serviceAccountClient(plane, metadata.namespace, metadata.name);
  const renew = async (_: unknown, index: number) => {
    const name = `bare-${index}`;
    const spec = { holderIdentity: name, leaseDurationSeconds: 40 };
    await sleep((index / count) * HEARTBEAT_SECONDS * 1000);
    let lease = await eventually(() =>
      client.create<Lease>(leases, { metadata: { ...metadata, name }, spec }),
    );
    while (!signal.aborted) {
      lease = await client.update(leases, {
        ...lease,
        spec: { ...spec, renewTime: microTime(new Date()) },
      });
      await sleep(HEARTBEAT_SECONDS * 1000);
    }
  };
  await Promise.all(Array.from({ length: count }, renew));
}

async function bareCost(count: number, seconds: number) {
  const dir = await mkdtemp(join(tmpdir(), 'switchyard-bench-'));
  const plane = await startControlPlane({ dir, programs: await findPrograms() });
  const stop = new AbortController();
  let renewing = Promise.resolve();
  try {
    return await costOf(plane, seconds, () => {
      renewing = renewBareLeases(plane, count, stop.signal);
      return Promise.race([renewing, sleep(HEARTBEAT_SECONDS * 1000)]);
    });
  } finally {
    stop.abort();
    await renewing.finally(() => plane.stop());
    await rm(dir, { recursive: true, force: true });
  }
}

export const heartbeats: Benchmark = {
  keys: ['heartbeatCostRatio'],
  run: ({ tiny, runs = 1, note }) =>
    repeat(runs, async () => {
      const [count, seconds] = tiny ? [10, 10] : [HEARTBEAT_SWITCHES, 60];
      const ours = await withLab(cabledLab(sitesFor(count)), (bench) =>
        costOf(bench.lab.plane, seconds, () => enrollAndCheck(bench)),
      );
      const bare = await bareCost(count, seconds);
      note(`CPU ms: a heartbeat ${ours.toFixed(2)}, a bare update ${bare.toFixed(2)}`);
      return { heartbeatCostRatio: ours / bare };
    }),
};
