import { findCondition } from '../../../shared/conditions/conditions.ts';
import { hasTaint, inputsOf, ownerOf, sameIdentity } from '../../../shared/fleet/binding.ts';
import { leases, nodes, type Lease, type Node } from '../../../shared/kube/kinds.ts';
import type { KubeObject } from '../../../shared/kube/objects.ts';
import type { CiscoDevice } from '../../../shared/resources/cisco-device.ts';
import { devices } from '../../../shared/resources/kinds.ts';
import {
  ANNOTATION,
  LABEL,
  LEASE_FAMILY,
  NODE_LEASE_NAMESPACE,
  TAINT,
} from '../../../shared/resources/names.ts';
import { mutationLeaseNamespaces, type Settings } from '../../../shared/runtime/settings.ts';
import type { WatchedKind } from '../watched-kind.ts';

export const flag = (set: unknown): string | undefined => (set ? 'true' : undefined);

export function isServed(settings: Settings, { metadata }: KubeObject): boolean {
  return settings.deviceNamespaces.includes(metadata.namespace ?? '');
}

function ownerExtensions(object: KubeObject): Record<string, string | undefined> {
  const owner = ownerOf(object);
  return { device: owner?.name, devicenamespace: owner?.namespace, managed: flag(owner) };
}

export const deviceKind = (settings: Settings): WatchedKind<CiscoDevice> => ({
  resource: devices,
  selections: [{}],
  hasFacts: true,
  facets: (device) => ({
    inputs: [inputsOf(device), device.metadata.deletionTimestamp],
    readiness: [device.status?.observedInputs, findCondition(device, 'Enrolled')?.reason],
    lock: [device.status?.topologyLock, device.status?.maintenanceSession],
  }),
  extensions: ({ metadata, status }) => ({
    device: metadata.name,
    devicenamespace: metadata.namespace,
    site: metadata.labels?.[LABEL.site],
    fenced: flag(status?.topologyLock),
  }),
  unsettled(device) {
    const { metadata, status } = device;
    if (!isServed(settings, device)) return [];
    const enrolling =
      status?.observedInputs !== inputsOf(device) || status.phase === 'Provisioning';
    return [
      ...(enrolling || metadata.deletionTimestamp ? ['inputs'] : []),
      ...(status?.topologyLock?.state === 'Releasing' ? ['lock'] : []),
    ];
  },
});

export const nodeKind: WatchedKind<Node> = {
  resource: nodes,
  selections: [{}],
  facets(node) {
    const { labels = {}, annotations = {} } = node.metadata;
    // Of a Node that is not ours, only whether it could be adopted matters.
    if (!ownerOf(node)) return { shape: labels.type };
    const {
      [ANNOTATION.observation]: observation,
      [ANNOTATION.owned]: owned,
      [ANNOTATION.deviceUid]: uid,
    } = annotations;
    return {
      shape: [
        labels,
        owned,
        uid,
        node.spec?.taints?.filter(
          ({ key }) => !key.startsWith('node.kubernetes.io/') && key !== TAINT.maintenance.key,
        ),
      ],
      health: [
        observation,
        node.status?.nodeInfo?.machineID,
        node.status?.conditions?.map(({ type, status, reason, message }) => [
          type,
          status,
          reason,
          message,
        ]),
      ],
      maintenance: hasTaint(node, TAINT.maintenance),
    };
  },
  extensions: (node) => ({
    ...ownerExtensions(node),
    site: node.metadata.labels?.[LABEL.site],
    fenced: flag(hasTaint(node, TAINT.maintenance)),
  }),
  unsettled(node) {
    const agrees = sameIdentity(
      node.metadata.annotations?.[ANNOTATION.physicalIdentity],
      node.status?.nodeInfo?.machineID,
    );
    return ownerOf(node) && !agrees && !hasTaint(node, TAINT.guard) ? ['health'] : [];
  },
};

export const leaseKind = (settings: Settings): WatchedKind<Lease> => ({
  resource: leases,
  selections: [
    NODE_LEASE_NAMESPACE,
    settings.systemNamespace,
    ...mutationLeaseNamespaces(settings),
  ].map((namespace) => ({ namespace, labelSelector: LABEL.leaseFamily })),
  facets: (lease) => ({
    owner: ownerOf(lease),
    holder: lease.spec?.holderIdentity,
    ...(isHeartbeat(lease) && { probe: lease.metadata.annotations?.[ANNOTATION.probeRequest] }),
  }),
  extensions: (lease) => ({
    ...ownerExtensions(lease),
    family: lease.metadata.labels?.[LABEL.leaseFamily],
  }),
  expiresAt: ({ spec }) =>
    spec?.renewTime && spec.leaseDurationSeconds
      ? Date.parse(spec.renewTime) + spec.leaseDurationSeconds * 1000
      : undefined,
});

function isHeartbeat({ metadata }: Lease): boolean {
  return metadata.labels?.[LABEL.leaseFamily] === LEASE_FAMILY.heartbeat;
}
