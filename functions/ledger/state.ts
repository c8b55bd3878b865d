import { scopesOf } from '../../shared/campaigns/scheduling/budgets.ts';
import type { Seat } from '../../shared/campaigns/scheduling/usage.ts';
import type { PlanTargets } from '../../shared/campaigns/pages.ts';
import type { Cause } from '../../shared/conditions/conditions.ts';
import type { Governance } from '../../shared/fleet/governance.ts';
import type { Member } from '../../shared/fleet/members.ts';
import { formatKey, type Labels } from '../../shared/kube/objects.ts';
import type { TopologyLock } from '../../shared/resources/cisco-device.ts';
import type { Reservation } from '../../shared/resources/ledger.ts';
import type { NetworkDevice } from '../../shared/resources/network/device.ts';
import type { Rollout } from '../../shared/resources/rollout.ts';
import type { Upgrade } from '../../shared/resources/upgrade.ts';
import type { Settings } from '../../shared/runtime/settings.ts';

export interface LedgerState {
  readonly settings: Settings;
  readonly governance: Governance;
  readonly members: readonly Member[];
  /** Those that have not settled. */
  readonly upgrades: readonly Upgrade[];
  readonly rollouts: readonly Rollout[];
  /** Devices with a reboot or reset in their status. */
  readonly maintained?: readonly NetworkDevice[];
  /** By the UID of each rollout that has unsettled upgrades. */
  readonly targets: ReadonlyMap<string, PlanTargets>;
  /** Device namespaces that admit nothing new, and why. */
  readonly closures: ReadonlyMap<string, Cause>;
  /** The UIDs of Pods that claimed the reboot of a failed upgrade, recorded no reply, and may still run. */
  readonly livePods: ReadonlySet<string>;
  /** By the UID of an upgrade: the Pods that its reboot would take down. */
  readonly occupants: ReadonlyMap<string, readonly string[]>;
}

/** One upgrade, with everything else that concerns it. */
export interface Case {
  readonly id: string;
  readonly upgrade: Upgrade;
  readonly rollout?: Rollout;
  readonly targets?: PlanTargets;
  /** The device of that name, which may no longer be the one that was planned. */
  readonly member?: Member;
  /** The planned topology counts even if the device has since been changed or removed by force. */
  readonly labels: Labels;
  readonly seat: Seat;
  readonly reservation?: Reservation;
  /** The device's lock, if it is this upgrade's. */
  readonly lock?: TopologyLock;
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
    const { campaign, deviceRef } = upgrade.spec;
    const labels = { ...member?.device.metadata.labels, ...campaign?.target.topology };
    const scopes = scopesOf(labels, state.governance.policy ?? {});
    return {
      id,
      labels,
      seat: { deviceUID: campaign?.target.deviceUID ?? '', deviceName: deviceRef.name, scopes },
      upgrade,
      member,
      rollout: campaigns.get(campaign?.uid ?? ''),
      targets: state.targets.get(campaign?.uid ?? ''),
      reservation: state.governance.ledger?.reservations[id],
      lock: lock?.reservationID === id ? lock : undefined,
    };
  });
}
