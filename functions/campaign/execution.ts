import {
  gateHold,
  isApproved,
  policyChange,
  ROUTINE_WAIT,
  UPGRADES_DISABLED,
} from '../../shared/campaigns/gates.ts';
import { effectiveLimits, policyHashOf } from '../../shared/campaigns/limits.ts';
import { outageHold, outAmong } from '../../shared/campaigns/outages.ts';
import { targetCountOf } from '../../shared/campaigns/pages.ts';
import { isSettled } from '../../shared/campaigns/progress.ts';
import { isPrepared, receiptOf } from '../../shared/campaigns/receipts.ts';
import { siteOf } from '../../shared/campaigns/rings.ts';
import {
  unless,
  verdict,
  causeIn,
  type Cause,
  type Verdict,
  type Statement,
} from '../../shared/conditions/conditions.ts';
import type { FrozenPlan, Rollout, RolloutStatus } from '../../shared/resources/rollout.ts';
import {
  campaignPhaseOf,
  currentWave,
  INVALIDATION_REQUIRED,
  type CampaignPhase,
} from './phase.ts';
import { forecastCampaign, isForecastDue, measure, unfinishedCount } from './forecast-input.ts';
import {
  countTargets,
  lastRecoveryOf,
  listTargets,
  progressOfTargets,
  type TargetProgress,
} from './target-progress.ts';
import type { CampaignState } from './state.ts';
import { isAtRest, isStopped, wavesOf, type Waves } from './waves.ts';

/** About half a second of work. */
const FORECAST_EFFORT = 150_000;

export interface Report {
  readonly status: RolloutStatus;
  readonly verdicts: Verdict[];
}

interface Findings {
  readonly campaignPhase: CampaignPhase;
  readonly waves: Waves;
  readonly block?: Cause;
  readonly replan?: Cause;
}

export const NOT_BLOCKED: Statement = { reason: 'NotBlocked', message: 'Nothing needs mending.' };

/** The status of a campaign whose plan is frozen. */
export function reportExecution(state: CampaignState, frozenPlan: FrozenPlan, now: Date): Report {
  const { rollout, governance, upgrades, targets } = state;
  const switches = progressOfTargets(state);
  const waves = wavesOf(rollout, targets.damage ? [] : switches, now);
  const campaignPhase = campaignPhaseOf(state, switches, waves);
  const replan = governance.block ? undefined : policyChange(rollout, governance);
  const over = campaignPhase.phase === 'Succeeded' || campaignPhase.phase === 'Cancelled';
  const block = over ? undefined : (governance.block ?? replan ?? blockOf(state, waves, switches));
  const counts = countTargets(switches, targetCountOf(frozenPlan));
  const measured = measure(upgrades);
  const awaitsReceipts =
    campaignPhase.reason === ROUTINE_WAIT.activation ||
    campaignPhase.reason === INVALIDATION_REQUIRED;
  const { approval } = rollout.spec;

  const status: RolloutStatus = {
    phase: campaignPhase.phase,
    message:
      block && campaignPhase.phase !== 'Failed'
        ? `${campaignPhase.message} Blocked: ${block.message}`
        : campaignPhase.message,
    frozenPlan,
    effectivePolicy: effectivePolicyOf(state, replan),
    approval: approval && {
      planHash: approval.planHash,
      valid: isApproved(rollout),
      reason: isApproved(rollout) ? 'Approved' : 'PlanHashMismatch',
    },
    openWave: waves.openWave,
    preparingWave: waves.preparingWave,
    canarySettledAtRevision: waves.canarySettledAtRevision,
    ringSettledAtRevision: waves.ringSettledAtRevision,
    wait: waves.wait,
    failures: waves.failures,
    control: controlOf(rollout, campaignPhase),
    counts,
    progress: `${counts.succeeded}/${counts.total}`,
    targets: listTargets(switches, governance.ledger, frozenPlan.targets.length),
    receipts: awaitsReceipts ? upgrades.filter(isPrepared).map(receiptOf) : undefined,
    lastRecovery: lastRecoveryOf(rollout, switches),
    measured,
    forecast: forecastOf(
      { ...state, rollout: { ...rollout, status: { ...rollout.status, ...waves, measured } } },
      switches,
      { campaignPhase, waves, block },
      now,
    ),
  };
  return { status, verdicts: verdictsOf(rollout, { campaignPhase, waves, block, replan }) };
}

function blockOf(
  { settings, targets }: CampaignState,
  waves: Waves,
  switches: readonly TargetProgress[],
): Cause | undefined {
  const general = settings.upgradesEnabled ? (targets.damage ?? waves.unproven) : UPGRADES_DISABLED;
  const blocked = switches.filter(
    (one) => one.phase === 'Blocked' && !isStopped(one, waves.failures),
  );
  // A switch that is down is the cause, and its neighbours' full budget only the effect.
  const first =
    blocked.find(({ upgrade }) => !upgrade?.status?.managerAdmission?.waitingFor) ?? blocked[0];
  return (
    general ??
    (first &&
      causeIn({
        reason: first.reason ?? 'Blocked',
        message: `${first.target.deviceName}: ${first.message ?? ''}`,
      }))
  );
}

