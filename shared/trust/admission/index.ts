import type { Settings } from '../../runtime/settings.ts';
import { accountGuards } from './accounts.ts';
import { bindingOf, policyOf, type AdmissionBinding, type AdmissionPolicy } from './manifests.ts';

export { CONTRACT_LABEL, CONTRACT_VERSION } from './manifests.ts';
export type { AdmissionBinding, AdmissionPolicy };

export interface AdmissionSet {
  readonly policies: readonly AdmissionPolicy[];
  readonly bindings: readonly AdmissionBinding[];
}

/** What this release expects the API server to enforce. Each binding is named after its policy. */
export function admissionSet(settings: Settings): AdmissionSet {
  const guards = [accountGuards].flatMap((guardsOf) => guardsOf(settings));
  return {
    policies: guards.map((guard) => policyOf(settings, guard)),
    bindings: guards.map((guard) => bindingOf(settings, guard)),
  };
}
