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
  roleBindings,
  roles,
  serviceAccounts,
  type Lease,
} from '../../shared/kube/kinds.ts';
import { microTime } from '../../shared/kube/objects.ts';
import { NODE_LEASE_NAMESPACE } from '../../shared/resources/names.ts';
import { serviceAccountClient } from '../support/control-plane.ts';
import { eventually } from '../support/eventually.ts';
import { withLab, type TestLab } from '../support/lab.ts';
import { repeat, type Benchmark } from './benchmark.ts';
import { cabledLab, DEFAULTS, enrollAndCheck, sitesFor } from './fleet.ts';
import { controlPlaneSeconds } from './processes.ts';

const HEARTBEAT_SECONDS = DEFAULTS.probeIntervalSeconds;
/** They make 50 heartbeats a second. */
const HEARTBEAT_SWITCHES = 50 * HEARTBEAT_SECONDS;

/** By the API server's own count, since a watch would add to the cost. */
async function leaseWrites(plane: ControlPlane) {
  const metrics = await kubectl(plane, ['get', '--raw', '/metrics']);
  const lines = metrics.matchAll(
    /^apiserver_request_total\{code="200".*resource="leases".*verb="(?:PUT|PATCH)".*\} (\S+)$/gm,
  );
  return [...lines].reduce((sum, [, count]) => sum + Number(count), 0);
}

/** A control plane, with the folder that its processes name. */
interface Side {
  readonly plane: ControlPlane;
  readonly dir: string;
}

async function usageOver({ plane, dir }: Side, seconds: number) {
  const writes = await leaseWrites(plane);
  const cpuSeconds = controlPlaneSeconds(dir);
  await sleep(seconds * 1000);
  return {
    cpuMs: 1000 * (controlPlaneSeconds(dir) - cpuSeconds),
    writes: (await leaseWrites(plane)) - writes,
  };
}

/**
 * For each side, the CPU milliseconds for a write of a Lease that `begin` sets going, less what the
 * idle server takes. The sides share their minutes, since the machine's speed drifts.
 */
async function costsOf(sides: readonly Side[], seconds: number, begin: () => Promise<unknown>) {
  const settledUsage = async () => {
    await sleep(seconds * 500);
    return Promise.all(sides.map((side) => usageOver(side, seconds)));
  };
  const idle = await settledUsage();
  await begin();
  const busy = await settledUsage();
  return busy.map(
    ({ cpuMs, writes }, index) => (cpuMs - idle[index]!.cpuMs) / (writes - idle[index]!.writes),
  );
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

async function costsBesideBare(bench: TestLab, seconds: number) {
  const dir = await mkdtemp(join(tmpdir(), 'switchyard-bench-'));
  const plane = await startControlPlane({ dir, programs: await findPrograms() });
  const stop = new AbortController();
  let renewing = Promise.resolve();
  try {
    const [ours = NaN, bare = NaN] = await costsOf(
      [bench.lab, { plane, dir }],
      seconds,
      async () => {
        await enrollAndCheck(bench);
        renewing = renewBareLeases(plane, bench.names.length, stop.signal);
        await Promise.race([renewing, sleep(HEARTBEAT_SECONDS * 1000)]);
      },
    );
    return { ours, bare };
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
      const { ours, bare } = await withLab(cabledLab(sitesFor(count)), (bench) =>
        costsBesideBare(bench, seconds),
      );
      note(`CPU ms: a heartbeat ${ours.toFixed(2)}, a bare update ${bare.toFixed(2)}`);
      return { heartbeatCostRatio: ours / bare };
    }),
};
