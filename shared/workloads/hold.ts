import type { Lease } from '../kube/kinds.ts';
import type { PodIdentity } from '../runtime/context.ts';

export const APPS_HOLDER_PREFIX = 'apps/';

/** `apps` holds a switch's mutation Lease from just before it edits the configuration until it has saved. */
export interface AppsHold {
  readonly worker: PodIdentity;
  /** Nothing was unsaved when the hold began. */
  readonly saves: boolean;
}

export function holderNameFor({ worker, saves }: AppsHold): string {
  return `${APPS_HOLDER_PREFIX}${worker.name}/${worker.uid}/${saves ? 'save' : 'no-save'}`;
}

export function appsHolding(lease: Lease | undefined): AppsHold | undefined {
  const holder = lease?.spec?.holderIdentity;
  if (!holder?.startsWith(APPS_HOLDER_PREFIX)) return undefined;
  const [, name, uid, intent] = holder.split('/');
  return name && uid ? { worker: { name, uid }, saves: intent === 'save' } : undefined;
}
