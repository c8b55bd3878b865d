import { formatKey, type Labels } from '../../../shared/kube/objects.ts';
import type { ProfileSpec } from '../../../shared/resources/sites/profile.ts';
import type { Summary } from '../../../shared/resources/sites/summary.ts';
import { clusterKeyOf } from '../names.ts';

export function isProvisioned({ metadata, status }: Summary): boolean {
  return (
    !metadata.deletionTimestamp &&
    status?.phase === 'Provisioned' &&
    status.observedGeneration === metadata.generation
  );
}

export function isLimited({ maxUpdate, syncMode }: ProfileSpec): boolean {
  return syncMode !== 'DryRun' && parseInt(String(maxUpdate ?? 0)) > 0;
}

/** A share is rounded up, as Sveltos does. */
function mostAtOnce({ maxUpdate }: ProfileSpec, sites: number): number {
  const amount = parseInt(String(maxUpdate));
  return String(maxUpdate).endsWith('%') ? Math.ceil((amount * sites) / 100) : amount;
}

/**
 * Which sites may deploy, and what. A site keeps its turn until it is Provisioned, so a change that
 * fails spreads no further. A turn names one hash, so it cannot be used again for the next change.
 */
export function turnsFor(
  spec: ProfileSpec,
  held: Labels | undefined,
  matching: readonly Summary[],
): Labels | undefined {
  if (!isLimited(spec)) return undefined;
  const sites = matching.map((summary) => ({ summary, key: formatKey(clusterKeyOf(summary)) }));
  const turns = new Map<string, string>();
  for (const { summary, key } of sites) {
    const hash = held?.[key];
    if (hash && !isProvisioned(summary)) turns.set(key, summary.status?.awaitingTurn ?? hash);
  }
  for (const { summary, key } of sites) {
    const hash = summary.status?.awaitingTurn;
    if (hash && turns.size < mostAtOnce(spec, sites.length)) turns.set(key, hash);
  }
  return turns.size > 0 ? Object.fromEntries(turns) : undefined;
}
