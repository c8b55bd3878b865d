import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { kubectl } from '../../infra/local/control-plane/kubectl.ts';
import type { Lab } from '../../infra/local/lab/lab.ts';
import { deployments } from '../../shared/kube/kinds.ts';
import { PACKAGE_ROOT } from '../../shared/package/root.ts';

/** What examples/workloads/deployment.yaml asks for. */
export const WORKLOAD = { name: 'probe', replicas: 3, minAvailable: 2 } as const;

const START_SECONDS = 120;

/** Each replica takes a site, and a drained one needs another to go to. */
export function hasRoomForWorkload(switches: number): boolean {
  return switches > WORKLOAD.replicas;
}

/** Resolves once every replica is ready. */
export async function deployWorkload(
  { plane, description }: Lab,
  signal: AbortSignal,
): Promise<void> {
  await kubectl(plane, ['apply', '-f', join(PACKAGE_ROOT, 'examples/workloads/deployment.yaml')]);
  const key = { namespace: description.appNamespace, name: WORKLOAD.name };
  const deadline = performance.now() + START_SECONDS * 1000;
  while ((await plane.client.get(deployments, key))?.status?.readyReplicas !== WORKLOAD.replicas) {
    if (performance.now() > deadline)
      throw new Error(`The Deployment ${key.name} was not ready within ${START_SECONDS} s.`);
    await sleep(250, undefined, { signal });
  }
}
