import { budgetKeysOf, effectiveLimits, structureHashOf } from '../../shared/campaigns/limits.ts';
import { snapshotOf, upgradeNameOf } from '../../shared/campaigns/targets.ts';
import { listSome, type Cause } from '../../shared/conditions/conditions.ts';
import type { Authority } from '../../shared/fleet/governance.ts';
import { enrollmentFault, type Member } from '../../shared/fleet/members.ts';
import { digestOf } from '../../shared/hashing/digest.ts';
import { formatSelector, matchesSelector, selectorKeys } from '../../shared/labels/selector.ts';
import type { CiscoDevice } from '../../shared/resources/cisco-device.ts';
import { LABEL } from '../../shared/resources/names.ts';
import type { Policy } from '../../shared/resources/policy.ts';
import type { ImageSource, Plan } from '../../shared/resources/rollout-plan.ts';
import type { FrozenPlan, Rollout } from '../../shared/resources/rollout.ts';

export type Planning =
  | { readonly outcome: 'frozen'; readonly frozenPlan: FrozenPlan }
  /** It may be plannable later, with no change to the rollout. */
  | { readonly outcome: 'deferred'; readonly cause: Cause }
  | { readonly outcome: 'failed'; readonly problems: string[] };

const nameOf = (device: CiscoDevice): string => device.metadata.name;
const cohortOf = (device: CiscoDevice): string => device.metadata.labels?.[LABEL.cohort] ?? '';

export function planCampaign(
  rollout: Rollout,
  authority: Pick<Authority, 'policy' | 'policyObject'>,
  members: readonly Member[],
  now: Date,
): Planning {
  const { plan } = rollout.spec;
  const { policy, policyObject } = authority;
  const selected = members
    .filter(
      ({ device: { metadata } }) =>
        metadata.namespace === rollout.metadata.namespace && !metadata.deletionTimestamp,
    )
    .filter(({ device }) => matchesSelector(plan.targets.selector, device.metadata.labels))
    .sort((a, b) => (nameOf(a.device) < nameOf(b.device) ? -1 : 1));
  const targets = selected.map(({ device }) => device);

  const problems = [...planProblems(plan, policy), ...selectionProblems(plan, policy, targets)];
  if (problems.length > 0) return { outcome: 'failed', problems };

  const guarded = selected.flatMap(({ device, node }) => {
    const fault = enrollmentFault(device, node);
    return fault ? { name: nameOf(device), fault } : [];
  });
  const [first] = guarded;
  if (first) {
    const message = `Planning waits for ${listSome(guarded.map(({ name }) => name))} to enroll. ${first.name}: ${first.fault.message}`;
    return { outcome: 'deferred', cause: { reason: 'TargetsGuarded', message } };
  }

  const canaries = new Set(plan.canaries.flatMap(({ devices }) => devices));
  const frozen = {
    policy: {
      uid: policyObject.metadata.uid,
      structureHash: structureHashOf(policy),
      limits: effectiveLimits(rollout, policy),
    },
    targets: targets.map((device) => ({
      ...snapshotOf(device, policy.requiredTopologyKeys),
      source: bestSources(plan, device)[0]?.name ?? '',
      wave: canaries.has(nameOf(device)) ? 0 : 1,
      childName: upgradeNameOf(rollout, device),
    })),
  };
  const hash = digestOf({ rolloutUID: rollout.metadata.uid, plan, ...frozen });
  return { outcome: 'frozen', frozenPlan: { hash, createdAt: now.toISOString(), ...frozen } };
}

/** The matching sources of the lowest priority. More than one is a tie. */
function bestSources({ image }: Plan, device: CiscoDevice): ImageSource[] {
  const matching = image.sources.filter(
    ({ deviceSelector }) =>
      deviceSelector && matchesSelector(deviceSelector, device.metadata.labels),
  );
  if (matching.length === 0)
    return image.sources.filter(({ deviceSelector }) => !deviceSelector).slice(0, 1);
  const lowest = Math.min(...matching.map(({ priority }) => priority));
  return matching.filter(({ priority }) => priority === lowest);
}

