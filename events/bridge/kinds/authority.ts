import {
  clusterRoleBindings,
  clusterRoles,
  configMaps,
  roleBindings,
  roles,
  type ConfigMap,
  type Role,
  type RoleBinding,
} from '../../../shared/kube/kinds.ts';
import type { KubeObject, Resource } from '../../../shared/kube/objects.ts';
import { LEDGER_KEY, ledgerSchema } from '../../../shared/resources/ledger.ts';
import { ANNOTATION, LABEL, NODE_LEASE_NAMESPACE } from '../../../shared/resources/names.ts';
import { POLICY_KEY } from '../../../shared/resources/policy.ts';
import { mutationLeaseNamespaces, type Settings } from '../../../shared/runtime/settings.ts';
import { parseJson } from '../../../shared/validation/issues.ts';
import type { WatchedKind } from '../watched-kind.ts';

/** The policy and the ledger. */
export function governanceKind({ policy, ledger }: Settings): WatchedKind<ConfigMap> {
  const isPolicy = ({ metadata }: ConfigMap): boolean =>
    metadata.name === policy.name && metadata.namespace === policy.namespace;
  return {
    resource: configMaps,
    selections: [policy, ledger].map(({ namespace, name }) => ({
      namespace,
      fieldSelector: `metadata.name=${name}`,
    })),
    facets(object) {
      const { data, metadata } = object;
      if (isPolicy(object)) {
        return {
          policy: data?.[POLICY_KEY],
          binding: metadata.annotations?.[ANNOTATION.ledgerUid],
          installation: metadata.annotations?.[ANNOTATION.installation],
        };
      }
      const { value, problem } = parseJson(ledgerSchema, data?.[LEDGER_KEY] ?? '');
      return { binding: value?.uid ?? problem, reservations: value?.reservations };
    },
    extensions: (object) => ({ role: isPolicy(object) ? 'policy' : 'ledger' }),
  };
}

/** Roles and bindings, in every namespace where a grant could reach a switch. */
export function rbacKinds(settings: Settings): WatchedKind[] {
  const namespaces = new Set([
    ...settings.deviceNamespaces,
    ...mutationLeaseNamespaces(settings),
    NODE_LEASE_NAMESPACE,
  ]);
  const kind = <T extends KubeObject>(
    resource: Resource<T>,
    grant: (object: T) => unknown,
  ): WatchedKind<T> => ({
    resource,
    selections: resource.namespaced ? [...namespaces].map((namespace) => ({ namespace })) : [{}],
    facets: (object) => ({ grant: grant(object) }),
    extensions: ({ metadata }) => ({ managedby: metadata.labels?.[LABEL.managedBy] }),
  });
  const rules = (role: Role): unknown => role.rules;
  const binding = ({ roleRef, subjects }: RoleBinding): unknown => [roleRef, subjects];
  return [
    kind(roles, rules),
    kind(clusterRoles, rules),
    kind(roleBindings, binding),
    kind(clusterRoleBindings, binding),
  ];
}
