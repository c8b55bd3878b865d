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
  spec?: { template?: Pick<Pod, 'spec'> };
}

export const POD_CONTROLLERS = [
  namespaced<PodController>('apps/v1', 'Deployment', 'deployments'),
  namespaced<PodController>('apps/v1', 'ReplicaSet', 'replicasets'),
];

export interface Legacy {
  readonly account: ServiceAccount;
  /** The Deployments, ReplicaSets and Pods that use it. */
  readonly users: readonly string[];
  /** Those that have it as their only subject. */
  readonly bindings: readonly RoleBinding[];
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
  const users: string[] = [];
  for (const resource of POD_CONTROLLERS) {
    for (const { metadata, spec } of (await client.list(resource, { namespace })).items)
      if (spec?.template?.spec?.serviceAccountName === LEGACY_ACCOUNT)
        users.push(`${resource.kind} ${metadata.name}`);
  }
  const fieldSelector = `spec.serviceAccountName=${LEGACY_ACCOUNT}`;
  for (const { metadata } of (await client.list(pods, { namespace, fieldSelector })).items)
    users.push(`Pod ${metadata.name}`);
  if (users.length > 0) return { account, users, bindings: [] };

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
  { account, users, bindings }: Legacy,
  ready: boolean,
): { message: string; writes: Write[] } {
  if (users.length > 0) {
    const message = `${LEGACY_ACCOUNT} is used by ${listSome(users)}. Delete them.`;
    return { message, writes: [] };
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
