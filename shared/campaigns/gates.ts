import type { Cause } from '../conditions/conditions.ts';
import type { Authority } from '../fleet/governance.ts';
import type { Rollout } from '../resources/rollout.ts';
import type { UpgradeSpec } from '../resources/upgrade.ts';
import { structureHashOf } from './limits.ts';

/** A cause, with the time at which it ends by itself, if it does. */
export interface Hold extends Cause {
  readonly until?: string;
}

/** Reasons to wait that are part of a campaign's normal course. Any other needs a person. */
export const ROUTINE_WAIT = {
  approval: 'AwaitingApproval',
  paused: 'Paused',
  wave: 'WaitingForCanaries',
  budget: 'WaitingForBudget',
  window: 'WaitingForWindow',
  lock: 'DeviceLocked',
  failed: 'CampaignFailed',
  cancelled: 'Cancelled',
  enrolling: 'Enrolling',
} as const;

export function isCancelled(rollout: Rollout): boolean {
  return rollout.spec.control.cancel === true || rollout.metadata.deletionTimestamp !== undefined;
}

export function isApproved({ spec, status }: Rollout): boolean {
  return spec.approval !== undefined && spec.approval.planHash === status?.frozenPlan?.hash;
}

export const CAMPAIGN_FAILED: Cause = {
  reason: ROUTINE_WAIT.failed,
  message: 'Another switch of the campaign has failed, so nothing new starts.',
};

export const UPGRADES_DISABLED: Cause = {
  reason: 'UpgradesDisabled',
  message: 'Set gnoi.enableSoftwareUpgrade in switchyard.yaml, and apply the manifests again.',
};

/** Why nothing new may start in a wave. The ledger asks before a grant, and a worker before its claim. */
export function campaignHold(rollout: Rollout, wave: number, now: Date): Hold | undefined {
  const { spec, status } = rollout;
  if (isCancelled(rollout))
    return { reason: ROUTINE_WAIT.cancelled, message: 'The campaign is cancelled.' };
  if (!isApproved(rollout))
    return { reason: ROUTINE_WAIT.approval, message: 'The plan is not approved.' };
  if (status?.phase === 'Failed') return CAMPAIGN_FAILED;
  if (spec.control.pause)
    return { reason: ROUTINE_WAIT.paused, message: 'The campaign is paused.' };
  if (wave > (status?.openWave ?? 0))
    return { reason: ROUTINE_WAIT.wave, message: 'The canaries go first.' };
  return windowHold(spec.plan.maintenanceWindow, now);
}

function windowHold(window: UpgradeSpec['maintenanceWindow'], now: Date): Hold | undefined {
  const { notBefore, notAfter } = window ?? {};
  if (notBefore && now < new Date(notBefore)) {
    return {
      reason: ROUTINE_WAIT.window,
      message: `The maintenance window opens at ${notBefore}.`,
      until: notBefore,
    };
  }
  if (notAfter && now > new Date(notAfter)) {
    return {
      reason: 'WindowClosed',
      message: `The maintenance window closed at ${notAfter}. Cancel the rollout, and create one with a new window.`,
    };
  }
  return undefined;
}

/** Why the policy is no longer the one that the plan was made for. */
export function policyChange(
  { status }: Rollout,
  { policy, policyObject }: Pick<Authority, 'policy' | 'policyObject'>,
): Cause | undefined {
  const frozen = status?.frozenPlan;
  if (!frozen) return undefined;
  const replan = (what: string): Cause => ({
    reason: 'ReplanRequired',
    message: `${what} since the plan froze. Undo that, or cancel this rollout and create another.`,
  });
  if (frozen.policy.uid !== policyObject.metadata.uid)
    return replan('The policy has been replaced');
  if (frozen.policy.structureHash !== structureHashOf(policy))
    return replan("The policy's selector or keys have changed");
  return policy.maxCampaignTargets < frozen.targets.length
    ? replan("The policy's maxCampaignTargets has fallen below the number of targets")
    : undefined;
}
