import {
  accountFor,
  bindingNamespace,
  DUTY_REACH,
  workerRoleName,
} from '../../shared/fleet/worker-roles.ts';
import { clusterRoleBindings, roleBindings, type RoleBinding } from '../../shared/kube/kinds.ts';
import type { Draft, ObjectKey, Resource } from '../../shared/kube/objects.ts';
import { LABEL } from '../../shared/resources/names.ts';
import { WORKER_DUTIES } from '../../shared/runtime/definition.ts';
import type { Settings } from '../../shared/runtime/settings.ts';
import { create, remove, update, type Write } from '../../shared/runtime/writes.ts';

export interface WorkerBinding {
  readonly resource: Resource<RoleBinding>;
  readonly key: ObjectKey;
  /** Absent when no profile calls for it. */
  readonly wanted?: Draft<RoleBinding>;
}

/** Every binding that a device namespace's workers could have. */
export function workerBindings(settings: Settings, deviceNamespace: string): WorkerBinding[] {
  return WORKER_DUTIES.flatMap((duty) =>
    DUTY_REACH[duty].map((reach) => {
      const role = workerRoleName(settings, duty, reach);
      const key = {
        name: `${role}-${deviceNamespace}`,
        namespace: bindingNamespace(settings, reach, deviceNamespace),
      };
      const account = accountFor(settings, duty);
      const wanted = account && {
        metadata: {
          ...key,
          labels: { [LABEL.managedBy]: settings.name, [LABEL.deviceNamespace]: deviceNamespace },
        },
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: role },
        subjects: [{ kind: 'ServiceAccount', namespace: deviceNamespace, name: account.name }],
      };
      return { resource: key.namespace ? roleBindings : clusterRoleBindings, key, wanted };
    }),
  );
}

export function decideBinding(
  { resource, wanted }: WorkerBinding,
  current: RoleBinding | undefined,
): Write[] {
  if (!current) return wanted ? create(resource, wanted) : [];
  // A binding's role cannot be changed, so a wrong one is made anew.
  if (current.roleRef.name !== wanted?.roleRef.name) return remove(resource, current);
  return update(resource, current, { ...current, subjects: wanted.subjects });
}
