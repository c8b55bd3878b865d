import { isSettled } from '../../shared/campaigns/progress.ts';
import { readGovernance, type Governance } from '../../shared/fleet/governance.ts';
import { readMembers, type Member } from '../../shared/fleet/members.ts';
import type { Selection } from '../../shared/kube/client.ts';
import { formatKey, type KubeObject, type Resource } from '../../shared/kube/objects.ts';
import type { TopologyLock } from '../../shared/resources/cisco-device.ts';
import { rollouts, upgrades } from '../../shared/resources/kinds.ts';
import type { Reservation } from '../../shared/resources/ledger.ts';
import type { Rollout } from '../../shared/resources/rollout.ts';
import type { Upgrade } from '../../shared/resources/upgrade.ts';
import type { Settings } from '../../shared/runtime/settings.ts';
import type { View } from '../../shared/runtime/view.ts';

export const UNSETTLED: Selection = { fieldSelector: 'status.managerAdmission.state!=Settled' };

export interface LedgerState {
  readonly settings: Settings;
  readonly governance: Governance;
  readonly members: readonly Member[];
  /** Those that have not settled. */
  readonly upgrades: readonly Upgrade[];
  readonly rollouts: readonly Rollout[];
}

/** One upgrade, with everything else that concerns it. */
export interface Case {
  readonly id: string;
  readonly upgrade: Upgrade;
  readonly rollout?: Rollout;
  /** The device of that name, which may no longer be the one that was planned. */
  readonly member?: Member;
  readonly reservation?: Reservation;
  /** The device's lock, if it is this upgrade's. */
  readonly lock?: TopologyLock;
}

export async function listEverywhere<T extends KubeObject>(
  view: View,
  settings: Settings,
  resource: Resource<T>,
  selection: Selection = {},
): Promise<T[]> {
  const lists = await Promise.all(
    settings.deviceNamespaces.map((namespace) => view.list(resource, { ...selection, namespace })),
  );
  return lists.flat();
}

/**
 * The order matters. A reservation or lock is made after its upgrade, and an upgrade after its
 * rollout, so whatever is missing from a later read is really gone, and not merely new.
 */
export async function readLedgerState(view: View, settings: Settings): Promise<LedgerState> {
  const governance = await readGovernance(view, settings);
  const members = await readMembers(view, settings);
  const unsettled = (await listEverywhere(view, settings, upgrades, UNSETTLED)).filter(
    (upgrade) => !isSettled(upgrade),
  );
  return {
    settings,
    governance,
    members,
    upgrades: unsettled,
    rollouts: await listEverywhere(view, settings, rollouts),
  };
}

export function casesOf(state: LedgerState): Case[] {
  const members = new Map(
    state.members.map((member) => [formatKey(member.device.metadata), member]),
  );
  const campaigns = new Map(state.rollouts.map((rollout) => [rollout.metadata.uid, rollout]));
  return state.upgrades.map((upgrade) => {
    const { uid: id, namespace } = upgrade.metadata;
    const member = members.get(formatKey({ namespace, name: upgrade.spec.deviceRef.name }));
    const lock = member?.device.status?.topologyLock;
    return {
      id,
      upgrade,
      member,
      rollout: campaigns.get(upgrade.spec.campaign?.uid ?? ''),
      reservation: state.governance.ledger?.reservations[id],
      lock: lock?.reservationID === id ? lock : undefined,
    };
  });
}
