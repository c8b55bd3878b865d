import { isDeepStrictEqual } from 'node:util';
import type { KubeClient } from '../../../shared/kube/client.ts';
import { hasStatus } from '../../../shared/kube/errors.ts';
import type { Resource } from '../../../shared/kube/objects.ts';
import type { KnativeObject, KnativeStatus } from './kinds.ts';
import type { Problem } from './problem.ts';

export interface Verdict extends Pick<KnativeStatus, 'url' | 'address' | 'subscriberUri'> {
  /** Absent when the object is Ready. */
  readonly problem?: Problem;
}

/** Writes the verdict as the object's status, unless that says the same already. */
export async function publishStatus(
  client: KubeClient,
  resource: Resource<KnativeObject>,
  object: KnativeObject,
  { problem, ...addresses }: Verdict,
): Promise<void> {
  const previous = object.status?.conditions?.[0];
  const ready = problem
    ? { type: 'Ready', status: 'False', reason: problem.reason, message: problem.message }
    : { type: 'Ready', status: 'True' };
  const lastTransitionTime =
    previous?.status === ready.status ? previous.lastTransitionTime : new Date().toISOString();
  const status = {
    ...addresses,
    observedGeneration: object.metadata.generation,
    conditions: [{ ...ready, lastTransitionTime }],
  };
  if (isDeepStrictEqual(status, object.status)) return;
  try {
    await client.update(resource, { ...object, status }, 'status');
  } catch (error) {
    // The object changed or went, and its watch will say so.
    if (!hasStatus(error, 404, 409)) throw error;
  }
}
