import { onBoundaryChange } from '../../events/catalog/boundary.ts';
import { onChange } from '../../events/catalog/subscriptions.ts';
import { configMaps, leases, nodes, pods } from '../../shared/kube/kinds.ts';
import { devices, rollouts, upgrades } from '../../shared/resources/kinds.ts';
import { NODE_LEASE_NAMESPACE } from '../../shared/resources/names.ts';
import { networkDevices } from '../../shared/resources/network/kinds.ts';
import {
  allow,
  allowOne,
  allowStatus,
  type FunctionDefinition,
} from '../../shared/runtime/definition.ts';
import { boundaryPermissions } from '../../shared/trust/boundary.ts';

export const ledger: FunctionDefinition = {
  name: 'ledger',
  summary: 'Grants and releases slots and topology locks, within every budget.',
  workload: 'service',
  subscriptions: ({ modules }) => [
    ...(modules.onboarding ? [onChange(networkDevices, ['maintenance', 'slot'])] : []),
    onChange(upgrades, ['outcome', 'admission', 'deletion']),
    onChange(rollouts, ['spec', 'gate']),
    onChange(devices, ['readiness', 'lock']),
    onChange(nodes, ['health', 'maintenance'], { managed: 'true' }),
    onChange(leases, ['probe', 'liveness']),
    onChange(configMaps, ['policy', 'binding']),
    ...onBoundaryChange(),
  ],
  permissions: (settings) => [
    ...boundaryPermissions(settings),
    allowOne(settings.policy, configMaps, 'get', 'update'),
    allowOne(settings.ledger, configMaps, 'get', 'update'),
    allowOne(settings.checkpoint, configMaps, 'get'),
    allow('devices', rollouts, 'get', 'list'),
    allow('devices', configMaps, 'get'),
    allow('devices', pods, 'get'),
    allow('devices', upgrades, 'get', 'list', 'update'),
    allowStatus('devices', upgrades),
    allow('devices', devices, 'list'),
    allowStatus('devices', devices),
    allow('cluster', pods, 'list'),
    ...(settings.modules.onboarding
      ? [allow('devices', networkDevices, 'list'), allowStatus('devices', networkDevices)]
      : []),
    allow('cluster', nodes, 'list', 'update'),
    allow({ namespace: NODE_LEASE_NAMESPACE }, leases, 'list'),
  ],
};
