import { k8s } from 'cdk8s-plus-34';
import { SERVICE_ACCOUNT_DIR } from '../../shared/kube/connection.ts';
import { POD_INFO_VARIABLE } from '../../shared/runtime/context.ts';
import { SETTINGS_VARIABLE } from '../../shared/runtime/settings.ts';
import { bundlePath, IMAGE_ROOT } from '../image/layout.ts';
import type { Installation } from './config/installation.ts';

const POD_INFO_DIR = '/etc/podinfo';

export interface ProcessPod {
  readonly serviceAccountName: string;
  readonly enableServiceLinks: false;
  readonly containers: k8s.Container[];
  readonly volumes: k8s.Volume[];
}

/** What every Switchyard Pod has in common. It uses only what Knative accepts with no feature flag. */
export function processPod(
  { config, settings }: Installation,
  name: string,
  serviceAccountName: string,
  extra: Partial<k8s.Container> = {},
): ProcessPod {
  const env = {
    [SETTINGS_VARIABLE]: JSON.stringify(settings),
    [POD_INFO_VARIABLE]: POD_INFO_DIR,
    SERVICE_ACCOUNT_DIR,
  };
  const container: k8s.Container = {
    name,
    image: config.image,
    command: ['node', `${IMAGE_ROOT}/${bundlePath(name)}`],
    volumeMounts: [{ name: 'podinfo', mountPath: POD_INFO_DIR, readOnly: true }],
    resources: {
      requests: { cpu: k8s.Quantity.fromString('50m'), memory: k8s.Quantity.fromString('128Mi') },
      limits: { memory: k8s.Quantity.fromString('1Gi') },
    },
    securityContext: {
      runAsNonRoot: true,
      readOnlyRootFilesystem: true,
      allowPrivilegeEscalation: false,
      capabilities: { drop: ['ALL'] },
      seccompProfile: { type: 'RuntimeDefault' },
    },
    ...extra,
    env: [
      ...Object.entries(env).map(([variable, value]) => ({ name: variable, value })),
      ...(extra.env ?? []),
    ],
  };
  const items = ['name', 'namespace', 'uid'].map((field) => ({
    path: field,
    fieldRef: { apiVersion: 'v1', fieldPath: `metadata.${field}` },
  }));
  return {
    serviceAccountName,
    enableServiceLinks: false,
    containers: [container],
    volumes: [{ name: 'podinfo', projected: { sources: [{ downwardApi: { items } }] } }],
  };
}
