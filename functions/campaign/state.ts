import { isPlanned } from '../../shared/campaigns/targets.ts';
import { readGovernance, type Governance } from '../../shared/fleet/governance.ts';
import { readMembers, type Member } from '../../shared/fleet/members.ts';
import { rollouts, upgrades } from '../../shared/resources/kinds.ts';
import { LABEL } from '../../shared/resources/names.ts';
import type { Rollout } from '../../shared/resources/rollout.ts';
import type { Upgrade } from '../../shared/resources/upgrade.ts';
import type { Settings } from '../../shared/runtime/settings.ts';
import type { View } from '../../shared/runtime/view.ts';

export interface CampaignState {
  readonly settings: Settings;
  readonly rollout: Rollout;
  readonly governance: Governance;
  /** Read only until the plan is frozen. */
  readonly members: readonly Member[];
  readonly upgrades: readonly Upgrade[];
  /** Read only for a rollout that is being deleted. */
  readonly factsPublished: boolean;
}

/** Nothing can change its status any more. */
export function isOver({ status }: Rollout): boolean {
  return (
    status?.phase === 'Succeeded' ||
    status?.phase === 'Cancelled' ||
    (status?.phase === 'Failed' && !status.frozenPlan)
  );
}

export async function readCampaign(
  view: View,
  settings: Settings,
  rollout: Rollout,
): Promise<CampaignState> {
  const { namespace, uid, deletionTimestamp } = rollout.metadata;
  const frozen = rollout.status?.frozenPlan !== undefined;
  const [governance, members, labelled] = await Promise.all([
    readGovernance(view, settings),
    frozen || isOver(rollout) ? [] : readMembers(view, settings),
    frozen && !isOver(rollout)
      ? view.list(upgrades, { namespace, labelSelector: `${LABEL.campaignUid}=${uid}` })
      : [],
  ]);
  return {
    settings,
    rollout,
    governance,
    members,
    upgrades: labelled.filter((upgrade) => isPlanned(upgrade, rollout)),
    factsPublished: deletionTimestamp !== undefined && (await view.isPublished(rollouts, rollout)),
  };
}
