import { Chart } from 'cdk8s';
import { k8s } from 'cdk8s-plus-34';
import type { Construct } from 'constructs';
import { ANNOTATION } from '../../shared/resources/names.ts';
import { POLICY_KEY } from '../../shared/resources/policy.ts';
import { mutationLeaseNamespaces } from '../../shared/runtime/settings.ts';
import { installationOf } from '../../shared/trust/release.ts';
import type { Installation } from './config/installation.ts';
import { commonLabels } from './labels.ts';

/**
 * Namespaces, the policy, the ledger and the checkpoint. What functions write at run time (the
 * data of the last two, the policy's ledger-uid) is left out, so that no apply can undo it.
 */
export class FoundationChart extends Chart {
  constructor(scope: Construct, id: string, { settings, policy }: Installation) {
    super(scope, id, { labels: commonLabels(settings) });
    const names = [
      settings.systemNamespace,
      settings.policy.namespace,
      ...settings.deviceNamespaces,
      ...mutationLeaseNamespaces(settings),
    ];
    for (const name of new Set(names))
      new k8s.KubeNamespace(this, `namespace-${name}`, { metadata: { name } });

    const annotations = {
      [ANNOTATION.managedPolicy]: 'true',
      [ANNOTATION.admissionPrefix]: settings.name,
      [ANNOTATION.appHostingAccount]: settings.appHosting.name,
      [ANNOTATION.networkAccount]: settings.networkManagement.name,
      [ANNOTATION.leaseNamespace]: settings.leaseNamespace,
      [ANNOTATION.installation]: installationOf(settings),
    };
    new k8s.KubeConfigMap(this, 'policy', {
      metadata: { ...settings.policy, annotations },
      data: { [POLICY_KEY]: `${JSON.stringify(policy, undefined, 2)}\n` },
    });
    new k8s.KubeConfigMap(this, 'ledger', {
      metadata: { ...settings.ledger, annotations: { [ANNOTATION.managedLedger]: 'true' } },
    });
    new k8s.KubeConfigMap(this, 'checkpoint', { metadata: settings.checkpoint });
  }
}
