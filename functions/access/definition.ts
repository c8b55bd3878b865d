import { onChange } from '../../events/catalog/subscriptions.ts';
import { DUTY_REACH, workerRoleName } from '../../shared/fleet/worker-roles.ts';
import {
  clusterRoleBindings,
  clusterRoles,
  configMaps,
  roleBindings,
} from '../../shared/kube/kinds.ts';
import { NODE_LEASE_NAMESPACE } from '../../shared/resources/names.ts';
import { allow, WORKER_DUTIES, type FunctionDefinition } from '../../shared/runtime/definition.ts';

const OWN = ['get', 'create', 'update', 'delete'];

export const access: FunctionDefinition = {
  name: 'access',
  summary: 'Binds the worker accounts to the fixed roles that their profiles call for.',
  workload: 'service',
  subscriptions: ({ name }) => [
    onChange(configMaps, ['policy', 'installation'], { role: 'policy' }),
    onChange(roleBindings, ['grant'], { managedby: name }),
    onChange(clusterRoleBindings, ['grant'], { managedby: name }),
  ],
  permissions: (settings) => [
    allow('devices', roleBindings, ...OWN),
    allow('mutation-leases', roleBindings, ...OWN),
    allow({ namespace: NODE_LEASE_NAMESPACE }, roleBindings, ...OWN),
    allow('cluster', clusterRoleBindings, ...OWN),
    {
      ...allow('cluster', clusterRoles, 'bind'),
      names: WORKER_DUTIES.flatMap((duty) =>
        DUTY_REACH[duty].map((reach) => workerRoleName(settings, duty, reach)),
      ),
    },
  ],
};
