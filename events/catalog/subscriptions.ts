import type { Resource } from '../../shared/kube/objects.ts';
import type { Subscription } from '../../shared/runtime/definition.ts';
import { facetExtension, hintTypePrefix } from './hints.ts';

/** Hints about any of these facets of a kind. events/bridge/kinds.ts says what each facet holds. */
export function onChange(
  resource: Resource,
  facets: string[],
  where: Record<string, string> = {},
): Subscription {
  const name = [
    resource.kind.toLowerCase().replace('iosxesoftware', ''),
    ...facets.slice(0, 1),
  ].join('-');
  return { name, typePrefix: hintTypePrefix(resource), where, anyOf: facets.map(facetExtension) };
}

export function onFact({ type }: { type: string }): Subscription {
  return { name: type.split('.').slice(2, -1).join('-'), typePrefix: type, where: {}, anyOf: [] };
}
