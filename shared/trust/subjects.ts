import type { RoleBinding } from '../kube/kinds.ts';
import type { ObjectKey } from '../kube/objects.ts';
import type { Subject } from './kinds.ts';

/** The one account that all workers shared under Cisco Virtual Kubelet. */
export const LEGACY_ACCOUNT = 'cisco-virtual-kubelet';

/** A ServiceAccount subject with no namespace is in that of its binding. */
export function isAccount(subject: Subject, binding: RoleBinding, account: ObjectKey): boolean {
  const namespace = subject.namespace || binding.metadata.namespace;
  return (
    subject.kind === 'ServiceAccount' &&
    subject.name === account.name &&
    namespace === account.namespace
  );
}

export function bindsOnly(binding: RoleBinding, account: ObjectKey): boolean {
  const [subject, ...others] = binding.subjects ?? [];
  return subject !== undefined && others.length === 0 && isAccount(subject, binding, account);
}
