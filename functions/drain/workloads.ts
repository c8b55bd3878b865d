import { isTrue } from '../../shared/conditions/conditions.ts';
import type { Deployment, DisruptionBudget, Pod, ReplicaSet } from '../../shared/kube/kinds.ts';
import type { KubeObject, OwnerReference } from '../../shared/kube/objects.ts';
import { matchesSelector } from '../../shared/labels/selector.ts';
import type { DrainedPod } from '../../shared/resources/drain.ts';
import type { Workloads } from './state.ts';

export interface Owners {
  readonly replicaSet: ReplicaSet;
  readonly deployment?: Deployment;
}

function controllerOf({ metadata }: KubeObject): OwnerReference | undefined {
  return metadata.ownerReferences?.find(({ controller }) => controller);
}

function controllerAmong<T extends KubeObject>(
  object: KubeObject,
  candidates: readonly T[],
): T | undefined {
  const uid = controllerOf(object)?.uid;
  return candidates.find(({ metadata }) => metadata.uid === uid && !metadata.deletionTimestamp);
}

/** Undefined unless a ReplicaSet controls the Pod, and a Deployment or nothing controls that. */
export function ownersOf(pod: Pod, { replicaSets, deployments }: Workloads): Owners | undefined {
  const replicaSet = controllerAmong(pod, replicaSets);
  if (!replicaSet || !controllerOf(replicaSet)) return replicaSet && { replicaSet };
  const deployment = controllerAmong(replicaSet, deployments);
  return deployment && { replicaSet, deployment };
}

export function workloadOf({ replicaSet, deployment }: Owners): DrainedPod['workload'] {
  const { name, uid } = (deployment ?? replicaSet).metadata;
  return { kind: deployment ? 'Deployment' : 'ReplicaSet', name, uid };
}

export function replicasOf(uid: string, workloads: Workloads): Pod[] {
  return workloads.pods.filter((pod) => {
    const owners = ownersOf(pod, workloads);
    return owners && workloadOf(owners).uid === uid && !pod.metadata.deletionTimestamp;
  });
}

/** Counted from the Pods, since a workload's status may not show the eviction yet. A deleted workload lacks none. */
export function missingReplicas({ workload: { uid } }: DrainedPod, workloads: Workloads): number {
  const owner = [...workloads.deployments, ...workloads.replicaSets].find(
    ({ metadata }) => metadata.uid === uid && !metadata.deletionTimestamp,
  );
  const ready = replicasOf(uid, workloads).filter((pod) => isTrue(pod, 'Ready'));
  return Math.max(0, (owner ? (owner.spec?.replicas ?? 1) : 0) - ready.length);
}

/** An absent selector matches nothing, and an empty one everything. */
export function selects(selector: object | undefined, pod: Pod): boolean {
  return selector !== undefined && matchesSelector(selector, pod.metadata.labels);
}

export function budgetsOver(pod: Pod, { budgets }: Workloads): DisruptionBudget[] {
  return budgets.filter(
    ({ metadata, spec }) =>
      metadata.namespace === pod.metadata.namespace && selects(spec?.selector, pod),
  );
}
