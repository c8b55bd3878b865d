import { kubeEvents } from '../../shared/kube/kinds.ts';
import { rollouts, upgrades } from '../../shared/resources/kinds.ts';
import { allow, type FunctionDefinition } from '../../shared/runtime/definition.ts';

export const record: FunctionDefinition = {
  name: 'record',
  summary:
    'Copies the facts of campaigns, upgrades and drains to Kubernetes Events, for `kubectl describe`.',
  workload: 'service',
  subscriptions: () =>
    ['campaign', 'upgrade', 'drain'].map((area) => ({
      name: area,
      typePrefix: `dev.switchyard.${area}.`,
      where: {},
      anyOf: [],
    })),
  permissions: () => [
    allow('devices', rollouts, 'get'),
    allow('devices', upgrades, 'get'),
    allow('devices', kubeEvents, 'create'),
  ],
};
