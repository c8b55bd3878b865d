import { nodeNameOf } from '../../shared/fleet/binding.ts';
import type { Node, Taint } from '../../shared/kube/kinds.ts';
import type { Draft, Labels } from '../../shared/kube/objects.ts';
import { isLabel } from '../../shared/labels/syntax.ts';
import type { CiscoDevice } from '../../shared/resources/cisco-device.ts';
import { ANNOTATION, isProtectedKey, LABEL, TAINT } from '../../shared/resources/names.ts';

export interface NodeIntent {
  readonly device: CiscoDevice;
  readonly topologyLabels: Labels;
  readonly guarded: boolean;
  readonly providerTaint: boolean;
}

interface Owned {
  readonly labels: string[];
  readonly taints: string[];
}

export function fixedLabels(device: CiscoDevice): Labels {
  return {
    'kubernetes.io/hostname': nodeNameOf(device),
    platform: 'cisco-ios-xe',
    provider: 'cisco-apphosting',
    type: 'virtual-kubelet',
    [LABEL.deviceNamespace]: device.metadata.namespace ?? '',
  };
}

/** Says whose Node or Lease it is. */
export function ownerAnnotations({ metadata }: CiscoDevice): Labels {
  return { [ANNOTATION.deviceName]: metadata.name, [ANNOTATION.deviceUid]: metadata.uid };
}

const taintId = ({ key, effect }: Taint): string => `${key}:${effect}`;

function ownedBy(node: Draft<Node>): Owned {
  try {
    const { labels = [], taints = [] } = JSON.parse(
      node.metadata.annotations?.[ANNOTATION.owned] ?? '{}',
    ) as Partial<Owned>;
    return { labels: [...labels], taints: [...taints] };
  } catch {
    return { labels: [], taints: [] };
  }
}

function wantedTaints({ device, guarded, providerTaint }: NodeIntent): Map<string, Taint> {
  const extra = (device.spec.taints ?? [])
    .filter(({ key }) => key !== TAINT.guard.key && key !== TAINT.maintenance.key)
    .map(({ key, value, effect }) => ({ key, effect, ...(value && { value }) }));
  const taints = [
    ...extra,
    ...(providerTaint ? [TAINT.provider] : []),
    ...(guarded ? [TAINT.guard] : []),
  ];
  return new Map(taints.map((taint) => [taintId(taint), taint]));
}

/** The Node with our labels and taints as they should be, and everyone else's as they are. */
export function projectNode<T extends Draft<Node>>(node: T, intent: NodeIntent): T {
  const { device, topologyLabels } = intent;
  const owned = ownedBy(node);
  const passed = Object.entries(device.spec.labels ?? {}).filter(
    ([key, value]) => !isProtectedKey(key) && isLabel(key, value),
  );
  const labels = { ...Object.fromEntries(passed), ...topologyLabels, ...fixedLabels(device) };
  const foreignLabels = Object.entries(node.metadata.labels ?? {}).filter(
    ([key]) => !owned.labels.includes(key),
  );

  const wanted = wantedTaints(intent);
  const ours = new Set([...owned.taints, taintId(TAINT.guard)]);
  // Taints keep their places, so that a Node that is right compares equal.
  const kept = (node.spec?.taints ?? []).flatMap((taint) => {
    const replacement = wanted.get(taintId(taint));
    if (replacement) return replacement.value === taint.value ? taint : replacement;
    return ours.has(taintId(taint)) ? [] : taint;
  });
  const taints = [
    ...kept,
    ...[...wanted.values()].filter(
      (taint) => !kept.some((other) => taintId(other) === taintId(taint)),
    ),
  ];

  const nowOwned: Owned = {
    labels: Object.keys(labels).sort(),
    taints: [...wanted.keys()].filter((id) => id !== taintId(TAINT.guard)).sort(),
  };
  const annotations = {
    ...node.metadata.annotations,
    ...ownerAnnotations(device),
    [ANNOTATION.physicalIdentity]: device.spec.physicalIdentity?.toLowerCase() ?? '',
    [ANNOTATION.owned]: JSON.stringify(nowOwned),
  };
  return {
    ...node,
    metadata: {
      ...node.metadata,
      annotations,
      labels: { ...Object.fromEntries(foreignLabels), ...labels },
    },
    spec: { ...node.spec, taints: taints.length > 0 ? taints : undefined },
  };
}