function planProblems(plan: Plan, policy: Policy): string[] {
  const problems: string[] = [];
  if (plan.strategy !== 'Reload')
    problems.push(`strategy ${plan.strategy} is not supported. Use Reload.`);
  if (plan.workloads.policy === 'Drain')
    problems.push('workloads.policy Drain is not supported. Use BlockIfRunning.');
  if (plan.targetVersion.split('.').length < 3)
    problems.push(
      `targetVersion ${plan.targetVersion} would match many releases. Give three numbers, such as 17.15.4.`,
    );

  const budgetKeys = budgetKeysOf(policy);
  for (const { topologyKey } of (plan.budgets.domains ?? []).filter(
    (domain) => !budgetKeys.includes(domain.topologyKey),
  )) {
    problems.push(
      `The policy has no budget on ${topologyKey} to tighten. Use one of ${budgetKeys.join(', ')}.`,
    );
  }
  if (plan.image.sources.filter(({ deviceSelector }) => !deviceSelector).length !== 1) {
    problems.push(
      'Exactly one image source must have no deviceSelector, to serve the switches that no other matches.',
    );
  }
  for (const { name, deviceSelector = {} } of plan.image.sources) {
    const stray = selectorKeys(deviceSelector).filter(
      (key) => !policy.requiredTopologyKeys.includes(key),
    );
    if (stray.length > 0)
      problems.push(
        `Source ${name} selects on ${listSome(stray)}. Use only the policy's requiredTopologyKeys.`,
      );
  }
  return problems;
}

function selectionProblems(plan: Plan, policy: Policy, targets: CiscoDevice[]): string[] {
  if (targets.length === 0) {
    return [
      `The selector "${formatSelector(plan.targets.selector)}" matches no CiscoDevice in this namespace. Check the labels.`,
    ];
  }
  const most = Math.min(plan.targets.maxTargets, policy.maxCampaignTargets);
  if (targets.length > most) {
    return [
      `The selector matches ${targets.length} devices, and targets.maxTargets and the policy allow ${most}. Narrow it, or raise them.`,
    ];
  }
  const each = (offends: (device: CiscoDevice) => boolean, problem: string): string[] => {
    const offenders = targets.filter(offends).map(nameOf);
    return offenders.length > 0 ? [`${listSome(offenders)}: ${problem}`] : [];
  };
  return [
    ...each(
      ({ metadata }) => !matchesSelector(policy.fleetSelector, metadata.labels),
      'not in the fleet. Enroll them, or narrow the selector.',
    ),
    ...each(({ spec }) => spec.driver !== 'XE', 'not driver XE. Narrow the selector.'),
    ...each(
      ({ metadata }) => metadata.labels?.[LABEL.imageFamily] !== plan.image.imageFamily,
      `not labelled ${LABEL.imageFamily}=${plan.image.imageFamily}. Narrow the selector.`,
    ),
    ...each((device) => !cohortOf(device), `no label ${LABEL.cohort}. Add it.`),
    ...each(
      (device) => bestSources(plan, device).length > 1,
      'image sources tie on priority. Give them different priorities.',
    ),
    ...canaryProblems(plan, targets),
  ];
}

function canaryProblems({ canaries }: Plan, targets: CiscoDevice[]): string[] {
  const cohorts = new Map(targets.map((device) => [nameOf(device), cohortOf(device)]));
  const uncovered = [...new Set(cohorts.values())].filter(
    (cohort) => cohort && !canaries.some(({ name }) => name === cohort),
  );
  return [
    ...uncovered.map(
      (cohort) => `Cohort ${cohort} has no canary. Add an entry of that name to canaries.`,
    ),
    ...canaries.flatMap(({ name: cohort, devices }) =>
      devices.flatMap((name, index) => {
        if (cohorts.get(name) !== cohort)
          return `Canary ${name} is not a target of cohort ${cohort}. Name one that is.`;
        return devices.indexOf(name) === index
          ? []
          : `Canary ${name} is listed twice. List it once.`;
      }),
    ),
  ];
}
