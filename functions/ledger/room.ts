import { ROUTINE_WAIT } from '../../shared/campaigns/gates.ts';
import { admissionOf, hasFailed, hasRelapsed } from '../../shared/campaigns/progress.ts';
import { describeBudget } from '../../shared/campaigns/scheduling/budgets.ts';
import { outagesAt, Usage, type FullBudget } from '../../shared/campaigns/scheduling/usage.ts';
import { listSome } from '../../shared/conditions/conditions.ts';
import type { Authority } from '../../shared/fleet/governance.ts';
import type { Member } from '../../shared/fleet/members.ts';
import type { Reservation } from '../../shared/resources/ledger.ts';
import type { Candidate, Screening } from './eligibility.ts';
import { reservationFor, type Ruling } from './ruling.ts';
import type { Case } from './state.ts';

/** The braces, version and UID around the reservations. */
const LEDGER_FRAME_BYTES = 128;

export function nextReservation({ item, slot }: Candidate): Reservation {
  return reservationFor(item, slot, admissionOf(item.upgrade).ticket + 1);
}

/** What is left of the budgets, and of the ledger itself. */
export class Room {
  readonly #authority: Authority;
  readonly #screening: Screening;
  readonly #usage: Usage;
  /** Scopes that are being left to drain for a campaign, by slot. */
  readonly #promised = new Map<string, Candidate>();
  #count = 0;
  #bytes = LEDGER_FRAME_BYTES;

  constructor(authority: Authority, screening: Screening, members: readonly Member[], now: Date) {
    this.#authority = authority;
    this.#screening = screening;
    this.#usage = new Usage(outagesAt(members, authority.policy, now));
  }

  take(item: Case, reservation: Reservation | undefined): void {
    if (!reservation) return;
    const { budgets } = item.rollout
      ? this.#screening.requestOf(item, item.rollout, this.#authority)
      : {};
    this.#usage.hold(reservation.slot, item.seat, {
      budgets,
      failed: hasFailed(item.upgrade) || hasRelapsed(item.upgrade),
    });
    this.#count += 1;
    this.#bytes += sizeOf(item.id, reservation);
  }

  /** A campaign with tight budgets would starve beside one with wide ones, so the others wait for it. */
  promise(candidates: readonly Candidate[]): void {
    for (const candidate of candidates) {
      const full = this.#usage.fullBudgets(candidate);
      if (full.length === 0 || full.some(isStuck)) continue;
      for (const { scope } of full) this.#promised.set(`${candidate.slot} ${scope}`, candidate);
      return;
    }
  }

  overBudget(candidate: Candidate): Ruling | undefined {
    const { item, slot } = candidate;
    const full = this.#usage.fullBudgets(candidate);
    // Staying with the budget that was named before spares a write for each waiting switch.
    const named = admissionOf(item.upgrade).waitingFor?.scope;
    const budget = full.find(isStuck) ?? full.find(({ scope }) => scope === named) ?? full[0];
    if (!budget) return undefined;

    const { scope, down, peers } = budget;
    const waits = `Waiting for ${describeBudget(slot, budget)}.`;
    const hold = isStuck(budget)
      ? {
          reason: peers ? 'PeerUnhealthy' : 'AdmissionBlocked',
          message: `${waits} It is used up by switches that are down or have failed: ${listSome(down)}. Bring them back, or take them out of the fleet.`,
        }
      : {
          reason: peers ? ROUTINE_WAIT.peer : ROUTINE_WAIT.budget,
          message: down.length > 0 ? `${waits} Down: ${listSome(down)}.` : waits,
        };
    return { kind: 'wait', hold, waitingFor: { slot, scope } };
  }

  /** Why a new reservation cannot be made. */
  refusal(candidate: Candidate): Ruling | undefined {
    const over = this.overBudget(candidate);
    if (over) return over;
    const wait = (message: string): Ruling => ({
      kind: 'wait',
      hold: { reason: ROUTINE_WAIT.budget, message },
    });
    const ahead = candidate.scopes
      .map((scope) => this.#promised.get(`${candidate.slot} ${scope}`))
      .find((other) => other && other.campaign !== candidate.campaign);
    if (ahead)
      return wait(`It is the turn of campaign ${ahead.item.rollout?.metadata.name ?? ''}.`);

    const { maxActiveReservations, maxLedgerBytes } = this.#authority.policy;
    const fits =
      this.#count < maxActiveReservations &&
      this.#bytes + sizeOf(candidate.item.id, nextReservation(candidate)) <= maxLedgerBytes;
    return fits
      ? undefined
      : wait("The ledger is at the policy's maxActiveReservations or maxLedgerBytes.");
  }
}

function isStuck({ down, limit }: FullBudget): boolean {
  return down.length >= limit;
}

function sizeOf(id: string, reservation: Reservation): number {
  return Buffer.byteLength(JSON.stringify({ [id]: reservation }));
}
