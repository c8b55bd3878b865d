import { joinMembers, memberSelections, type Member } from '../../shared/fleet/members.ts';
import type { ObjectList, Selection } from '../../shared/kube/client.ts';
import { hasStatus } from '../../shared/kube/errors.ts';
import { leases, nodes, type ConfigMap, type Lease, type Node } from '../../shared/kube/kinds.ts';
import type { KubeObject, Resource } from '../../shared/kube/objects.ts';
import type { CiscoDevice } from '../../shared/resources/cisco-device.ts';
import { devices, rollouts, upgrades } from '../../shared/resources/kinds.ts';
import { POLICY_KEY, policySchema, type Policy } from '../../shared/resources/policy.ts';
import type { Rollout } from '../../shared/resources/rollout.ts';
import { trustBoundaries, type TrustBoundary } from '../../shared/resources/trust-boundary.ts';
import type { Upgrade } from '../../shared/resources/upgrade.ts';
import { parseJson } from '../../shared/validation/issues.ts';
import { findPolicies, OURS } from '../installation/find.ts';
import type { Scope } from '../scope.ts';
import { freezes, type Freeze } from '../../shared/resources/freeze.ts';
import { standards, type Standard } from '../../shared/resources/standard.ts';

/** What the caller can see of the fleet. Any rollout role is enough for the first three. */
export interface Snapshot {
  readonly devices: readonly CiscoDevice[];
  readonly rollouts: readonly Rollout[];
  readonly upgrades: readonly Upgrade[];
  /** Absent if the caller may not list them. */
  readonly boundaries?: readonly TrustBoundary[];
  readonly freezes?: readonly Freeze[];
  readonly standards?: readonly Standard[];
  readonly policyObject?: ConfigMap;
  readonly health?: { readonly nodes: readonly Node[]; readonly heartbeats: readonly Lease[] };
  /** As they were read, so that a watch can go on from each. */
  readonly lists?: ReadonlyMap<Resource, ObjectList<KubeObject>>;
}

export async function readSnapshot({ client, namespace }: Scope): Promise<Snapshot> {
  const selections = memberSelections(namespace);
  const lists = new Map<Resource, ObjectList<KubeObject>>();
  async function list<T extends KubeObject>(kind: Resource<T>, selection: Selection): Promise<T[]> {
    const listed = await client.list(kind, selection);
    lists.set(kind, listed);
    return listed.items;
  }
  const [
    deviceList,
    rolloutList,
    upgradeList,
    boundaries,
    policies,
    nodeList,
    heartbeats,
    freezeList,
    standardList,
  ] = await Promise.all([
    list(devices, { namespace }),
    list(rollouts, { namespace }),
    list(upgrades, { namespace }),
    ifAllowed(list(trustBoundaries, {})),
    ifAllowed(findPolicies(client, OURS)),
    ifAllowed(list(nodes, selections.nodes)),
    ifAllowed(list(leases, selections.heartbeats)),
    ifAllowed(list(freezes, {})),
    ifAllowed(list(standards, { namespace })),
  ]).catch((error: unknown) => {
    throw listFailure(error, namespace);
  });
  return {
    devices: deviceList,
    rollouts: rolloutList,
    upgrades: upgradeList,
    boundaries,
    freezes: freezeList,
    standards: standardList,
    policyObject: policies?.[0],
    health: nodeList && heartbeats && { nodes: nodeList, heartbeats },
    lists,
  };
}

export function policyOf({ policyObject }: Snapshot): Policy | undefined {
  return parseJson(policySchema, policyObject?.data?.[POLICY_KEY] ?? '').value;
}

export function fleetContextOf(
  snapshot: Snapshot,
): Snapshot & { readonly policy?: Policy; readonly members?: Member[] } {
  const { health } = snapshot;
  const members = health && joinMembers(snapshot.devices, health.nodes, health.heartbeats);
  return { ...snapshot, policy: policyOf(snapshot), members };
}

export async function listIn<T extends KubeObject>(
  { client, namespace }: Scope,
  resource: Resource<T>,
): Promise<T[]> {
  try {
    return (await client.list(resource, { namespace })).items;
  } catch (error) {
    throw listFailure(error, namespace);
  }
}

/** It names no kind, since whichever of several lists fails first would decide the words. */
export function listFailure(error: unknown, namespace: string | undefined): unknown {
  if (hasStatus(error, 404))
    return new Error(
      'Switchyard is not installed in this cluster. Check --kubeconfig and --context.',
    );
  if (!hasStatus(error, 403)) return error;
  const who = /User "([^"]+)"/.exec(error.message)?.[1] ?? 'This user';
  const role = 'ask for a role such as switchyard-viewer';
  return new Error(
    namespace
      ? `${who} may not read the switches and campaigns of namespace ${namespace}. Check -n, or ${role}.`
      : `${who} may not read switches and campaigns across all namespaces. Name one with -n, or ${role}.`,
  );
}

export async function ifAllowed<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (hasStatus(error, 403, 404)) return undefined;
    throw error;
  }
}
