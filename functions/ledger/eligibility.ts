import {
  campaignHold,
  CAMPAIGN_FAILED,
  isCancelled,
  policyChange,
  ROUTINE_WAIT,
  UPGRADES_DISABLED,
  type Hold,
} from '../../shared/campaigns/gates.ts';
import { effectiveLimits } from '../../shared/campaigns/limits.ts';
import { hasFailed, isClaimed, isFinished, nextSlot } from '../../shared/campaigns/progress.ts';
import { isPlanned, targetChange } from '../../shared/campaigns/targets.ts';
import type { Authority } from '../../shared/fleet/governance.ts';
import { unhealthiness } from '../../shared/fleet/members.ts';
import type { Limits, Rollout } from '../../shared/resources/rollout.ts';
import type { PlannedTarget, Slot } from '../../shared/resources/upgrade-fields.ts';
import { ruleOnFinished } from './release.ts';
import type { Ruling } from './ruling.ts';
import type { Case, LedgerState } from './state.ts';

/** An upgrade that lacks nothing but room in its budgets. */
export interface Candidate {
  readonly item: Case;
  readonly slot: Slot;
  readonly target: PlannedTarget;
  readonly limits: Limits;
  readonly campaignUid: string;
}

interface CampaignTerms {
  readonly limits: Limits;
  readonly hold?: Hold;
}

/** Rules on everything that needs no counting, and passes the rest on as candidates. */
export function screen(
  state: LedgerState,
  cases: readonly Case[],
  now: Date,
): { rulings: Map<string, Ruling>; candidates: Candidate[] } {
  const rulings = new Map<string, Ruling>();
  const candidates: Candidate[] = [];
  const terms = new Map<Rollout, CampaignTerms>();
  const termsOf = (rollout: Rollout, authority: Authority): CampaignTerms => {
    const known = terms.get(rollout) ?? campaignTerms(rollout, authority, state);
    terms.set(rollout, known);
    return known;
  };

  function judge(item: Case): Ruling | Candidate {
    const { upgrade, rollout } = item;
    const { governance } = state;
    const { campaign } = upgrade.spec;
    if (isFinished(upgrade)) return ruleOnFinished(item, governance, now);
    if (isClaimed(upgrade)) return { kind: 'claimed' };
    if (!campaign || (rollout && !isPlanned(upgrade, rollout))) return { kind: 'disown' };
    if (!rollout || isCancelled(rollout)) return { kind: 'cancel' };
    if (governance.block) return { kind: 'wait', hold: governance.block };

    const { target } = campaign;
    const { limits, hold: general } = termsOf(rollout, governance);
    const hold =
      general ??
      campaignHold(rollout, target.wave, now) ??
      targetChange(target, item.member?.device, rollout.spec.plan.image.imageFamily) ??
      switchHold(item, limits, now);
    return hold
      ? { kind: 'wait', hold }
      : { item, target, limits, slot: nextSlot(upgrade), campaignUid: campaign.uid };
  }

  for (const item of cases) {
    const judgement = judge(item);
    if ('kind' in judgement) rulings.set(item.id, judgement);
    else candidates.push(judgement);
  }
  return { rulings, candidates };
}

function campaignTerms(
  rollout: Rollout,
  authority: Authority,
  { settings, upgrades }: LedgerState,
): CampaignTerms {
  // The upgrades are asked, since the rollout's phase may not show a failure yet.
  const failed = upgrades.some(
    (upgrade) =>
      upgrade.spec.campaign?.uid === rollout.metadata.uid &&
      hasFailed(upgrade) &&
      isPlanned(upgrade, rollout),
  );
  const hold = failed ? CAMPAIGN_FAILED : policyChange(rollout, authority);
  return {
    limits: effectiveLimits(rollout, authority.policy),
    hold: settings.upgradesEnabled ? hold : UPGRADES_DISABLED,
  };
}

function switchHold({ id, upgrade, member }: Case, limits: Limits, now: Date): Hold | undefined {
  const lock = member?.device.status?.topologyLock;
  if (lock && (lock.reservationID !== id || lock.state !== 'Active'))
    return lockedBy(lock.campaignName);
  const unhealthy = member && unhealthiness(member, limits.freshnessSeconds, now);
  if (unhealthy) return unhealthy;
  const { reason, message, retryAt } = upgrade.status?.blocked ?? {};
  return reason && message && retryAt && now < new Date(retryAt)
    ? { reason, message, until: retryAt }
    : undefined;
}

export function lockedBy(campaignName: string): Hold {
  return { reason: ROUTINE_WAIT.lock, message: `Campaign ${campaignName} holds the switch.` };
}
