import { NODE_LEASE_NAMESPACE } from '../resources/names.ts';
import type { Scope, WorkerDuty } from '../runtime/definition.ts';
import type { Settings, WorkerAccount } from '../runtime/settings.ts';

/** Where each duty has a fixed ClusterRole bound. */
export const DUTY_REACH = {
  observation: ['devices', 'cluster', 'node-leases'],
  upgrade: ['devices', 'mutation-leases'],
} as const satisfies Record<WorkerDuty, readonly string[]>;

export type Reach = (typeof DUTY_REACH)[WorkerDuty][number];

export function reachOf(scope: Scope): Reach | undefined {
  if (typeof scope === 'string') return scope;
  return scope.namespace === NODE_LEASE_NAMESPACE ? 'node-leases' : undefined;
}

export function workerRoleName(settings: Settings, duty: WorkerDuty, reach: Reach): string {
  return `${settings.name}-${duty}-${reach}`;
}

/** The account that has a duty under the present profiles, if any does. */
export function accountFor(
  { networkManagement, appHosting }: Settings,
  duty: WorkerDuty,
): WorkerAccount | undefined {
  if (duty === 'upgrade')
    return networkManagement.accessMode === 'readWrite' ? networkManagement : undefined;
  return [networkManagement, appHosting].find(({ accessMode }) => accessMode !== 'disabled');
}

/** Undefined means the whole cluster. */
export function bindingNamespace(
  settings: Settings,
  reach: Reach,
  deviceNamespace: string,
): string | undefined {
  const namespaces = {
    cluster: undefined,
    devices: deviceNamespace,
    'node-leases': NODE_LEASE_NAMESPACE,
    'mutation-leases': settings.leaseNamespace || deviceNamespace,
  };
  return namespaces[reach];
}
