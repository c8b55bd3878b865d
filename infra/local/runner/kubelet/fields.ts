import type { Pod } from '../../../../shared/kube/kinds.ts';
import { formatKey } from '../../../../shared/kube/objects.ts';
import { LOOPBACK } from '../http.ts';
import { Problem } from '../problem.ts';

/** The value of a downward API `fieldPath`. */
export function podField({ metadata, spec }: Pod, fieldPath = 'resourceFieldRef'): string {
  const entry = /^metadata\.(labels|annotations)(?:\['(.+)'\])?$/.exec(fieldPath);
  if (entry) {
    const values = (entry[1] === 'labels' ? metadata.labels : metadata.annotations) ?? {};
    if (entry[2]) return values[entry[2]] ?? '';
    const lines = Object.entries(values).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
    return lines.sort().join('\n');
  }
  if (/^status\.(pod|host)IPs?$/.test(fieldPath)) return LOOPBACK;
  const value = {
    'metadata.name': metadata.name,
    'metadata.namespace': metadata.namespace,
    'metadata.uid': metadata.uid,
    'spec.nodeName': spec?.nodeName,
    'spec.serviceAccountName': spec?.serviceAccountName,
  }[fieldPath];
  if (value === undefined) throw unsupported(fieldPath);
  return value;
}

export function unsupported(feature: string): Problem {
  const message = `The lab does not support ${feature}. Remove it from the Pod.`;
  return new Problem('CreateContainerConfigError', message);
}

/** The name under which a Pod's processes are logged, found and held. */
export function appOf({ metadata }: Pod): string {
  return metadata.labels?.['app.kubernetes.io/name'] ?? metadata.name;
}

export function appKeyOf(pod: Pod): string {
  return formatKey({ namespace: pod.metadata.namespace, name: appOf(pod) });
}
