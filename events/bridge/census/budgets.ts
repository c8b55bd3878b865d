import { effectiveLimits, policyLimits } from '../../../shared/campaigns/limits.ts';
import { budgetsOf, type Budget } from '../../../shared/campaigns/scheduling/budgets.ts';
import { outagesAt, Usage } from '../../../shared/campaigns/scheduling/usage.ts';
import type { Authority } from '../../../shared/fleet/governance.ts';
import type { Member } from '../../../shared/fleet/members.ts';
import { formatKey } from '../../../shared/kube/objects.ts';
import type { Rollout } from '../../../shared/resources/rollout.ts';
import { SLOTS, type Slot } from '../../../shared/resources/upgrade-fields.ts';
import { sample, type Sample } from './catalog.ts';

/** Counted by the code that the ledger grants by, so the two cannot disagree on what uses a budget. */
export function budgetSamples(
  { policy, ledger }: Pick<Authority, 'policy' | 'ledger'>,
  fleet: readonly Member[],
  campaigns: readonly Rollout[],
  now: Date,
): Sample[] {
  const usage = new Usage(outagesAt(fleet, policy, now));
  const limits = { transfer: new Map<string, number>(), unavailability: new Map<string, number>() };
  const tighten = (slot: Slot, budgets: readonly Budget[]): void => {
    for (const { scope, limit } of budgets)
      limits[slot].set(scope, Math.min(limit, limits[slot].get(scope) ?? limit));
  };

  const labelsOf = new Map(
    fleet.map(({ device: { metadata } }) => [metadata.uid, metadata.labels]),
  );
  const byPolicy = { limits: policyLimits(policy), policy };
  for (const labels of labelsOf.values()) {
    const budgets = budgetsOf(labels ?? {}, byPolicy);
    for (const slot of SLOTS) tighten(slot, budgets[slot]);
  }

  const campaignAt = new Map(campaigns.map((rollout) => [formatKey(rollout.metadata), rollout]));
  for (const reservation of Object.values(ledger.reservations)) {
    const { slot, namespace, campaignName, deviceUID } = reservation;
    usage.hold(slot, reservation);
    const rollout = campaignAt.get(formatKey({ namespace, name: campaignName }));
    const labels = labelsOf.get(deviceUID);
    if (!rollout || !labels) continue;
    const own = { limits: effectiveLimits(rollout, policy), policy, plan: rollout.spec.plan };
    tighten(slot, budgetsOf(labels, own)[slot]);
  }

  return SLOTS.flatMap((slot) =>
    [...limits[slot]].flatMap(([scope, limit]) => [
      sample('budget_limit', { slot, scope }, limit),
      sample(
        'budget_used',
        { slot, scope },
        usage.used(slot, scope, policy.healthFreshnessSeconds),
      ),
    ]),
  );
}
