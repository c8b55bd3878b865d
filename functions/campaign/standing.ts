import { ROUTINE_WAIT } from '../../shared/campaigns/gates.ts';
import { scopesOf } from '../../shared/campaigns/limits.ts';
import {
  admissionOf,
  hasFailed,
  hasOpenGrant,
  hasSucceeded,
  isClaimed,
  isSettled,
} from '../../shared/campaigns/progress.ts';
import { listSome } from '../../shared/conditions/conditions.ts';
import type { Ledger } from '../../shared/resources/ledger.ts';
import type { Counts, TargetStatus } from '../../shared/resources/rollout.ts';
import type { PlannedTarget } from '../../shared/resources/upgrade-fields.ts';
import type { Upgrade } from '../../shared/resources/upgrade.ts';

type Standing = Pick<TargetStatus, 'phase' | 'reason' | 'message'>;

const ROUTINE: readonly string[] = Object.values(ROUTINE_WAIT);

/** Where one switch stands, and why. */
export function targetStatusOf(
  target: PlannedTarget,
  upgrade: Upgrade | undefined,
  campaign: { cancelled: boolean; ledger?: Ledger },
): TargetStatus {
  const untouched: Standing = { phase: campaign.cancelled ? 'Cancelled' : 'Planned' };
  const standing = upgrade ? standingOf(upgrade, campaign) : untouched;
  return {
    deviceName: target.deviceName,
    deviceUID: target.deviceUID,
    leafName: target.childName,
    ...standing,
  };
}

function standingOf(
  upgrade: Upgrade,
  { cancelled, ledger }: { cancelled: boolean; ledger?: Ledger },
): Standing {
  const { phase, message, failureReason, blocked } = upgrade.status ?? {};
  const admission = admissionOf(upgrade);
  if (hasFailed(upgrade)) return { phase: 'Failed', reason: failureReason, message };
  if (isSettled(upgrade))
    return { phase: hasSucceeded(upgrade) ? 'Succeeded' : 'Cancelled', message };
  if (hasSucceeded(upgrade))
    return { phase: 'Soaking', reason: admission.reason, message: admission.message };
  if (cancelled) return { phase: 'Cancelling', message };
  if (hasOpenGrant(upgrade)) {
    // A step that is being tried again is still blocked, until it gets further.
    if (blocked) return { phase: 'Blocked', reason: blocked.reason, message: blocked.message };
    return isClaimed(upgrade)
      ? { phase: 'Running', reason: phase, message }
      : { phase: 'Admitted' };
  }
  if (admission.reason && !ROUTINE.includes(admission.reason))
    return { phase: 'Blocked', reason: admission.reason, message: admission.message };
  if (blocked) return { phase: 'Blocked', reason: blocked.reason, message: blocked.message };
  return {
    phase: 'WaitingForAdmission',
    reason: admission.reason,
    message: withHolders(upgrade, ledger),
  };
}

/** Holders change with every grant, so they are named here, in one write, and not on each upgrade. */
function withHolders(upgrade: Upgrade, ledger: Ledger | undefined): string | undefined {
  const { waitingFor, message } = admissionOf(upgrade);
  const holders = Object.values(ledger?.reservations ?? {})
    .filter(
      ({ slot, topology }) =>
        slot === waitingFor?.slot && scopesOf(topology).includes(waitingFor.scope),
    )
    .map(({ deviceName }) => deviceName);
  return holders.length > 0 ? `${message ?? ''} Held by ${listSome(holders.sort())}.` : message;
}

export function countTargets(targets: readonly TargetStatus[]): Counts {
  const count = (...phases: TargetStatus['phase'][]): number =>
    targets.filter(({ phase }) => phases.includes(phase)).length;
  return {
    total: targets.length,
    planned: count('Planned', 'WaitingForAdmission'),
    admitted: count('Admitted'),
    inProgress: count('Running', 'Soaking', 'Cancelling'),
    succeeded: count('Succeeded'),
    failed: count('Failed'),
    blocked: count('Blocked'),
    cancelled: count('Cancelled'),
  };
}
