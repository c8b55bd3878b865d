import { memoized } from '../caching/memoize.ts';
import { digestOf } from '../hashing/digest.ts';
import type { Policy } from '../resources/policy.ts';
import type { Plan } from '../resources/rollout-plan.ts';
import type { Limits, Rollout, SlotLimits } from '../resources/rollout.ts';
import type { Slot } from '../resources/upgrade-fields.ts';

export const BUDGET_FIELD = {
  transfer: 'maxConcurrentTransfers',
  unavailability: 'maxUnavailable',
} as const;

type ByName = SlotLimits['domains'];

function lowestOf(a: ByName = {}, b: ByName = {}): ByName {
  return Object.fromEntries(
    Object.keys({ ...a, ...b }).map((key) => [
      key,
      Math.min(a[key] ?? Infinity, b[key] ?? Infinity),
    ]),
  );
}

function lowerOf(a: SlotLimits, b: SlotLimits): SlotLimits {
  return {
    global: Math.min(a.global, b.global),
    domains: lowestOf(a.domains, b.domains),
    ...((a.groups ?? b.groups) && { groups: lowestOf(a.groups, b.groups) }),
  };
}

function stricter(a: Limits, b: Limits): Limits {
  return {
    transfer: lowerOf(a.transfer, b.transfer),
    unavailability: lowerOf(a.unavailability, b.unavailability),
    freshnessSeconds: Math.min(a.freshnessSeconds, b.freshnessSeconds),
  };
}

function groupLimits({ riskGroups = [] }: Policy, slot: Slot): Pick<SlotLimits, 'groups'> {
  const limits = riskGroups.flatMap(({ name, [BUDGET_FIELD[slot]]: limit }) =>
    limit ? [[name, limit] as const] : [],
  );
  return limits.length > 0 ? { groups: Object.fromEntries(limits) } : {};
}

export function policyLimits(policy: Policy): Limits {
  return {
    transfer: {
      global: policy.globalMaxConcurrentTransfers,
      domains: policy.domainMaxConcurrentTransfers,
      ...groupLimits(policy, 'transfer'),
    },
    unavailability: {
      global: policy.globalMaxUnavailable,
      domains: policy.domainMaxUnavailable,
      ...groupLimits(policy, 'unavailability'),
    },
    freshnessSeconds: policy.healthFreshnessSeconds,
  };
}

function planLimits({ budgets, health }: Plan): Limits {
  const of = (slot: Slot): SlotLimits => {
    const field = BUDGET_FIELD[slot];
    const domains = (budgets.domains ?? []).flatMap(({ topologyKey, [field]: limit }) =>
      limit ? [[topologyKey, limit] as const] : [],
    );
    return { global: budgets[field], domains: Object.fromEntries(domains) };
  };
  return {
    transfer: of('transfer'),
    unavailability: of('unavailability'),
    freshnessSeconds: health.maxObservationAgeSeconds,
  };
}

/** The lowest of the plan, the policy now, and every policy that the campaign has run under. */
export function effectiveLimits(rollout: Rollout, policy: Policy): Limits {
  return stricter(
    rollout.status?.effectivePolicy?.limits ?? planLimits(rollout.spec.plan),
    policyLimits(policy),
  );
}

export function budgetKeysOf(policy: Policy): string[] {
  return Object.keys({
    ...policy.domainMaxConcurrentTransfers,
    ...policy.domainMaxUnavailable,
  }).sort();
}

function spelled({ matchLabels = {}, matchExpressions = [] }: Policy['fleetSelector']): unknown {
  const expressions = matchExpressions.map(({ key, operator, values = [] }) =>
    [key, operator, ...values.toSorted()].join(' '),
  );
  return [matchLabels, expressions.sort()];
}

/** Covers what a frozen plan cannot follow a change of. Numbers are left out: those only tighten it. */
export const structureHashOf = memoized((policy: Policy): string => {
  const { riskGroups = [] } = policy;
  return digestOf([
    spelled(policy.fleetSelector),
    Object.fromEntries(riskGroups.map(({ name, selector }) => [name, spelled(selector)])),
    policy.requiredTopologyKeys.toSorted(),
    policy.projectedTopologyKeys.toSorted(),
    Object.keys(policy.domainMaxConcurrentTransfers).sort(),
    Object.keys(policy.domainMaxUnavailable).sort(),
  ]);
});

/** The same for any two ways of writing one policy. */
export const policyHashOf = memoized((policy: Policy): string => {
  const { fleetSelector, requiredTopologyKeys, projectedTopologyKeys, ...numbers } = policy;
  return digestOf([structureHashOf(policy), numbers]);
});
