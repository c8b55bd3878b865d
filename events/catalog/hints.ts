import * as z from 'zod';
import type { Resource } from '../../shared/kube/objects.ts';

/**
 * `due` is a second look at an object that has not changed: its revisit time came, or it stays
 * unsettled. `expired` is a Lease that ran out.
 */
export const CHANGES = ['created', 'updated', 'deleted', 'due', 'expired'] as const;
export type Change = (typeof CHANGES)[number];

export const EVENT_SOURCE = '/switchyard/bridge';

export const TYPE_PREFIX = 'dev.switchyard.';
export const HINT_PREFIX = `${TYPE_PREFIX}resource.`;

export function hintTypePrefix(resource: Resource): string {
  return `${HINT_PREFIX}${resource.kind.toLowerCase()}.`;
}

export function hintType(resource: Resource, change: Change): string {
  return `${hintTypePrefix(resource)}${change}.v1`;
}

/** A hint carries this extension, set to "true", for each facet of the object that it concerns. */
export function facetExtension(facet: string): string {
  return `facet${facet}`;
}

/** A hint only names its object. Whoever receives it reads the current state. */
export const hintDataSchema = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  namespace: z.string().optional(),
  name: z.string(),
  uid: z.string(),
  resourceVersion: z.string(),
});

export type HintData = z.infer<typeof hintDataSchema>;
