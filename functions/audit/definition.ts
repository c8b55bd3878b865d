import { onChange } from '../../events/catalog/subscriptions.ts';
import {
  clusterRoles,
  configMaps,
  roleBindings,
  roles,
  serviceAccounts,
} from '../../shared/kube/kinds.ts';
import { trustBoundaries } from '../../shared/resources/trust-boundary.ts';
import {
  allow,
  allowOne,
  allowStatus,
  type FunctionDefinition,
} from '../../shared/runtime/definition.ts';
import { evidencePermissions } from '../../shared/trust/evidence.ts';
import { admissionBindings, admissionPolicies } from '../../shared/trust/kinds.ts';

export const audit: FunctionDefinition = {
  name: 'audit',
  summary:
    'Checks RBAC in the device and Lease namespaces, and that the admission set and fixed roles are intact.',
  workload: 'service',
  subscriptions: () => [
    onChange(trustBoundaries, ['audit']),
    onChange(configMaps, ['installation'], { role: 'policy' }),
    onChange(serviceAccounts, ['presence']),
    ...[roleBindings, roles, clusterRoles].map((resource) => onChange(resource, ['grant'])),
    ...[admissionPolicies, admissionBindings].map((resource) => onChange(resource, ['spec'])),
  ],
  permissions: (settings) => [
    ...evidencePermissions(),
    allow({ namespace: settings.systemNamespace }, trustBoundaries, 'get', 'create', 'update'),
    allowStatus({ namespace: settings.systemNamespace }, trustBoundaries),
    allowOne(settings.policy, configMaps, 'get'),
    allowOne(settings.checkpoint, configMaps, 'get'),
  ],
};
