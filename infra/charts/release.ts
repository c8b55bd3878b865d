import { ApiObject, Chart, Lazy } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-34';
import type { Construct } from 'constructs';
import { audit } from '../../functions/audit/definition.ts';
import { clusterRoles, roleBindings, roles } from '../../shared/kube/kinds.ts';
import type { DraftMeta } from '../../shared/kube/objects.ts';
import { LABEL } from '../../shared/resources/names.ts';
import type { FunctionDefinition } from '../../shared/runtime/definition.ts';
import { admissionBindings, admissionPolicies } from '../../shared/trust/kinds.ts';
import {
  authorityDigest,
  RELEASE_VARIABLE,
  type Authorizing,
  type Released,
} from '../../shared/trust/release.ts';

const AUDITED_KINDS = [admissionPolicies, admissionBindings, clusterRoles, roles, roleBindings].map(
  ({ kind }) => kind,
);

/** Every role, RoleBinding and admission object of the installation, whichever chart made it. */
export function releaseOf(scope: Construct): Released[] {
  const entries = new Map<string, Released>();
  // An App of the user's may hold roles of their own beside it.
  for (const construct of Chart.of(scope).node.scope?.node.findAll() ?? []) {
    if (!ApiObject.isApiObject(construct) || !AUDITED_KINDS.includes(construct.kind)) continue;
    const object = construct.toJson() as Authorizing & { metadata: DraftMeta };
    const { name, namespace, labels } = object.metadata;
    if (!labels?.[LABEL.partOf])
      throw new Error(`The audit cannot find ${construct.kind} ${name}. Give it commonLabels.`);
    const entry = { kind: construct.kind, name, digest: authorityDigest(object) };
    const key = JSON.stringify(entry);
    const earlier = entries.get(key)?.namespaces ?? [];
    entries.set(key, namespace ? { ...entry, namespaces: [...earlier, namespace] } : entry);
  }
  return [...entries.values()];
}

/** Tells the audit what was generated. It is lazy, so that the order of the charts does not matter. */
export function releaseEnv(scope: Construct, definition: FunctionDefinition): k8s.EnvVar[] {
  if (definition !== audit) return [];
  const value = Lazy.any({ produce: () => JSON.stringify(releaseOf(scope)) }) as string;
  return [{ name: RELEASE_VARIABLE, value }];
}
