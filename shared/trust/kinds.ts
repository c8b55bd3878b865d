import type * as k8s from '@kubernetes/client-node';
import { clusterScoped } from '../kube/kinds.ts';
import type { KubeObject, Wire } from '../kube/objects.ts';

export type PolicyRule = Wire<k8s.V1PolicyRule>;
export type Subject = Wire<k8s.RbacV1Subject>;

/** An admission policy or its binding, as far as the audit reads one. */
export interface AdmissionObject extends KubeObject {
  spec?: unknown;
  status?: Wire<k8s.V1ValidatingAdmissionPolicyStatus>;
}

const ADMISSION = 'admissionregistration.k8s.io/v1';

export const admissionPolicies = clusterScoped<AdmissionObject>(
  ADMISSION,
  'ValidatingAdmissionPolicy',
  'validatingadmissionpolicies',
);
export const admissionBindings = clusterScoped<AdmissionObject>(
  ADMISSION,
  'ValidatingAdmissionPolicyBinding',
  'validatingadmissionpolicybindings',
);

/** What the type checker found wrong with the policy's present spec. */
export function typeErrorsOf({ metadata, status }: AdmissionObject): string[] {
  if (status?.observedGeneration !== metadata.generation) return [];
  return (status?.typeChecking?.expressionWarnings ?? []).map(({ fieldRef }) => fieldRef);
}
