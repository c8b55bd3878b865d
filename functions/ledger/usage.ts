import { budgetsOver, scopesOf } from '../../shared/campaigns/limits.ts';
import { topologyOf } from '../../shared/campaigns/targets.ts';
import { unhealthiness, type Member } from '../../shared/fleet/members.ts';
import type { Labels } from '../../shared/kube/objects.ts';
import { matchesSelector } from '../../shared/labels/selector.ts';
import type { Reservation } from '../../shared/resources/ledger.ts';
import type { Policy } from '../../shared/resources/policy.ts';
import type { Limits } from '../../shared/resources/rollout.ts';
import type { Slot } from '../../shared/resources/upgrade-fields.ts';

export interface FullBudget {
  readonly scope: string;
  readonly limit: number;
  /** The members that use it up by being down with no reservation. */
  readonly down: readonly string[];
}

type ByScope<T> = Map<string, T[]>;

function add<T>(byScope: ByScope<T>, scopes: Iterable<string>, item: T): void {
  for (const scope of scopes) {
    const items = byScope.get(scope) ?? [];
    byScope.set(scope, items);
    items.push(item);
  }
}

/** Counts what uses each budget: reservations, and members that are down. A switch counts once. */
export class Usage {
  readonly #fleet: readonly Member[];
  readonly #policy: Policy;
  readonly #now: Date;
  readonly #held: Record<Slot, ByScope<string>> = {
    transfer: new Map(),
    unavailability: new Map(),
  };
  readonly #heldDown = new Set<string>();
  readonly #downByFreshness = new Map<number, ByScope<Member>>();

  constructor(members: readonly Member[], policy: Policy, now: Date) {
    this.#fleet = members.filter(({ device }) =>
      matchesSelector(policy.fleetSelector, device.metadata.labels),
    );
    this.#policy = policy;
    this.#now = now;
  }

  hold({ slot, deviceUID, topology }: Reservation): void {
    add(this.#held[slot], scopesOf(topology), deviceUID);
    if (slot === 'unavailability') this.#heldDown.add(deviceUID);
  }

  /** The budgets that have no room for one more switch with this topology. */
  fullBudgets(slot: Slot, topology: Labels, limits: Limits): FullBudget[] {
    return budgetsOver(topology, limits[slot]).flatMap(({ scope, limit }) => {
      const members =
        slot === 'unavailability' ? (this.#down(limits.freshnessSeconds).get(scope) ?? []) : [];
      const down = members
        .filter(({ device }) => !this.#heldDown.has(device.metadata.uid))
        .map(({ device }) => device.metadata.name);
      const used = (this.#held[slot].get(scope)?.length ?? 0) + down.length;
      return used >= limit ? { scope, limit, down } : [];
    });
  }

  #down(freshnessSeconds: number): ByScope<Member> {
    let byScope = this.#downByFreshness.get(freshnessSeconds);
    if (byScope) return byScope;
    byScope = new Map();
    for (const member of this.#fleet.filter((candidate) =>
      unhealthiness(candidate, freshnessSeconds, this.#now),
    )) {
      // Until a move is approved, nobody knows which domain the switch is in. It counts in both.
      const labelled = scopesOf(topologyOf(member.device, this.#policy.requiredTopologyKeys));
      const projected = scopesOf(member.device.status?.topologyProjection?.labels ?? {});
      add(byScope, new Set([...labelled, ...projected]), member);
    }
    this.#downByFreshness.set(freshnessSeconds, byScope);
    return byScope;
  }
}
