import {
  belongsTo,
  heartbeatLeaseKey,
  identityLeaseKey,
  mutationLeaseKey,
  nodeNameOf,
  ownerOf,
} from '../../shared/fleet/binding.ts';
import { readPolicy, type PolicyReading } from '../../shared/fleet/governance.ts';
import { leases, nodes, type Lease, type Node } from '../../shared/kube/kinds.ts';
import type { KubeObject } from '../../shared/kube/objects.ts';
import type { CiscoDevice } from '../../shared/resources/cisco-device.ts';
import { devices } from '../../shared/resources/kinds.ts';
import type { Settings } from '../../shared/runtime/settings.ts';
import type { View } from '../../shared/runtime/view.ts';

/** Everything that decides one device's enrollment. */
export interface EnrollmentState {
  readonly settings: Settings;
  readonly device: CiscoDevice;
  readonly policy: PolicyReading;
  /** The Node with the name that the device wants, whoever it belongs to. */
  readonly node?: Node;
  readonly identityLease?: Lease;
  readonly heartbeatLease?: Lease;
  readonly mutationLease?: Lease;
  /** Another device, still existing, that holds the Node or the identity. */
  readonly nodeRival?: CiscoDevice;
  readonly identityRival?: CiscoDevice;
  /** Read only for a device that is being deleted. */
  readonly factsPublished: boolean;
}

export async function readEnrollment(
  view: View,
  settings: Settings,
  device: CiscoDevice,
): Promise<EnrollmentState> {
  const { namespace = '', deletionTimestamp } = device.metadata;
  const identity = device.spec.physicalIdentity;
  const name = nodeNameOf(device);
  const rivalFor = async (object: KubeObject | undefined): Promise<CiscoDevice | undefined> => {
    const owner = object && !belongsTo(object, device) ? ownerOf(object) : undefined;
    if (!owner || !settings.deviceNamespaces.includes(owner.namespace)) return undefined;
    const rival = await view.get(devices, owner);
    return rival?.metadata.uid === owner.uid ? rival : undefined;
  };
  const [policy, node, heartbeatLease, identityLease, mutationLease] = await Promise.all([
    readPolicy(view, settings),
    view.get(nodes, { name }),
    view.get(leases, heartbeatLeaseKey(name)),
    identity ? view.get(leases, identityLeaseKey(settings, identity)) : undefined,
    identity ? view.get(leases, mutationLeaseKey(settings, namespace, identity)) : undefined,
  ]);
  return {
    settings,
    device,
    policy,
    node,
    heartbeatLease,
    identityLease,
    mutationLease,
    nodeRival: await rivalFor(node),
    identityRival: await rivalFor(identityLease),
    factsPublished: deletionTimestamp !== undefined && (await view.isPublished(devices, device)),
  };
}
