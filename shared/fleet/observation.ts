import { findCondition, type Cause } from '../conditions/conditions.ts';
import type { Lease, Node } from '../kube/kinds.ts';
import type { CiscoDevice } from '../resources/cisco-device.ts';
import { ANNOTATION } from '../resources/names.ts';

export const WORKER_PROTOCOL = 'v1';
export const GNOI_CONDITION = 'GNOIConfigurationReady';

/** What `observe` says of a switch beyond the Node's status, in an annotation of the same write. */
export interface Observation {
  readonly protocol: string;
  readonly deviceUID: string;
  readonly deviceGeneration: number;
  /** Where the serial in the Node's machineID was read. */
  readonly serialReadFrom?: string;
  readonly softwareVersion?: string;
  readonly secrets: readonly { name: string; uid: string; resourceVersion: string }[];
}

export const AWAITING_OBSERVATION: Cause = {
  reason: 'AwaitingObservation',
  message:
    "The switch has not been read yet. If this lasts, check the observe Service in the device's namespace.",
};

export function addressOf({ spec }: CiscoDevice): string {
  return `${spec.address}:${spec.port ?? ''}`;
}

/** Nothing that was said of another device, or in another protocol, counts. */
export function observationOf(
  node: Node | undefined,
  device: CiscoDevice,
): Observation | undefined {
  try {
    const observation = JSON.parse(
      node?.metadata.annotations?.[ANNOTATION.observation] ?? '{}',
    ) as Partial<Observation>;
    const ours =
      observation.protocol === WORKER_PROTOCOL && observation.deviceUID === device.metadata.uid;
    return ours ? (observation as Observation) : undefined;
  } catch {
    return undefined;
  }
}

/** The serial of the switch at the device's present address, if it was ever read. */
export function reportedSerial(node: Node, device: CiscoDevice): string | undefined {
  if (observationOf(node, device)?.serialReadFrom !== addressOf(device)) return undefined;
  return node.status?.nodeInfo?.machineID;
}

/** Why the worker does not report this Node condition as true for the device as it is now. */
export function reportedFault(node: Node, device: CiscoDevice, type: string): Cause | undefined {
  const condition = findCondition(node, type);
  if (!condition || observationOf(node, device)?.deviceGeneration !== device.metadata.generation) {
    return AWAITING_OBSERVATION;
  }
  if (condition.status === 'Unknown') {
    return {
      reason: 'ObservationStale',
      message:
        "Nothing reports on this switch. Check the observe Service in the device's namespace.",
    };
  }
  return condition.status === 'True'
    ? undefined
    : { reason: condition.reason ?? 'NotReady', message: condition.message ?? '' };
}

/** When the last successful probe began, in epoch milliseconds; 0 if there was none. */
export function lastProbeOf(heartbeat: Lease | undefined): number {
  return Date.parse(heartbeat?.metadata.annotations?.[ANNOTATION.lastProbe] ?? '') || 0;
}