function forecastOf(
  state: CampaignState,
  switches: readonly TargetProgress[],
  { campaignPhase, waves, block }: Findings,
  now: Date,
): RolloutStatus['forecast'] {
  const { rollout, governance, members, upgrades } = state;
  if (
    block ||
    governance.block ||
    campaignPhase.reason === 'Pausing' ||
    (campaignPhase.phase !== 'Executing' && campaignPhase.phase !== 'Soaking')
  )
    return undefined;
  if (!members || !isForecastDue(rollout, upgrades, now)) return rollout.status?.forecast;

  const unfinished = switches.filter(
    (one) => !isAtRest(one, waves.failures) && !(one.upgrade && isSettled(one.upgrade)),
  );
  // The first forecast comes before the ledger has marked any upgrade as left by an outage.
  const unmarked = unfinished.filter(
    ({ phase }) => phase === 'Planned' || phase === 'WaitingForAdmission',
  );
  const out = outAmong(
    unmarked.map(({ target }) => target),
    members,
    now,
  );
  const remaining = unfinished.filter(({ target }) => !outageHold(out, target));
  const { finish, limitedBy } = forecastCampaign(
    {
      rollout,
      policy: governance.policy,
      members,
      freezes: state.freezes,
      remaining,
      begunSites: switches
        .filter(
          ({ target, upgrade, earlier }) =>
            target.wave > 0 && (upgrade?.status?.activation ?? earlier[0]),
        )
        .map(({ target }) => siteOf(target)),
      effort: FORECAST_EFFORT,
    },
    now,
  );
  const expectedFinish =
    finish === undefined
      ? undefined
      : new Date(Math.ceil(finish / 1000) * 1000).toISOString().replace('.000Z', 'Z');
  return {
    computedAt: now.toISOString(),
    remaining: unfinishedCount(rollout, upgrades),
    fleetSize: members.length,
    expectedFinish,
    limitedBy,
  };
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

function controlOf(
  { spec, status }: Rollout,
  { phase, reason }: CampaignPhase,
): RolloutStatus['control'] {
  const pausePending = reason === 'Pausing' && spec.control.pause === true;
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
  { campaignPhase, waves, block, replan }: Findings,
): Verdict[] {
  const { spec, status } = rollout;
  const running = ['Executing', 'Soaking', 'Cancelling'].includes(campaignPhase.phase);
  const resume = ['CanaryResumeRequired', 'RingResumeRequired'].includes(campaignPhase.reason);
  const unapproved: Cause | undefined = isApproved(rollout)
    ? undefined
    : { reason: 'AwaitingApproval', message: 'Nobody has approved the frozen plan.' };
  const epoch = status?.effectivePolicy?.epoch ?? 1;
  const prepared =
    campaignPhase.reason === ROUTINE_WAIT.activation || spec.activationApproval !== undefined;
  return [
    verdict('Ready', campaignPhase.phase === 'Succeeded', campaignPhase),
    verdict('Planned', true, { reason: 'PlanFrozen', message: 'The plan is frozen.' }),
    unless('Approved', unapproved, {
      reason: 'Approved',
      message: `Approved by ${spec.approval?.approvedBy ?? ''}.`,
    }),
    verdict('Progressing', running, campaignPhase),
    verdict('Failed', campaignPhase.phase === 'Failed', campaignPhase),
    verdict('Blocked', !!block, block ?? NOT_BLOCKED),
    verdict(
      'CanaryResumeRequired',
      resume,
      resume ? campaignPhase : { reason: 'NotRequired', message: 'No resume is awaited.' },
    ),
    verdict(
      'PolicyChanged',
      !!replan,
      replan ?? { reason: 'PolicyCompatible', message: 'The plan still fits the policy.' },
    ),
    verdict(
      'PolicyTransition',
      epoch > 1,
      epoch > 1
        ? {
            reason: 'PolicyEdited',
            message: `Policy epoch ${epoch}: the lowest limits so far are in force.`,
          }
        : { reason: 'PolicyUnchanged', message: 'The limits are those of the frozen plan.' },
    ),
    ...(spec.plan.gate || spec.plan.rings?.some(({ gateAfter }) => gateAfter)
      ? [
          unless('GateReleased', gateHold(rollout, currentWave(rollout, waves)), {
            reason: 'Released',
            message: 'The gate lets the present wave run.',
          }),
        ]
      : []),
    ...(spec.plan.strategy === 'PrepareOnly'
      ? [
          verdict(
            'Prepared',
            prepared,
            prepared
              ? { reason: 'Prepared', message: 'Every switch holds the image.' }
              : campaignPhase,
          ),
        ]
      : []),
  ];
}
