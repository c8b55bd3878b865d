import { isApproved, isCancelled, UPGRADES_DISABLED } from '../../shared/campaigns/gates.ts';
import { upgradeFor } from '../../shared/campaigns/targets.ts';
import {
  listSome,
  verdict,
  withConditions,
  type Cause,
} from '../../shared/conditions/conditions.ts';
import { rollouts, upgrades } from '../../shared/resources/kinds.ts';
import { FINALIZER } from '../../shared/resources/names.ts';
import type { RolloutPhase } from '../../shared/resources/rollout.ts';
import {
  create,
  hasFinalizer,
  setFinalizer,
  setStatus,
  type Write,
} from '../../shared/runtime/writes.ts';
import { campaignTransitions } from './announce.ts';
import { NOT_BLOCKED, reportExecution, type Report } from './execution.ts';
import { planCampaign } from './planning.ts';
import { isOver, type CampaignState } from './state.ts';

/** The next writes for one rollout. */
export function decideCampaign(state: CampaignState, now: Date): Write[] {
  const { rollout } = state;
  const { deletionTimestamp, generation } = rollout.metadata;
  if (!deletionTimestamp && !hasFinalizer(rollout, FINALIZER.rollout))
    return setFinalizer(rollouts, rollout, FINALIZER.rollout, true);
  if (isOver(rollout))
    return deletionTimestamp && state.factsPublished
      ? setFinalizer(rollouts, rollout, FINALIZER.rollout, false)
      : [];

  const frozenPlan = rollout.status?.frozenPlan;
  const { status, verdicts } = frozenPlan
    ? reportExecution(state, frozenPlan)
    : reportPlanning(state, now);
  const next = {
    ...status,
    observedGeneration: generation,
    conditions: withConditions(rollout.status?.conditions, verdicts, { now, generation }),
  };
  const report = setStatus(rollouts, rollout, next, campaignTransitions(rollout, next));
  return report.length > 0 ? report : missingUpgrades(state);
}

/** An upgrade that someone deleted is made again. It reads the switch first, so it never reboots one twice. */
function missingUpgrades({ rollout, upgrades: existing }: CampaignState): Write[] {
  if (!isApproved(rollout) || isCancelled(rollout)) return [];
  const names = new Set(existing.map(({ metadata }) => metadata.name));
  const missing = (rollout.status?.frozenPlan?.targets ?? []).filter(
    ({ childName }) => !names.has(childName),
  );
  return missing
    .toSorted((a, b) => a.wave - b.wave)
    .flatMap((target) => create(upgrades, upgradeFor(rollout, target)));
}

function reportPlanning(state: CampaignState, now: Date): Report {
  const { rollout, governance, settings } = state;
  if (isCancelled(rollout))
    return unplanned(
      { reason: 'Cancelled', message: 'Cancelled before the plan froze.' },
      'Cancelled',
    );
  if (!settings.upgradesEnabled) return unplanned(UPGRADES_DISABLED);
  if (governance.block) return unplanned(governance.block);

  const planning = planCampaign(rollout, governance, state.members, now);
  switch (planning.outcome) {
    case 'deferred':
      return unplanned(planning.cause);
    case 'failed':
      return unplanned(
        {
          reason: 'PlanningFailed',
          message: `${listSome(planning.problems, 10, ' ')} Then create the rollout again.`,
        },
        'Failed',
      );
    case 'frozen': {
      const { frozenPlan } = planning;
      return reportExecution(
        { ...state, rollout: { ...rollout, status: { ...rollout.status, frozenPlan } } },
        frozenPlan,
      );
    }
  }
}

/** With no phase, planning will be tried again. */
function unplanned(cause: Cause, phase?: RolloutPhase): Report {
  const verdicts = ['Ready', 'Planned', 'Progressing'].map((type) => verdict(type, false, cause));
  return {
    status: { phase, message: cause.message },
    verdicts: [...verdicts, verdict('Blocked', !phase, phase ? NOT_BLOCKED : cause)],
  };
}
