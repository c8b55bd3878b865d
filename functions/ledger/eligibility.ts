import {
  campaignHolds,
  CAMPAIGN_FAILED,
  isCancelled,
  policyChange,
  protectionOver,
  ROUTINE_WAIT,
  UPGRADES_DISABLED,
  type Hold,
} from '../../shared/campaigns/gates.ts';
import { effectiveLimits } from '../../shared/campaigns/limits.ts';
import { hasFailed, isClaimed, isFinished, nextSlot } from '../../shared/campaigns/progress.ts';
import { covers, isPrepared } from '../../shared/campaigns/receipts.ts';
import { budgetsOf, type Budgets } from '../../shared/campaigns/scheduling/budgets.ts';
import type { Request } from '../../shared/campaigns/scheduling/usage.ts';
import { isPlanned, targetChange } from '../../shared/campaigns/targets.ts';
import type { Authority } from '../../shared/fleet/governance.ts';
import { unhealthiness } from '../../shared/fleet/members.ts';
import type { Limits, Rollout } from '../../shared/resources/rollout.ts';
import type { Upgrade } from '../../shared/resources/upgrade.ts';
import { pendingRecovery } from './recovery.ts';
import { ruleOnFinished } from './release.ts';
import type { Ruling } from './ruling.ts';
import type { Case, LedgerState } from './state.ts';
import { occupancyHold } from './workloads.ts';

/** An upgrade that lacks nothing but room in its budgets. */
export interface Candidate extends Request {
  readonly item: Case;
}

interface Terms {
  readonly limits: Limits;
  holdOn(upgrade: Upgrade): Hold | undefined;
}

/** Rules on everything that needs no counting. */
export class Screening {
  readonly #state: LedgerState;
  readonly #now: Date;
  readonly #terms = new Map<Rollout, Terms>();
  /** By line. */
  readonly #budgets = new Map<string, Budgets>();
  #prepared: Set<string> | undefined;

  constructor(state: LedgerState, now: Date) {
    this.#state = state;
    this.#now = now;
  }

  judge(item: Case): Ruling | Candidate {
    const { upgrade, rollout, targets } = item;
    const { governance } = this.#state;
    const { campaign } = upgrade.spec;
    const genuine =
      rollout && targets && (targets.damage !== undefined || isPlanned(upgrade, rollout, targets));
    const request = genuine ? pendingRecovery(upgrade, rollout) : undefined;
    if (request) return { kind: 'recover', request };
    if (isFinished(upgrade)) return ruleOnFinished(item, governance, this.#now);
    if (isClaimed(upgrade)) return { kind: 'claimed' };
    if (!campaign || (rollout && !genuine)) return { kind: 'disown' };
    if (!rollout || isCancelled(rollout)) return ruleOnCancelled(item);
    if (governance.block) return { kind: 'wait', hold: governance.block };

    const terms = this.#termsOf(rollout, governance);
    const hold =
      targets?.damage ??
      targetChange(campaign.target, item.member?.device, rollout.spec.plan.image.imageFamily) ??
      terms.holdOn(upgrade) ??
      this.#deviceHold(item, terms, governance);
    return hold ? { kind: 'wait', hold } : this.requestOf(item, rollout, governance);
  }

  requestOf(item: Case, rollout: Rollout, authority: Authority): Candidate {
    const { limits } = this.#termsOf(rollout, authority);
    const { policy } = authority;
    const { deviceUID, deviceName, scopes } = item.seat;
    const budgets =
      this.#budgets.get(item.line) ??
      budgetsOf(item.labels, { limits, policy, plan: rollout.spec.plan });
    this.#budgets.set(item.line, budgets);
    return {
      item,
      deviceUID,
      deviceName,
      scopes,
      budgets,
      line: item.line,
      campaign: rollout.metadata.uid,
      slot: nextSlot(item.upgrade),
      freshnessSeconds: limits.freshnessSeconds,
    };
  }

  /** That lock waits for a person, so two such campaigns could wait for each other. */
  #preparedByAnother({ id, member }: Case): Hold | undefined {
    const lock = member?.device.status?.topologyLock;
    if (!lock || lock.reservationID === id) return undefined;
    this.#prepared ??= new Set(
      this.#state.upgrades.filter(isPrepared).map(({ metadata }) => metadata.uid),
    );
    return this.#prepared.has(lock.reservationID)
      ? {
          reason: 'PreparedByAnother',
          message: `Campaign ${lock.campaignName} has prepared the switch, and keeps it. Activate or cancel that campaign, or skip the switch.`,
        }
      : undefined;
  }

  #deviceHold(item: Case, { limits }: Terms, { policy }: Authority): Hold | undefined {
    return (
      protectionOver(item.member?.device.metadata.labels, policy) ??
      this.#preparedByAnother(item) ??
      switchHold(item, limits, this.#now) ??
      occupancyHold(item.upgrade, this.#state.occupants.get(item.id))
    );
  }

  #termsOf(rollout: Rollout, authority: Authority): Terms {
    let terms = this.#terms.get(rollout);
    if (terms) return terms;
    const { settings, upgrades, closures } = this.#state;
    // The upgrades are asked, since the rollout's phase may not show a failure yet.
    const failed = upgrades.some(
      (upgrade) =>
        upgrade.spec.campaign?.uid === rollout.metadata.uid &&
        hasFailed(upgrade) &&
        upgrade.status?.activation &&
        upgrade.status.resolution !== 'Skipped',
    );
    const general =
      (settings.upgradesEnabled
        ? closures.get(rollout.metadata.namespace ?? '')
        : UPGRADES_DISABLED) ?? (failed ? CAMPAIGN_FAILED : policyChange(rollout, authority));
    const holdOn = campaignHolds(rollout, this.#now);
    terms = {
      limits: effectiveLimits(rollout, authority.policy),
      holdOn: (upgrade) => general ?? holdOn(upgrade),
    };
    this.#terms.set(rollout, terms);
    return terms;
  }
}

function ruleOnCancelled({ upgrade, rollout }: Case): Ruling {
  const owned =
    rollout &&
    isPrepared(upgrade) &&
    !rollout.spec.activationApproval &&
    !covers(rollout.spec.preparationInvalidation, upgrade);
  const message =
    'A prepared switch stays locked after a cancel, until spec.preparationInvalidation names it.';
  return owned
    ? { kind: 'wait', hold: { reason: 'InvalidationRequired', message } }
    : { kind: 'cancel' };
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
