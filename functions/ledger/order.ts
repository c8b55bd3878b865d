import { budgetsOver, scopesOf } from '../../shared/campaigns/limits.ts';
import { isFinished, nextSlot } from '../../shared/campaigns/progress.ts';
import type { Candidate } from './eligibility.ts';
import { standingReservation } from './ruling.ts';
import type { Case } from './state.ts';

class Tally {
  readonly #counts = new Map<string, number>();

  get(...key: string[]): number {
    return this.#counts.get(key.join(' ')) ?? 0;
  }

  /** Returns the count before this one. */
  add(...key: string[]): number {
    const before = this.get(...key);
    this.#counts.set(key.join(' '), before + 1);
    return before;
  }
}

/**
 * The order in which candidates get room. Campaigns take turns, the one that holds least first.
 * Within one, the domain with the most rounds of reboots still ahead goes first, since the campaign
 * cannot end before it does; and images go to each domain as early as it can use them.
 */
export function inOrder(candidates: readonly Candidate[], cases: readonly Case[]): Candidate[] {
  const [remaining, supplied, turns] = [new Tally(), new Tally(), new Tally()];
  for (const item of cases) {
    const { campaign } = item.upgrade.spec;
    if (!campaign) continue;
    const held = standingReservation(item);
    if (held) turns.add(campaign.uid, held.slot);
    if (isFinished(item.upgrade)) continue;
    for (const scope of scopesOf(campaign.target.topology)) {
      if (held?.slot !== 'unavailability') remaining.add(campaign.uid, scope);
      if (held ?? nextSlot(item.upgrade) === 'unavailability') supplied.add(campaign.uid, scope);
    }
  }

  const queued = new Tally();
  const ranked = candidates
    .toSorted((a, b) => (a.target.childName < b.target.childName ? -1 : 1))
    .map((candidate) => {
      const { campaignUid, slot, target, limits } = candidate;
      const domains = budgetsOver(target.topology, limits.unavailability).slice(0, -1);
      const queues = domains.map(({ scope, limit }) => {
        const ahead = queued.add(campaignUid, slot, scope);
        return {
          roundsLeft: (remaining.get(campaignUid, scope) - ahead) / limit,
          neededInRound:
            slot === 'transfer'
              ? Math.floor((supplied.get(campaignUid, scope) + ahead) / limit)
              : 0,
        };
      });
      return {
        candidate,
        roundsLeft: Math.max(0, ...queues.map(({ roundsLeft }) => roundsLeft)),
        neededInRound: Math.max(0, ...queues.map(({ neededInRound }) => neededInRound)),
      };
    })
    .sort((a, b) => a.neededInRound - b.neededInRound || b.roundsLeft - a.roundsLeft);

  return ranked
    .map(({ candidate }) => ({ candidate, turn: turns.add(candidate.campaignUid, candidate.slot) }))
    .sort((a, b) => a.turn - b.turn)
    .map(({ candidate }) => candidate);
}
