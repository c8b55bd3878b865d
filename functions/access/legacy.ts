import { listSome } from '../../shared/conditions/conditions.ts';
import type { KubeClient } from '../../shared/kube/client.ts';
import {
  clusterRoleBindings,
  namespaced,
  pods,
  roleBindings,
  serviceAccounts,
  type Pod,
  type RoleBinding,
  type ServiceAccount,
} from '../../shared/kube/kinds.ts';
import type { KubeObject } from '../../shared/kube/objects.ts';
import type { Settings } from '../../shared/runtime/settings.ts';
import { remove, type Write } from '../../shared/runtime/writes.ts';
import { bindsOnly, LEGACY_ACCOUNT } from '../../shared/trust/subjects.ts';
import { bindingResource } from './bindings.ts';

interface PodController extends KubeObject {
  spec?: { replicas?: number; template?: Pick<Pod, 'spec'> };
}

export const deployments = namespaced<PodController>('apps/v1', 'Deployment', 'deployments');
export const replicaSets = namespaced<PodController>('apps/v1', 'ReplicaSet', 'replicasets');

export interface Legacy {
  readonly account: ServiceAccount;
  /** The Deployments, ReplicaSets and Pods that use it. */
  readonly users: readonly string[];
  /** Empty ReplicaSets that use it, and that a Deployment which has moved on keeps as history. */
  readonly leftovers?: readonly KubeObject[];
  /** Those that have it as their only subject. */
  readonly bindings: readonly RoleBinding[];
}

function usesLegacy({ spec }: PodController): boolean {
  return spec?.template?.spec?.serviceAccountName === LEGACY_ACCOUNT;
}

export async function readLegacy(
  client: KubeClient,
  { leaseNamespace }: Settings,
  namespace: string,
): Promise<Legacy | undefined> {
  const key = { namespace, name: LEGACY_ACCOUNT };
  const account = await client.get(serviceAccounts, key);
  if (!account) return undefined;

  // Owners come first, so that what one creates as it goes is still seen.
  const owners = (await client.list(deployments, { namespace })).items;
  const sets = (await client.list(replicaSets, { namespace })).items.filter(usesLegacy);
  const fieldSelector = `spec.serviceAccountName=${LEGACY_ACCOUNT}`;
  const running = (await client.list(pods, { namespace, fieldSelector })).items;
  const users = [
    ...owners.filter(usesLegacy).map(({ metadata }) => `Deployment ${metadata.name}`),
    ...sets.map(({ metadata }) => `ReplicaSet ${metadata.name}`),
    ...running.map(({ metadata }) => `Pod ${metadata.name}`),
  ];
  const movedOn = owners.filter((owner) => !usesLegacy(owner)).map(({ metadata }) => metadata.uid);
  const leftovers = sets.filter(
    ({ metadata, spec }) =>
      spec?.replicas === 0 && metadata.ownerReferences?.some(({ uid }) => movedOn.includes(uid)),
  );
  if (users.length > 0) return { account, users, leftovers, bindings: [] };

  const homes = new Set([namespace, leaseNamespace || namespace]);
  const lists = await Promise.all([
    client.list(clusterRoleBindings),
    ...[...homes].map((home) => client.list(roleBindings, { namespace: home })),
  ]);
  const bindings = lists.flatMap(({ items }) => items).filter((each) => bindsOnly(each, key));
  return { account, users, bindings };
}

/** `ready` says that the audit passes and the new accounts are bound. */
export function decideLegacy(
  { account, users, leftovers = [], bindings }: Legacy,
  ready: boolean,
): { message: string; writes: Write[] } {
  if (users.length > 0) {
    const message = `${LEGACY_ACCOUNT} is used by ${listSome(users)}. Delete them.`;
    return { message, writes: leftovers.flatMap((set) => remove(replicaSets, set)) };
  }
  if (!ready)
    return {
      message: `${LEGACY_ACCOUNT} stays until the audit passes and the workers are bound.`,
      writes: [],
    };
  // The account goes last: it keeps the namespace closed, and its bindings from being findings.
  const writes =
    bindings.length > 0
      ? bindings.flatMap((binding) => remove(bindingResource(binding.metadata), binding))
      : remove(serviceAccounts, account);
  return { message: `${LEGACY_ACCOUNT} is being removed.`, writes };
}
