import { sameJson } from '../../shared/hashing/digest.ts';
import { INLINE_TARGETS } from '../../shared/resources/names.ts';
import type { Rollout, RolloutStatus } from '../../shared/resources/rollout.ts';

const PAUSE_MS_PER_TARGET = 10;
const LONGEST_PAUSE_MS = 30_000;

/**
 * A report reads every upgrade, so a large campaign that is moving makes one at intervals, and not
 * for each step. Nothing safe depends on it: the ledger reads the upgrades for itself.
 */
export function nextReport(
  { status = {} }: Rollout,
  next: RolloutStatus,
  now: Date,
): RolloutStatus['revisit'] {
  const paged = (next.counts?.total ?? 0) - INLINE_TARGETS;
  if (paged <= 0 || next.phase !== 'Executing') return undefined;
  if (Date.parse(status.revisit?.at ?? '') > now.getTime()) return status.revisit;
  if (sameJson([status.counts, status.targets], [next.counts, next.targets])) return undefined;
  const pauseMs = Math.min(paged * PAUSE_MS_PER_TARGET, LONGEST_PAUSE_MS);
  return { at: new Date(now.getTime() + pauseMs).toISOString() };
}
