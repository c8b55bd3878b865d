import { createHash } from 'node:crypto';
import type { Pod } from '../../shared/kube/kinds.ts';

/** Half of a heartbeat Lease's 40 s, and within the least age that a plan may ask of evidence. */
const LONGEST_RENEWAL_MS = 20_000;
/** As often as a kubelet renews. */
const SHORTEST_RENEWAL_MS = 10_000;
const RENEWALS_PER_SECOND = 50;

/** A renewal is overdue after this long, and each further replica waits a little more. */
const OVERDUE_MS = LONGEST_RENEWAL_MS + 4000;
const NEXT_RANK_MS = 4000;
const MOST_ALLOWED_LAG_MS = 12_000;

/** The UIDs of the Pods that share the namespace's switches. */
export function replicasAmong(pods: readonly Pod[], ownUid: string): string[] {
  const serving = pods.filter(
    ({ metadata, status }) =>
      !metadata.deletionTimestamp &&
      status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True'),
  );
  return [...new Set([ownUid, ...serving.map(({ metadata }) => metadata.uid)])].sort();
}

/**
 * A replica's rank for one switch; the first, 0, probes it. By rendezvous hashing, a
 * replica that comes or goes moves its own share alone.
 */
export function rankOf(device: string, replica: string, replicas: readonly string[]): number {
  if (replicas.length === 1) return 0;
  const weightOf = (uid: string): string =>
    createHash('sha256').update(`${uid}/${device}`).digest('hex');
  const own = weightOf(replica);
  return replicas.filter((other) => weightOf(other) > own).length;
}

/**
 * How long a Lease may go without a renewal before the replica of this rank takes over. `lagMs` is how
 * late renewals are seen. When the API server is slow all are late, and takeovers would only add to its load.
 */
export function takeoverDelayMs(rank: number, lagMs = 0): number {
  return OVERDUE_MS + (rank - 1) * NEXT_RANK_MS + Math.min(2 * lagMs, MOST_ALLOWED_LAG_MS);
}

/**
 * Whether a probe that found nothing new is worth a write. With a short interval or a large fleet,
 * renewals would be most of the API server's work.
 */
export function isRenewalDue(sinceMs: number, probeIntervalMs: number, fleetSize: number): boolean {
  const everyMs = Math.max(SHORTEST_RENEWAL_MS, (1000 * fleetSize) / RENEWALS_PER_SECOND);
  return sinceMs + probeIntervalMs > Math.min(everyMs, LONGEST_RENEWAL_MS);
}
