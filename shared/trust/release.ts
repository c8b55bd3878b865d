import { shortDigestOf } from '../hashing/digest.ts';
import type { ConfigMap, RoleBinding } from '../kube/kinds.ts';
import { ANNOTATION, LABEL } from '../resources/names.ts';
import type { Settings } from '../runtime/settings.ts';
import type { PolicyRule } from './kinds.ts';

/** Synth tells the audit what it generated through this variable, which only the installer sets. */
export const RELEASE_VARIABLE = 'SWITCHYARD_RELEASE';

export const RELEASED = `${LABEL.partOf}=switchyard`;

/** A generated role, RoleBinding or admission object. Copies in several namespaces share an entry. */
export interface Released {
  readonly kind: string;
  readonly name: string;
  /** Absent for a cluster-scoped object. */
  readonly namespaces?: readonly string[];
  readonly digest: string;
}

export interface Authorizing extends Partial<Pick<RoleBinding, 'roleRef' | 'subjects'>> {
  readonly rules?: readonly PolicyRule[] | null;
  readonly aggregationRule?: unknown;
  readonly spec?: unknown;
}

/** A digest of the fields that carry authority, the same for a manifest and for its stored form. */
export function authorityDigest(object: Authorizing): string {
  const { rules, aggregationRule, roleRef, subjects, spec } = object;
  return shortDigestOf([
    (rules ?? []).map((rule) =>
      [rule.apiGroups, rule.resources, rule.verbs, rule.resourceNames, rule.nonResourceURLs].map(
        (list) => list ?? [],
      ),
    ),
    aggregationRule,
    [roleRef?.kind, roleRef?.name],
    (subjects ?? []).map(({ kind, namespace, name }) => [kind, namespace, name]),
    spec,
  ]);
}

export function installationOf(settings: Settings): string {
  return shortDigestOf(settings);
}

/** Newer settings have been applied, so this process belongs to a revision that is on its way out. */
export function isSuperseded(settings: Settings, policy: ConfigMap | undefined): boolean {
  const current = policy?.metadata.annotations?.[ANNOTATION.installation];
  return current !== undefined && current !== installationOf(settings);
}
