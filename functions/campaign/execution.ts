import {
  isApproved,
  isCancelled,
  policyChange,
  UPGRADES_DISABLED,
} from '../../shared/campaigns/gates.ts';
import { effectiveLimits, policyHashOf } from '../../shared/campaigns/limits.ts';
import { unless, verdict, type Cause, type Verdict } from '../../shared/conditions/conditions.ts';
import type {
  FrozenPlan,
  Rollout,
  RolloutStatus,
  TargetStatus,
} from '../../shared/resources/rollout.ts';
import { courseOf, wavesOf, type Course, type Waves } from './course.ts';
import { countTargets, targetStatusOf } from './standing.ts';
import type { CampaignState } from './state.ts';

export interface Report {
  readonly status: RolloutStatus;
  readonly verdicts: Verdict[];
}

export const NOT_BLOCKED: Cause = { reason: 'NotBlocked', message: 'Nothing needs mending.' };

/** The status of a campaign whose plan is frozen. */
export function reportExecution(state: CampaignState, frozenPlan: FrozenPlan): Report {
  const { rollout, governance, upgrades } = state;
  const byName = new Map(upgrades.map((upgrade) => [upgrade.metadata.name, upgrade]));
  const campaign = { cancelled: isCancelled(rollout), ledger: governance.ledger };
  const targets = frozenPlan.targets.map((target) =>
    targetStatusOf(target, byName.get(target.childName), campaign),
  );
  const waves = wavesOf(rollout, frozenPlan.targets, targets);
  const course = courseOf(rollout, upgrades, targets, waves);
  const over = course.phase === 'Succeeded' || course.phase === 'Cancelled';
  const replan = governance.block ? undefined : policyChange(rollout, governance);
  const block = over
    ? undefined
    : (governance.block ??
      replan ??
      (state.settings.upgradesEnabled ? blockedTarget(targets) : UPGRADES_DISABLED));
  const { approval } = rollout.spec;

  const status: RolloutStatus = {
    phase: course.phase,
    message:
      block && course.phase !== 'Failed'
        ? `${course.message} Blocked: ${block.message}`
        : course.message,
    frozenPlan,
    effectivePolicy: effectivePolicyOf(state, replan),
    approval: approval && {
      planHash: approval.planHash,
      valid: isApproved(rollout),
      reason: isApproved(rollout) ? 'Approved' : 'PlanHashMismatch',
    },
    openWave: waves.openWave,
    canarySettledAtRevision: waves.canarySettledAtRevision,
    control: controlOf(rollout, course),
    counts: countTargets(targets),
    targets,
  };
  return { status, verdicts: verdictsOf(rollout, { course, waves, block, replan }) };
}

function blockedTarget(targets: readonly TargetStatus[]): Cause | undefined {
  const blocked = targets.filter(({ phase }) => phase === 'Blocked');
  // A switch that is down is the cause, and its neighbours' full budget only the effect.
  const first = blocked.find(({ reason }) => reason !== 'AdmissionBlocked') ?? blocked[0];
  return (
    first && {
      reason: first.reason ?? 'Blocked',
      message: `${first.deviceName}: ${first.message ?? ''}`,
    }
  );
}

function effectivePolicyOf(
  { rollout, governance }: CampaignState,
  replan: Cause | undefined,
): RolloutStatus['effectivePolicy'] {
  const current = rollout.status?.effectivePolicy;
  if (governance.block || replan) return current;
  const policyHash = policyHashOf(governance.policy);
  if (current?.policyHash === policyHash) return current;
  return {
    epoch: (current?.epoch ?? 0) + 1,
    policyHash,
    limits: effectiveLimits(rollout, governance.policy),
  };
}

function controlOf({ spec, status }: Rollout, { phase, reason }: Course): RolloutStatus['control'] {
  const pausePending = reason === 'Pausing';
  const cancellationPending = phase === 'Cancelling';
  return {
    requestedRevision: spec.control.revision,
    effectiveRevision:
      pausePending || cancellationPending
        ? (status?.control?.effectiveRevision ?? 0)
        : spec.control.revision,
    pausePending,
    paused: phase === 'Paused',
    cancellationPending,
    cancelled: phase === 'Cancelled',
  };
}

function verdictsOf(
  rollout: Rollout,
  { course, waves, block, replan }: { course: Course; waves: Waves; block?: Cause; replan?: Cause },
): Verdict[] {
  const running = ['Executing', 'Soaking', 'Cancelling'].includes(course.phase);
  const approver = rollout.spec.approval?.approvedBy ?? '';
  const resume = waves.awaitsResume && course.phase === 'Paused';
  return [
    verdict('Ready', course.phase === 'Succeeded', course),
    verdict('Planned', true, { reason: 'PlanFrozen', message: 'The plan is frozen.' }),
    unless(
      'Approved',
      isApproved(rollout)
        ? undefined
        : { reason: 'AwaitingApproval', message: 'Nobody has approved the frozen plan.' },
      { reason: 'Approved', message: `Approved by ${approver}.` },
    ),
    verdict('Progressing', running, course),
    verdict('Blocked', !!block, block ?? NOT_BLOCKED),
    verdict(
      'CanaryResumeRequired',
      resume,
      resume ? course : { reason: 'NotRequired', message: 'No resume is awaited.' },
    ),
    verdict(
      'PolicyChanged',
      !!replan,
      replan ?? { reason: 'PolicyCompatible', message: 'The plan still fits the policy.' },
    ),
  ];
}
